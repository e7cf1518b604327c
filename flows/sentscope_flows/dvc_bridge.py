"""DVC's graph and cache, driven a stage at a time so that other processes can do the stages' work.

These are DVC's internals, which is why its version is pinned.
"""

import logging
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dvc.exceptions import DvcException
from dvc.repo import Repo, lock_repo
from dvc.stage import PipelineStage
from dvc.stage.cache import RunCacheNotFoundError

from sentscope.errors import SentscopeError


class Graph:
    """Stages are called by their DVC names, such as `train_nli@bilstm-max`."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        graph = repo.index.graph
        self.stages: dict[str, PipelineStage] = {
            stage.name: stage for stage in repo.index.stages if isinstance(stage, PipelineStage)
        }
        self.parents = {
            name: [parent.name for parent in graph.successors(stage) if isinstance(parent, PipelineStage)]
            for name, stage in self.stages.items()
        }

    def command(self, name: str) -> tuple[str, Path]:
        """The stage module and the output of `sentscope stage MODULE OUTPUT`."""
        match shlex.split(str(self.stages[name].cmd)):
            case ["sentscope", "stage", module, output]:
                return module, Path(output)
        raise SentscopeError(f"The stage {name} is not one of sentscope's. Run it with `dvc repro`.")

    def needed_for(self, modules: tuple[str, ...]) -> dict[str, list[str]]:
        """The stages that run one of `modules`, and all that they depend on, each with its parents."""
        needed: set[str] = set()
        waiting = [name for name in self.stages if self._module(name) in modules]
        while waiting:
            if (name := waiting.pop()) not in needed:
                needed.add(name)
                waiting += self.parents[name]
        return {name: parents for name, parents in self.parents.items() if name in needed}

    def is_stale(self, name: str) -> bool:
        return not self.stages[name].frozen and self.stages[name].changed()

    def why_stale(self, name: str) -> str:
        changes = self.stages[name].status().get(name, [])
        if not any(out.hash_info for out in self.stages[name].outs):
            return "it has never run"
        reasons = []
        for change in changes:
            if isinstance(change, str):
                reasons.append(change)
                continue
            for paths in change.values():
                for path, state in paths.items():
                    reasons += [f"{key} changed" for key in state] if isinstance(state, dict) else [f"{path} {state}"]
        return ", ".join(reasons)

    def restore(self, name: str) -> bool:
        """Clear the stage's outputs, and take them from DVC's cache if it has run on these inputs before."""
        stage = self.stages[name]
        stage.remove_outs(ignore_remove=False, force=False)
        try:
            self.repo.stage_cache.restore(stage)
        except RunCacheNotFoundError:
            return False
        self.commit(name)
        return True

    def commit(self, name: str) -> None:
        stage = self.stages[name]
        stage.save()
        stage.commit()
        stage.dump(update_pipeline=False)

    def _module(self, name: str) -> str | None:
        return self.command(name)[0] if str(self.stages[name].cmd).startswith("sentscope stage ") else None


@contextmanager
def locked_workspace() -> Iterator[Repo]:
    """Keeps every other DVC command, and every other run, out of the workspace."""
    try:
        with Repo(".") as repo, lock_repo(repo):
            logging.getLogger("dvc").setLevel(logging.ERROR)
            yield repo
    except DvcException as error:
        raise SentscopeError(f"DVC: {error}" + (f": {error.__cause__}" if error.__cause__ else "")) from error
