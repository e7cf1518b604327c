"""Bringing MLflow up to date. It is safe at any moment, and imports MLflow only if something has changed."""

import logging
import os

from filelock import FileLock

from sentscope.storage import read_json, whole, write_json
from sentscope_flows import layout
from sentscope_flows.hashing import hash_of, hash_of_file
from sentscope_flows.tracking.records import read_records

_LEDGER = layout.MLFLOW / "synced.json"

log = logging.getLogger(__name__)


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{layout.MLFLOW_DATABASE.resolve()}"


def store_lock() -> FileLock:
    """Several processes that create one SQLite store at once corrupt it."""
    return FileLock(layout.LOCKS / "mlflow")


def sync() -> None:
    with store_lock():
        records, uri = read_records(), tracking_uri()
        figures = {file.name: hash_of_file(file) for file in layout.FIGURES.glob("*.png")}
        wanted = {
            run_id: hash_of([uri, vars(record), [figures.get(name) for name in record.figures]])
            for run_id, record in records.items()
        }
        is_local = "MLFLOW_TRACKING_URI" not in os.environ
        synced = read_json(_LEDGER) if _LEDGER.exists() and (layout.MLFLOW_DATABASE.exists() or not is_local) else {}
        if wanted == synced:
            return
        try:
            from sentscope_flows.tracking.store import Store

            store = Store(uri)
            for run_id, record in records.items():
                if wanted[run_id] != synced.get(run_id):
                    store.update(record)
            store.end_abandoned(synced.keys() - wanted.keys())
        except Exception as error:  # MLflow is a view: a server that is down must not stop the work
            log.warning("MLflow was not updated, and will be by the next command: %s", error)
            return
        with whole(_LEDGER) as draft:
            write_json(draft, wanted)
