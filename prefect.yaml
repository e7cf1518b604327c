# `prefect deploy --all` registers these for a process worker of the work pool `sentscope`.
# A run's working folder is the one in which they were deployed.
deployments:
  - name: pipeline
    entrypoint: sentscope_flows.flows:pipeline
    work_pool: &pool {name: sentscope}
  - name: prepare_data
    entrypoint: sentscope_flows.flows:prepare_data
    work_pool: *pool
  - name: train_nli
    entrypoint: sentscope_flows.flows:train_nli
    work_pool: *pool
  - name: sweep_vae
    entrypoint: sentscope_flows.flows:sweep_vae
    work_pool: *pool
  - name: evaluate_transfer
    entrypoint: sentscope_flows.flows:evaluate_transfer
    work_pool: *pool
  - name: analyze_word_benefit
    entrypoint: sentscope_flows.flows:analyze_word_benefit
    work_pool: *pool
