"""Writing records to MLflow."""

import logging
import os
import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run, RunTag, ViewType

from sentscope.storage import whole
from sentscope_flows import layout
from sentscope_flows.tracking.records import Record

EXPERIMENT = "sentscope"
_KIND = {"mlflow.experimentKind": "custom_model_development"}  # opens on runs, not on traces
_RUN_ID, _ENTRIES_LOGGED = "sentscope.id", "sentscope.history_entries"
_CARD_PARAMS = {
    "family": "family",
    "variant": "variant",
    "data": "data",
    "free_bits": "lambda",
    "dim": "dim",
    "seed": "seed",
}


class Store:
    def __init__(self, uri: str) -> None:
        for chatty in ("mlflow", "alembic"):
            logging.getLogger(chatty).setLevel(logging.WARNING)
        # MLflow's default is to retry a dead server for minutes, and the next sync will try again anyway.
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "20")
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        layout.MLFLOW.mkdir(parents=True, exist_ok=True)
        embedded = uri.endswith(str(layout.MLFLOW_DATABASE.resolve()))
        if embedded and not layout.MLFLOW_DATABASE.exists():
            _create_database()
        self.client = MlflowClient(uri)
        files = (layout.MLFLOW / "files").resolve().as_uri() if embedded else None
        experiment = self.client.get_experiment_by_name(EXPERIMENT)
        self.experiment_id = (
            experiment.experiment_id if experiment else self.client.create_experiment(EXPERIMENT, files, _KIND)
        )
        if experiment and experiment.lifecycle_stage == "deleted":
            self.client.restore_experiment(self.experiment_id)
        if experiment and files and experiment.artifact_location != files:
            _follow_move(experiment.artifact_location, files)

    def update(self, record: Record) -> str | None:
        """Returns the run's page, below the server's address. It can be cut short anywhere, and called again."""
        run = self._find(record.run["id"]) or self._create(record)
        if run.info.lifecycle_stage == "deleted":  # by the user
            return None
        run_id, now = run.info.run_id, int(time.time() * 1000)
        # A resumed training repeats its last entries exactly, so only those past the count are new.
        logged = int(run.data.tags.get(_ENTRIES_LOGGED, 0))
        metrics = [
            Metric(name, value, now, int(entry["step"]))
            for entry in record.history[logged:]
            for name, value in entry.items()
            if name not in ("step", "epoch")
        ]
        metrics += [
            Metric(name, value, now, 0) for name, value in record.scores.items() if run.data.metrics.get(name) != value
        ]
        count = RunTag(_ENTRIES_LOGGED, str(max(logged, len(record.history))))
        self.client.log_batch(run_id, metrics, [] if run.data.params else _params(record), [count])
        if record.status == "RUNNING":
            self.client.update_run(run_id, "RUNNING")
        elif record.status != run.info.status:
            self.client.set_terminated(run_id, record.status)
        for name in record.figures:
            self.client.log_artifact(run_id, str(layout.FIGURES / name))
        return f"/#/experiments/{self.experiment_id}/runs/{run_id}"

    def end_abandoned(self, run_ids: Iterable[str]) -> None:
        """Runs whose folder has gone, as when a training was killed and its settings then changed."""
        for run in filter(None, map(self._find, run_ids)):
            if run.info.status == "RUNNING" and run.info.lifecycle_stage == "active":
                self.client.set_terminated(run.info.run_id, "KILLED")

    def _find(self, run_id: str) -> Run | None:
        query = f"tags.`{_RUN_ID}` = '{run_id}'"
        return next(iter(self.client.search_runs([self.experiment_id], query, ViewType.ALL, max_results=1)), None)

    def _create(self, record: Record) -> Run:
        described, card = record.run, record.run["card"]
        tags = {
            _RUN_ID: described["id"],
            "data_hash": described["data_hash"],
            "data_origin": described["origin"],
            "code_hash": described["code_hash"],
            "mlflow.source.name": EXPERIMENT,
            "mlflow.source.git.commit": described["git_commit"],
        }
        name = card["name"] + (" (synthetic)" if described["origin"].startswith("synthetic") else "")
        return self.client.create_run(self.experiment_id, tags={k: v for k, v in tags.items() if v}, run_name=name)


def _params(record: Record) -> list[Param]:
    card = record.run["card"]
    params = {shown: card[key] for key, shown in _CARD_PARAMS.items()} | card["settings"]
    params = {key: f"{value:.12g}" if isinstance(value, float) else value for key, value in params.items()}
    return [Param(key, str(value)) for key, value in params.items() if value is not None]


def _create_database() -> None:
    """MLflow makes its tables in many steps, and can never again open a database that a kill left between two."""
    with whole(layout.MLFLOW_DATABASE) as draft:
        MlflowClient(f"sqlite:///{draft.resolve()}").search_experiments()


def _follow_move(old: str, new: str) -> None:
    """MLflow stores absolute paths and has no call that changes them."""
    with closing(sqlite3.connect(layout.MLFLOW_DATABASE)) as database, database:
        database.execute("UPDATE experiments SET artifact_location = replace(artifact_location, ?, ?)", (old, new))
        database.execute("UPDATE runs SET artifact_uri = replace(artifact_uri, ?, ?)", (old, new))
