"""What each flow covers, and what it would have to run."""

from graphlib import TopologicalSorter

from sentscope.storage import whole
from sentscope_flows import layout
from sentscope_flows.dvc_bridge import Graph, locked_workspace
from sentscope_flows.goals import GOALS
from sentscope_flows.params import load_settings
from sentscope_flows.runner import run_stage
from sentscope_flows.stages.fingerprint import write_fingerprints


def fingerprint(graph: Graph) -> None:
    run_stage(*graph.command("fingerprint"))
    graph.commit("fingerprint")


def stale_stages(flow: str, *, dry: bool) -> dict[str, str]:
    """Each stage that may run, with the reason. A dry look prunes nothing and commits nothing."""
    settings = load_settings()
    with locked_workspace() as repo:
        graph = Graph(repo)
        if dry:
            with whole(layout.FINGERPRINTS, layout.DRAFTS) as draft:
                write_fingerprints(settings, draft)
        else:
            fingerprint(graph)
        parents = graph.needed_for(GOALS[flow])
        reasons: dict[str, str] = {}
        for name in TopologicalSorter(parents).static_order():
            if name != "fingerprint" and graph.is_stale(name):
                reasons[name] = graph.why_stale(name)
            elif stale_parent := next((parent for parent in parents[name] if parent in reasons), None):
                reasons[name] = f"if {stale_parent} changes its output"
        return reasons
