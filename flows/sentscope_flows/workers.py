"""The processes that run stages side by side."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prefect.task_runners import ProcessPoolTaskRunner

from sentscope_flows.cli import show_logs

# A worker needs up to a few gigabytes, and a stage gains from several threads.
_MOST_WORKERS_BY_DEFAULT = 4


def default_workers() -> int:
    return min(_cores(), _MOST_WORKERS_BY_DEFAULT)


@contextmanager
def worker_pool(workers: int) -> Iterator[ProcessPoolTaskRunner]:
    threads, others = max(1, _cores() // workers), set(multiprocessing.active_children())
    with ProcessPoolTaskRunner(workers, initializer=_start_worker, initargs=(Path.cwd(), threads)) as pool:
        try:
            yield pool
        except BaseException:
            # The pool would wait for every training to end. Their checkpoints make that needless.
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def end_with_parent() -> None:
    """For a child process: leave Ctrl-C to the parent, and do not outlive it, even if it is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker(workspace: Path, threads: int) -> None:
    """Runs before torch and NumPy are imported, which read their thread counts only then."""
    os.chdir(workspace)
    for variable in ("OMP_NUM_THREADS", "RAYON_NUM_THREADS"):
        os.environ.setdefault(variable, str(threads))
    end_with_parent()
    show_logs()
