# The one definition of the pipeline: `dvc repro` and `sentscope run` both follow it. Settings are in params.yaml.
#
#   download -> tokenize -> train_nli ------------> transfer, audit --------> report
#                        -> train_lm, train_vae --> transfer, word_benefit -> report
#
# Each stage is the module of its name in sentscope_flows/stages, and depends on a hash of the code that it imports.

stages:
  fingerprint:
    cmd: sentscope stage fingerprint artifacts/fingerprints
    always_changed: true
    outs: [artifacts/fingerprints]

  # InferSent. Its chain is the longest, and `sentscope run` starts stages in the order of this file.

  download_pairs:
    foreach: ${nli.data}
    do:
      cmd: sentscope stage download artifacts/pairs/${item}
      deps: &download-deps
        - artifacts/fingerprints/code/download
        - artifacts/fingerprints/data/${item}
      params: ["data.${item}"]
      outs: ["artifacts/pairs/${item}"]

  tokenize_pairs:
    cmd: sentscope stage tokenize_pairs artifacts/tokens/pairs
    deps: [artifacts/fingerprints/code/tokenize_pairs, artifacts/fingerprints/vectors, artifacts/pairs]
    params: [nli.data, nli.vectors]
    outs: [artifacts/tokens/pairs]

  train_nli:
    foreach: ${nli.encoders}
    do:
      cmd: sentscope stage train_nli artifacts/models/${key}
      deps: [artifacts/fingerprints/code/train_nli, artifacts/tokens/pairs]
      params: ["nli.encoders.${key}", nli.data, nli.vectors.source, nli.training]
      outs: ["artifacts/models/${key}"]

  register:
    foreach: ${encoders}
    do:
      cmd: sentscope stage register artifacts/models/${key}
      deps: ["artifacts/fingerprints/encoders/${key}"]
      outs: ["artifacts/models/${key}"]

  # The VAE sweep: one matrix per kind of VAE, since each kind has its own parent.

  download_corpus:
    foreach: ${vae.corpora}
    do:
      cmd: sentscope stage download artifacts/corpora/${item}
      deps: *download-deps
      params: ["data.${item}"]
      outs: ["artifacts/corpora/${item}"]

  tokenize_corpus:
    foreach: ${vae.corpora}
    do:
      cmd: sentscope stage tokenize_corpus artifacts/tokens/corpora/${item}
      deps: [artifacts/fingerprints/code/tokenize_corpus, "artifacts/corpora/${item}"]
      params: [vae.vocabulary]
      outs: ["artifacts/tokens/corpora/${item}"]

  train_lm:
    matrix: {corpus: "${vae.corpora}", kind: [lm], seed: "${vae.seeds}"}
    cmd: sentscope stage train_lm artifacts/models/${key}
    deps: [artifacts/fingerprints/code/train_lm, &tokens "artifacts/tokens/corpora/${item.corpus}"]
    params: &training-params [vae.vocabulary, vae.model, vae.training]
    outs: ["artifacts/models/${key}"]

  train_autoencoder: &train
    matrix: &autoencoder
      corpus: ${vae.corpora}
      kind: [autoencoder]
      encoder: ${vae.variants.autoencoder}
      d: ${vae.latent_sizes}
      seed: ${vae.seeds}
    cmd: sentscope stage train_vae artifacts/models/${key}
    deps: [&vae-code artifacts/fingerprints/code/train_vae, *tokens]
    params: *training-params
    outs: ["artifacts/models/${key}"]

  train_vae:
    <<: *train
    matrix: &plain
      {corpus: "${vae.corpora}", kind: [plain], encoder: "${vae.variants.plain}", constraint: "${vae.constraints}",
       lambda: "${vae.lambdas}", d: "${vae.latent_sizes}", seed: "${vae.seeds}"}

  train_wider:
    <<: *train
    matrix: &wider
      {corpus: "${vae.wider.corpora}", kind: [plain], encoder: "${vae.variants.plain}", constraint: "${vae.constraints}",
       lambda: "${vae.wider.lambdas}", d: "${vae.latent_sizes}", seed: "${vae.seeds}"}

  train_unigram:
    <<: *train
    matrix: &unigram
      {corpus: "${vae.corpora}", kind: [unigram], encoder: "${vae.variants.unigram}", constraint: "${vae.constraints}",
       lambda: "${vae.lambdas}", d: "${vae.latent_sizes}", seed: "${vae.seeds}"}

  train_pre_ae:
    <<: *train
    matrix: &pre_ae
      {corpus: "${vae.corpora}", kind: [pre_ae], encoder: "${vae.variants.pre_ae}", constraint: "${vae.constraints}",
       lambda: "${vae.lambdas}", d: "${vae.latent_sizes}", seed: "${vae.seeds}"}
    deps:
      - *vae-code
      - *tokens
      - artifacts/models/${item.corpus}-autoencoder-${item.encoder}-${item.d}-${item.seed}

  train_pre_lm:
    <<: *train
    matrix: &pre_lm
      {corpus: "${vae.corpora}", kind: [pre_lm], encoder: "${vae.variants.pre_lm}", constraint: "${vae.constraints}",
       lambda: "${vae.lambdas}", d: "${vae.latent_sizes}", seed: "${vae.seeds}"}
    deps:
      - *vae-code
      - *tokens
      - artifacts/models/${item.corpus}-lm-${item.seed}

  train_pre_uni:
    <<: *train
    matrix: &pre_uni
      {corpus: "${vae.corpora}", kind: [pre_uni], encoder: "${vae.variants.pre_uni}", constraint: "${vae.constraints}",
       lambda: "${vae.lambdas}", d: "${vae.latent_sizes}", seed: "${vae.seeds}"}
    deps:
      - *vae-code
      - *tokens
      - artifacts/models/${item.corpus}-unigram-${item.encoder}-${item.constraint}-${item.lambda}-${item.d}-${item.seed}

  train_frozen:
    <<: *train
    matrix: &frozen
      {corpus: "${vae.corpora}", kind: [frozen], encoder: "${vae.variants.frozen}", constraint: "${vae.constraints}",
       lambda: "${vae.lambdas}", d: "${vae.latent_sizes}", seed: "${vae.seeds}"}
    cmd: sentscope stage train_frozen artifacts/models/${key}
    deps: [artifacts/fingerprints/code/train_frozen, *tokens, "artifacts/models/${item.encoder}"]

  # Transfer tasks.

  download_tasks:
    cmd: sentscope stage download_tasks artifacts/tasks
    deps: [artifacts/fingerprints/code/download_tasks, artifacts/fingerprints/tasks]
    params: [transfer]
    outs: [artifacts/tasks]

  transfer:
    foreach: ${nli.encoders}
    do: &transfer
      cmd: sentscope stage transfer artifacts/scores/transfer/${key}
      deps: [&transfer-code artifacts/fingerprints/code/transfer, artifacts/tasks, &model "artifacts/models/${key}"]
      params: [transfer.tasks, transfer.protocol]
      outs: ["artifacts/scores/transfer/${key}"]
  transfer_outside: {foreach: "${encoders}", do: *transfer}

  transfer_vae: &transfer-vae
    <<: *transfer
    matrix: *plain
    params: [transfer.vae_tasks, transfer.vaes, transfer.protocol]
  transfer_wider: {<<: *transfer-vae, matrix: *wider}
  transfer_autoencoder: {<<: *transfer-vae, matrix: *autoencoder}
  transfer_unigram: {<<: *transfer-vae, matrix: *unigram}
  transfer_pre_ae: {<<: *transfer-vae, matrix: *pre_ae}
  transfer_pre_lm: {<<: *transfer-vae, matrix: *pre_lm}
  transfer_pre_uni: {<<: *transfer-vae, matrix: *pre_uni}
  transfer_frozen:
    <<: *transfer-vae
    matrix: *frozen
    deps: [*transfer-code, artifacts/tasks, *model, &frozen-encoder "artifacts/models/${item.encoder}"]

  baseline:
    foreach: [majority, tf-idf, hypothesis-only, mean-vectors]
    do:
      cmd: sentscope stage baseline artifacts/scores/transfer/${item}
      deps: &baseline-deps [artifacts/fingerprints/code/baseline, artifacts/tasks, artifacts/tokens/pairs]
      params: [transfer.tasks, transfer.protocol]
      outs: ["artifacts/scores/transfer/${item}"]

  baseline_untrained:
    foreach: ${nli.encoders}
    do:
      cmd: sentscope stage baseline artifacts/scores/transfer/${key}-untrained
      deps: *baseline-deps
      params: ["nli.encoders.${key}", transfer.tasks, transfer.protocol]
      outs: ["artifacts/scores/transfer/${key}-untrained"]

  # What the vectors hold.

  word_benefit: &word-benefit
    matrix: *plain
    cmd: sentscope stage word_benefit artifacts/scores/analysis/${key}
    deps:
      - &benefit-code artifacts/fingerprints/code/word_benefit
      - *tokens
      - *model
      - &language-model artifacts/models/${item.corpus}-lm-${item.seed}
    params: [analysis]
    outs: ["artifacts/scores/analysis/${key}"]
  word_benefit_wider: {<<: *word-benefit, matrix: *wider}
  word_benefit_autoencoder: {<<: *word-benefit, matrix: *autoencoder}
  word_benefit_unigram: {<<: *word-benefit, matrix: *unigram}
  word_benefit_pre_ae: {<<: *word-benefit, matrix: *pre_ae}
  word_benefit_pre_lm: {<<: *word-benefit, matrix: *pre_lm}
  word_benefit_pre_uni: {<<: *word-benefit, matrix: *pre_uni}
  word_benefit_frozen:
    <<: *word-benefit
    matrix: *frozen
    deps: [*benefit-code, *tokens, *model, *language-model, *frozen-encoder]

  audit:
    foreach: ${nli.encoders}
    do: &audit
      cmd: sentscope stage audit artifacts/scores/audit/${key}
      deps: [artifacts/fingerprints/code/audit, artifacts/tokens/corpora, *model]
      params: [vae.corpora, analysis]
      outs: ["artifacts/scores/audit/${key}"]
  audit_outside: {foreach: "${encoders}", do: *audit}

  report:
    cmd: sentscope stage report reports
    deps:
      [artifacts/fingerprints/code/report, artifacts/pairs, artifacts/corpora, artifacts/tokens/corpora,
       artifacts/models, artifacts/scores]
    params: [nli, vae, encoders]
    outs: [reports/index.html, reports/summary.json, reports/metrics.json, reports/plots, reports/figures]

metrics:
  - reports/metrics.json

plots:
  - reports/plots/word_benefit.json:
      {template: by_model, x: position, y: gain, y_label: gain over the language model (nats), title: Word benefit}
  - reports/plots/rate_distortion.json:
      {template: by_model, x: rate, y: distortion, x_label: KL (nats), y_label: reconstruction loss (nats)}
  - reports/plots/training.json:
      {template: by_model, x: epoch, y: train_loss, title: Training loss}
