"""MLflow as a view of the stages' outputs: it can always be rebuilt from them."""
