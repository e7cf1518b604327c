# The study profile: what docs/results.md reports. docs/settings.md lists every key.
# From the hub it draws subsets of these sizes, which are not the same rows as in the local copies behind that page.

data:
  snli: {max_rows: 126000}
  yelp: {max_rows: 40000, max_held_out_rows: 2000}
  ag_news: {max_rows: 40000, max_held_out_rows: 2000}
  amazon: {max_rows: 11568, max_held_out_rows: 1000}
  yahoo: {max_rows: 6994, max_held_out_rows: 1000}

nli:
  data: [snli]
  vectors: {source: "hf:google-bert/bert-base-uncased", dim: 384}
  training: {recipe: default, epochs: 4, vector_dropout: 0}  # shorter, so that two cores can afford nine encoders
  encoders:
    bilstm-max-skip: {architecture: bilstm-max-skip, dim: 1024, training: {recipe: default}}
    bilstm-max-1024: {architecture: bilstm-max, dim: 1024}
    bilstm-max-64: {architecture: bilstm-max, dim: 64}
    bilstm-max: {architecture: bilstm-max, dim: 256}
    lstm: {architecture: lstm, dim: 256}
    gru: {architecture: gru, dim: 256}
    bigru-last: {architecture: bigru-last, dim: 256}
    bilstm-mean: {architecture: bilstm-mean, dim: 256}
    attention: {architecture: attention, dim: 256}
    hconvnet: {architecture: hconvnet, dim: 256}

vae:
  corpora: [yelp, ag_news, amazon, yahoo]
  vocabulary: {max_words: 5000, max_length: 16}
  model: {embedding_dim: 64, hidden: 96}
  training: {recipe: default, epochs: 3, learning_rate: 0.01}
  variants:
    plain: [lstm-max, bow-max]
    unigram: [lstm-max]
    autoencoder: [lstm-last]
    pre_ae: [lstm-last]
    pre_lm: [lstm-mean]
    pre_uni: [lstm-max]
    frozen: []
  constraints: [free_bits]
  lambdas: [2, 8]
  latent_sizes: [16]
  seeds: [1, 2, 3]
  wider: {corpora: [yelp], lambdas: [1, 4, 16]}

encoders:
  mean-bert-tokens: "vectors:hf:google-bert/bert-base-uncased"
  minilm: hf:sentence-transformers/all-MiniLM-L6-v2  # itself tuned on SNLI and MultiNLI

transfer:
  tasks: [MR, CR, SUBJ, MPQA, SST2, TREC, MRPC, SICK-R, SICK-E, STS14, Flickr8k]
  vae_tasks: [Flickr8k]
  vaes: "*-8-16-1"
  protocol: {folds: 10, retrieval_dim: 256, retrieval_epochs: 5}

analysis:
  scored_texts: 2000
  likelihood_texts: 100
  reconstructed_texts: 500
  importance_samples: 10
  max_decoded_words: 20
  exact_length: 10
  labelled_texts: 7000
  label_budgets: [5, 50, 500]
  cv_repeats: 1
  all_labels_epochs: 0
  audit_training_texts: 4000
  audit_test_texts: 2000
  audit_words: 30
  audit_labels: 50
