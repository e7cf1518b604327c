"""The Prefect flows. Each runs the stale stages that its goal needs as tasks, and commits them to DVC."""

import traceback
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from prefect import Flow, flow, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.task_runners import TaskRunner
from pydantic import Field

from sentscope.errors import SentscopeError
from sentscope_flows.dvc_bridge import Graph, locked_workspace
from sentscope_flows.goals import GOALS
from sentscope_flows.params import load_settings, override
from sentscope_flows.planning import fingerprint
from sentscope_flows.runner import run_stage
from sentscope_flows.scheduler import run_stale_stages
from sentscope_flows.tracking.sync import sync
from sentscope_flows.workers import default_workers, worker_pool


@task(cache_policy=NO_CACHE, persist_result=False)
def stage_task(module: str, output: Path) -> None:
    try:
        run_stage(module, output)
    except Exception as error:
        if not isinstance(error, SentscopeError | OSError):  # a fault of ours, and only this process has the trace
            traceback.print_exc()
        raise


def _flow(name: str, description: str) -> Flow:
    def run(
        workspace: Annotated[Path, Field(description="The folder that holds params.yaml")] = Path(),
        lambdas: Annotated[list[float] | None, Field(description="Free bits λ to sweep, in nats")] = None,
        seeds: Annotated[list[int] | None, Field(description="Seeds of the VAE sweep")] = None,
        corpora: Annotated[list[str] | None, Field(description="Corpora of the VAE sweep")] = None,
        workers: Annotated[int | None, Field(description="Stages at once", ge=1)] = None,
    ) -> list[str]:
        whole_lambdas = lambdas and [int(value) if value.is_integer() else value for value in map(float, lambdas)]
        changes = {"vae.lambdas": whole_lambdas, "vae.seeds": seeds, "vae.corpora": corpora}
        with chdir(workspace.expanduser()):
            return _reach(name, {key: value for key, value in changes.items() if value is not None}, workers)

    run.__name__ = run.__qualname__ = name
    return flow(name=name, description=description, persist_result=False)(run)


def _reach(goal: str, changes: dict[str, Any], workers: int | None) -> list[str]:
    load_settings()
    workers = workers or default_workers()
    with locked_workspace() as repo:
        if changes:
            override(changes)
        graph = Graph(repo)
        fingerprint(graph)
        try:
            with worker_pool(workers) as pool:
                return run_stale_stages(graph, graph.needed_for(GOALS[goal]), partial(_submit, pool), workers)
        finally:
            sync()


def _submit(pool: TaskRunner, name: str, module: str, output: Path, parents: list[PrefectFuture]) -> PrefectFuture:
    named = stage_task.with_options(name=module, task_run_name=name)
    return pool.submit(named, {"module": module, "output": output}, wait_for=parents)


prepare_data = _flow("prepare_data", "Download the data and the transfer tasks, and tokenize to Parquet.")
train_nli = _flow("train_nli", "Train the NLI encoders.")
sweep_vae = _flow("sweep_vae", "Train the language models and every cell of the VAE sweep.")
evaluate_transfer = _flow("evaluate_transfer", "Score every encoder and baseline on the transfer tasks.")
analyze_word_benefit = _flow("analyze_word_benefit", "Measure what each latent holds, and audit the encoders.")
pipeline = _flow("pipeline", "All of the other flows, and then the report.")
