"""Running one stage. `dvc repro` and Prefect's tasks both come through here."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path

from sentscope.errors import SentscopeError
from sentscope.storage import read_json, whole
from sentscope_flows import layout
from sentscope_flows.catalogue import list_models
from sentscope_flows.hashing import Code
from sentscope_flows.job import Job
from sentscope_flows.locks import output_lock
from sentscope_flows.params import load_settings
from sentscope_flows.tracking.sync import sync

# A shorter training is not worth the seconds that MLflow takes to import; it appears at the next sync.
_SECONDS_BETWEEN_SYNCS = 20


def run_stage(stage: str, destination: Path) -> None:
    """`destination` appears whole, made from the code and settings that DVC will record, or not at all."""
    settings, trains = load_settings(), stage.startswith("train_")
    if stage != "fingerprint":
        _require_fingerprinted_code(stage)
    module = import_module(f"sentscope_flows.stages.{stage}")
    with _live_tracking() if trains else nullcontext(), output_lock(destination):
        with _draft_of(destination) as draft:
            module.run(Job(stage, destination.name, draft, settings, list_models(settings)))
            if load_settings() != settings:
                raise SentscopeError(f"{layout.PARAMS} changed while {destination} was being made. Run again.")
        if trains:
            shutil.rmtree(layout.LIVE / destination.name, ignore_errors=True)
            (layout.CHECKPOINTS / f"{read_json(destination / layout.RUN_FILE)['id']}.pt").unlink(missing_ok=True)
    if stage == "report":
        sync()


def _require_fingerprinted_code(stage: str) -> None:
    recorded = read_json(layout.FINGERPRINTS / "code" / stage)
    if Code().hashes(recorded) != recorded:
        raise SentscopeError(f"The code of the stage {stage} changed after the run began. Run again.")


@contextmanager
def _draft_of(destination: Path) -> Iterator[Path]:
    drafts = layout.DRAFTS / destination
    shutil.rmtree(drafts, ignore_errors=True)  # what a killed stage left
    if destination != layout.REPORTS:
        with whole(destination, drafts) as draft:
            draft.mkdir()
            yield draft
        return
    # The folder of reports also holds files that are not this stage's.
    drafts.mkdir(parents=True)
    yield drafts
    for made in list(drafts.iterdir()):
        with whole(destination / made.name, drafts) as draft:
            made.replace(draft)


@contextmanager
def _live_tracking() -> Iterator[None]:
    done = threading.Event()

    def keep_syncing() -> None:
        if not done.wait(_SECONDS_BETWEEN_SYNCS):
            sync()
            while not done.wait(_SECONDS_BETWEEN_SYNCS):
                sync()
            sync()  # the run is RUNNING in MLflow, and has now ended one way or another

    thread = threading.Thread(target=keep_syncing)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
