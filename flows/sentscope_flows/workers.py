"""The processes that run stages side by side."""

import os
from pathlib import Path

from sentscope_flows.cli import show_logs

# A worker needs up to a few gigabytes, and a stage gains from several threads.
_MOST_WORKERS_BY_DEFAULT = 4


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_workers() -> int:
    return min(cores(), _MOST_WORKERS_BY_DEFAULT)


def start_worker(workspace: Path, workers: int) -> None:
    """Runs before torch is imported, which reads its thread count only then."""
    os.chdir(workspace)
    for variable in ("OMP_NUM_THREADS", "RAYON_NUM_THREADS"):
        os.environ.setdefault(variable, str(max(1, cores() // workers)))
    show_logs()
