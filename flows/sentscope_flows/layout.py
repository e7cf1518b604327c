"""Where things lie in a workspace. Every path is relative to its root, as in dvc.yaml."""

from pathlib import Path

PARAMS = Path("params.yaml")
LOCK_FILE = Path("dvc.lock")

FINGERPRINTS = Path("artifacts/fingerprints")
PAIRS = Path("artifacts/pairs")
CORPORA = Path("artifacts/corpora")
TASKS = Path("artifacts/tasks")
PAIR_TOKENS = Path("artifacts/tokens/pairs")
CORPUS_TOKENS = Path("artifacts/tokens/corpora")
MODELS = Path("artifacts/models")
SCORES = Path("artifacts/scores")
TRANSFER = SCORES / "transfer"
ANALYSIS = SCORES / "analysis"
AUDIT = SCORES / "audit"
REPORTS = Path("reports")
FIGURES = REPORTS / "figures"

# This machine's own state, which neither git nor DVC keeps.
STATE = Path(".sentscope")
DRAFTS = STATE / "drafts"
LOCKS = STATE / "locks"
PARAMS_OF_RUN = STATE / "params.yaml"  # as they were when the flow began
CHECKPOINTS = STATE / "checkpoints"  # a folder for each unfinished training
RESPELT = STATE / "respelt"
MLFLOW = STATE / "mlflow"
MLFLOW_DATABASE = MLFLOW / "mlflow.db"

RUN_FILE = "run.json"
CHECKPOINT_FILE = "checkpoint.pt"
FAILED_FILE = "failed"
SUBJECT_FILE = "subject.json"
