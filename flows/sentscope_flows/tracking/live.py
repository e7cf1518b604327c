"""Keeping MLflow up to date while stages run."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sentscope_flows.tracking.sync import sync

# Shorter work is not worth the seconds that MLflow takes to import; it appears at the next sync.
_SECONDS_BETWEEN_SYNCS = 20
# A sync reads every model's history, so in a large sweep it comes less often.
_MOST_OF_THE_TIME = 0.1


@contextmanager
def live_tracking() -> Iterator[None]:
    done = threading.Event()

    def keep_syncing() -> None:
        pause: float = _SECONDS_BETWEEN_SYNCS
        if done.wait(pause):
            return
        while not done.is_set():
            start = time.thread_time()
            sync()
            pause = max(_SECONDS_BETWEEN_SYNCS, (time.thread_time() - start) / _MOST_OF_THE_TIME)
            done.wait(pause)
        sync()  # a run may be RUNNING in MLflow, and has now ended one way or another

    thread = threading.Thread(target=keep_syncing)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
