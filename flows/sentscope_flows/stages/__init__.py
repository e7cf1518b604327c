"""One module per stage of dvc.yaml, each with `run(job)`. A stage reruns when a module that it imports changes."""
