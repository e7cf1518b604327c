"""Locks that the system frees when their process dies."""

from pathlib import Path

from filelock import FileLock, Timeout

from sentscope_flows import layout


def output_lock(output: Path) -> FileLock:
    """Held while a stage makes `output`, so that one that outlived its `dvc repro` cannot overwrite a newer one's."""
    return FileLock(layout.LOCKS / "-".join(output.parts))


def is_being_made(output: Path) -> bool:
    try:
        with output_lock(output).acquire(blocking=False):
            return False
    except Timeout:
        return True
