"""The demo from an empty workspace, by each route."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Timing, timed


def demo() -> Timing:
    return Timing(_seconds_for("sentscope", "run"), _seconds_for("dvc", "repro"), "s")


def _seconds_for(*command: str) -> float:
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with TemporaryDirectory() as workspace:

        def run(*words: str) -> None:
            subprocess.run(words, cwd=workspace, env=environment, check=True, stdout=subprocess.DEVNULL)

        run("sentscope", "init", ".")
        return timed(lambda: run(*command))[0]
