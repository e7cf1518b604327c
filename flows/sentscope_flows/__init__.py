"""The pipeline around the library: DVC stages, Prefect flows, MLflow tracking and the command line."""

import os

import sentscope  # noqa: F401  (turns Hugging Face's telemetry off)

# Each library reads its switch when it is imported, and child processes inherit them.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
}.items():
    os.environ.setdefault(_name, _value)
