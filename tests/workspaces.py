"""Driving a workspace through its commands, as a user does."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import sentscope
import sentscope_flows
from sentscope.storage import read_json
from sentscope_flows.params import override

BIN = Path(sys.executable).parent

TINY = {
    "data.demo-pairs": {"max_rows": 200, "max_held_out_rows": 50},
    "data.demo-reviews": {"max_rows": 300, "max_held_out_rows": 100},
    "nli.training.epochs": 1,
    "vae.training.epochs": 1,
    "vae.variants.plain": ["bow-max"],
    "vae.lambdas": [2],
    "transfer.tasks": ["demo-similarity"],
    "transfer.vae_tasks": ["demo-similarity"],
    "analysis.label_budgets": [5],
}


@dataclass
class Workspace:
    root: Path
    environment: dict[str, str] = field(default_factory=dict)

    @classmethod
    def make(cls, root, changes=None):
        cls(root.parent).run("sentscope", "init", root.name)
        return cls(root).change(changes or {})

    def change(self, changes):
        if changes:
            override(changes, self.root / "params.yaml")
        return self

    def copy(self, root):
        return Workspace(shutil.copytree(self.root, root, symlinks=True), dict(self.environment))

    def own_code(self):
        """From now on the commands run a private copy of the code, which a test may edit."""
        code = self.root.with_name("code")
        for package in (sentscope, sentscope_flows):
            shutil.copytree(Path(package.__file__).parent, code / package.__name__)
        self.environment["PYTHONPATH"] = str(code)
        return code

    def start(self, *words, **options):
        path = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        environment = os.environ | path | self.environment
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([str(word) for word in words], cwd=self.root, env=environment, **pipes, **options)

    def run(self, *words, fails=False):
        process = self.start(*words)
        output, _ = process.communicate()
        assert (process.returncode != 0) == fails, output
        return output

    def repro(self):
        """The stages that `dvc repro` ran, apart from the one that always does."""
        return set(re.findall(r"Running stage '(.+)'", self.run("dvc", "repro"))) - {"fingerprint"}

    def flow(self, *words):
        """The stages that `sentscope run` ran."""
        return set(re.findall(r"^(\S+): running$", self.run("sentscope", "run", *words), re.MULTILINE))

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", "Run")

    def summary(self):
        return read_json(self.root / "reports/summary.json")

    def value(self, model, task, metric):
        [row] = [r for r in self.summary() if (r["model"], r["task"], r["metric"]) == (model, task, metric)]
        return row

    def mlflow(self):
        from mlflow import MlflowClient

        return MlflowClient(f"sqlite:///{self.root}/.sentscope/mlflow/mlflow.db")

    def runs(self):
        client = self.mlflow()
        return client.search_runs([client.get_experiment_by_name("sentscope").experiment_id])


def trainings(stages):
    return {stage for stage in stages if stage.startswith("train_")}
