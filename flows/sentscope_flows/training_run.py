"""What every training stage does around the training: name it by its inputs, keep its checkpoint, show it live."""

import shutil
import subprocess
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from sentscope.data.schemas import Origin
from sentscope.results import HISTORY_FILE
from sentscope.storage import read_json, whole, write_json
from sentscope.training.checkpoints import Journal
from sentscope_flows import layout
from sentscope_flows.hashing import hash_of, hash_of_file, hash_of_folder
from sentscope_flows.job import Job


def train_once(job: Job, tokens: Path, train: Callable[[Journal], None], parent: str | None = None) -> None:
    """Call `train`, which fills `job.out`, and add the run's description and history."""
    origin = Origin.load(tokens)
    card = replace(job.entry.card, settings=job.entry.card.settings | {"train_rows": origin.rows["train"]})
    inputs: dict[str, Any] = {
        "card": asdict(card),
        "code_hash": hash_of(read_json(layout.FINGERPRINTS / "code" / job.stage)),
        "data_hash": hash_of_folder(tokens),
        "parent_hash": parent and _hash_of_model(layout.MODELS / parent),
    }
    run_id = hash_of(inputs)
    if (layout.RESPELT / run_id).exists():
        shutil.copytree(layout.RESPELT / run_id, job.out, dirs_exist_ok=True)
        return

    run = {"id": run_id, **inputs, "origin": str(origin), "git_commit": _git_commit()}
    live = layout.LIVE / job.key
    with whole(live) as draft:
        write_json(draft / layout.RUN_FILE, run)
    checkpoint = layout.CHECKPOINTS / f"{run_id}.pt"
    train(Journal(live / HISTORY_FILE, checkpoint, card.name))
    shutil.copytree(live, job.out, dirs_exist_ok=True)


def _hash_of_model(folder: Path) -> str:
    weights = folder / "model.safetensors"
    return hash_of_file(weights) if weights.exists() else hash_of_folder(folder)


def _git_commit() -> str:
    return subprocess.run(["git", "rev-parse", "--verify", "-q", "HEAD"], capture_output=True, text=True).stdout.strip()
