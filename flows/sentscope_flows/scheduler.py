"""Walking the graph: each stale stage is handed to a worker as soon as its parents are done."""

import logging
from collections.abc import Callable
from graphlib import TopologicalSorter
from pathlib import Path
from queue import SimpleQueue

from prefect.futures import PrefectFuture

from sentscope.errors import SentscopeError
from sentscope_flows.dvc_bridge import Graph

# From a stage's name, module, output and the futures of its parents to its own future.
Submit = Callable[[str, str, Path, list[PrefectFuture]], PrefectFuture]

log = logging.getLogger(__name__)


def run_stale_stages(graph: Graph, parents: dict[str, list[str]], submit: Submit, workers: int) -> list[str]:
    """Returns the stages that ran. A failure stops only what depends on it, and is raised at the end."""
    sorter = TopologicalSorter(parents)
    sorter.prepare()
    # dvc.yaml lists the longest chain first, so its order is the priority.
    priority = {name: index for index, name in enumerate(parents)}
    futures: dict[str, PrefectFuture] = {}
    finished: SimpleQueue[str] = SimpleQueue()
    waiting: list[str] = []
    failures: dict[str, BaseException] = {}
    running = 0
    while True:
        while ready := sorter.get_ready():
            for name in ready:
                if name == "fingerprint" or not graph.is_stale(name):
                    sorter.done(name)
                elif graph.restore(name):
                    log.info("%s: restored from DVC's cache", name)
                    sorter.done(name)
                else:
                    waiting.append(name)
        waiting.sort(key=priority.__getitem__)
        while waiting and running < workers:
            name = waiting.pop(0)
            log.info("%s: running", name)
            futures[name] = submit(name, *graph.command(name), [futures[p] for p in parents[name] if p in futures])
            futures[name].add_done_callback(lambda _, name=name: finished.put(name))  # type: ignore[misc]
            running += 1
        if not running:
            break
        name = finished.get()
        running -= 1
        try:
            futures[name].result()
        except Exception as error:
            log.error("%s: failed: %s", name, error)
            failures[name] = error
        else:
            graph.commit(name)
            sorter.done(name)
    if failures:
        causes = "".join(f"\n  {name}: {error}" for name, error in failures.items())
        raise SentscopeError(f"{len(failures)} of the stages failed; the rest are kept.{causes}")
    return list(futures)
