# The paper profile: both papers' data, models and grids at full size, for a GPU or a cluster.
# docs/settings.md lists every key.

data:
  snli: {}
  yelp: {max_rows: 100000, max_held_out_rows: 10000}
  ag_news: {max_held_out_rows: 10000}
  amazon: {max_rows: 100000, max_held_out_rows: 10000}
  yahoo: {max_rows: 100000, max_held_out_rows: 10000}

nli:
  data: [snli]
  vectors: {source: glove.840B.300d, top_words: 500000}
  training: {recipe: paper}
  encoders:
    lstm: {architecture: lstm, dim: 2048}
    gru: {architecture: gru, dim: 4096}
    bigru-last: {architecture: bigru-last, dim: 4096}
    bilstm-mean: {architecture: bilstm-mean, dim: 4096}
    attention: {architecture: attention, dim: 4096}
    hconvnet: {architecture: hconvnet, dim: 4096}
    bilstm-max: {architecture: bilstm-max, dim: 4096}

vae:
  corpora: [yelp, ag_news, amazon, yahoo]
  vocabulary: {max_words: 20000, max_length: 200}
  model: {embedding_dim: 200, hidden: 512, adaptive_softmax: false}
  training: {recipe: paper}
  variants:
    plain: [lstm-last, lstm-max, bow-max]
    unigram: [lstm-last, lstm-max, bow-max]
    autoencoder: [lstm-last, lstm-max]
    pre_ae: [lstm-last, lstm-max]
    pre_lm: [lstm-mean]
    pre_uni: [lstm-max, bow-max]
    frozen: []
  constraints: [free_bits]
  lambdas: [2, 8]
  latent_sizes: [4, 16]
  seeds: [1, 2, 3]
  wider: {corpora: [], lambdas: []}

# Outside encoders to compare with, such as `minilm: hf:sentence-transformers/all-MiniLM-L6-v2`.
encoders: {}

transfer:
  tasks: [MR, CR, SUBJ, MPQA, SST2, SST5, TREC, MRPC, SICK-R, SICK-E, STS12, STS13, STS14, STS15, STS16, STSB, SNLI, COCO]
  vae_tasks: [CR, TREC, SICK-E, STS14]
  vaes: "*"
  protocol: {folds: 10}

analysis: {}
