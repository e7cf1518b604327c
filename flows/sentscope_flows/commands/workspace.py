"""`sentscope init`."""

import logging
import shutil
import subprocess
from argparse import Namespace
from pathlib import Path

from sentscope.errors import SentscopeError

TEMPLATE = Path(__file__).parent.parent / "template"
# Under other names in the package, where git and DVC would otherwise obey them.
COPIES = {
    "pipeline.yaml": "dvc.yaml",
    "prefect.yaml": "prefect.yaml",
    "gitignore": ".gitignore",
    "dvc-config": ".dvc/config",
    "by_model.json": ".dvc/plots/by_model.json",
}


def init(arguments: Namespace) -> None:
    make_workspace(arguments.folder, arguments.profile)
    print(f"Made a {arguments.profile} workspace. Next: cd {arguments.folder} && sentscope run")


def make_workspace(folder: Path, profile: str) -> None:
    from dvc.repo import Repo

    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SentscopeError(f"{folder} is not empty. Give a new folder, so that nothing is overwritten.")
    if not shutil.which("git"):
        raise SentscopeError("A workspace needs git, which is not on the PATH.")
    folder.mkdir(parents=True, exist_ok=True)
    _git(folder, "init", "--quiet")
    logging.getLogger("dvc").setLevel(logging.WARNING)  # its advice to commit is followed below
    Repo.init(str(folder)).close()
    for source, name in {**COPIES, f"profiles/{profile}.yaml": "params.yaml"}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(TEMPLATE / source, folder / name)
    # `dvc exp run` needs a commit to start from. This one is the tool's, so it needs no identity of the user's.
    _git(folder, "add", "--all")
    identity = ["-c", "user.name=sentscope", "-c", "user.email=sentscope@localhost", "-c", "commit.gpgsign=false"]
    _git(folder, *identity, "commit", "--quiet", "--message", f"Start from the {profile} profile")


def _git(folder: Path, *words: str) -> None:
    subprocess.run(["git", "-C", str(folder), *words], check=True, stderr=subprocess.PIPE)
