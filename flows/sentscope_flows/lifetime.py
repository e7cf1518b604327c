"""Processes that must not outlive what started them, even if that is killed."""

import os
import threading
import time
from collections.abc import Callable

import psutil

_SECONDS_BETWEEN_LOOKS = 0.2


def live_while(condition: Callable[[], bool]) -> None:
    """Once it no longer holds, this process ends at once. Outputs and checkpoints are written so as to bear that."""

    def watch() -> None:
        try:
            while condition():
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def end_with(pid: int) -> None:
    process = psutil.Process(pid)

    def is_alive() -> bool:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    live_while(is_alive)


def end_with_dvc() -> None:
    """For a stage of `dvc repro`, which does not pass a signal on."""
    if "DVC_STAGE" in os.environ and (parent := psutil.Process().parent()):
        is_shell = any(word.startswith("sentscope stage ") for word in parent.cmdline())
        end_with(parent.ppid() if is_shell else parent.pid)
