"""`sentscope evaluate`."""

import json
from argparse import Namespace
from dataclasses import asdict
from itertools import combinations

from sentscope.evaluation import api
from sentscope.evaluation.result import TaskResult
from sentscope.models.specs import Spec


def evaluate(arguments: Namespace) -> None:
    for spec in arguments.encoders:  # a fault in the last should not wait for the first to be scored
        Spec.parse(spec).origin()
    scores = {spec: api.evaluate(spec, arguments.tasks, data=arguments.data) for spec in arguments.encoders}
    comparisons = {
        (first, second): [api.compare(scores[first][task], scores[second][task]) for task in scores[first]]
        for first, second in combinations(scores, 2)
    }
    if arguments.json:
        results = {spec: {task: r.to_json() for task, r in by_task.items()} for spec, by_task in scores.items()}
        tests = [{"first": a, "second": b, **asdict(test)} for (a, b), found in comparisons.items() for test in found]
        whole = {"encoders": results, "comparisons": tests} if comparisons else results[arguments.encoders[0]]
        print(json.dumps(whole, indent=1, ensure_ascii=False))
        return
    blocks = [[spec, *map(_line, by_task.values())] for spec, by_task in scores.items()]
    blocks += [[f"{a} less {b}", *(f"  {test}" for test in found)] for (a, b), found in comparisons.items()]
    print("\n\n".join("\n".join(block) for block in blocks))


def _line(result: TaskResult) -> str:
    interval = f"({result.low:.2f} to {result.high:.2f})"
    return f"  {result.task:<16} {result.score:6.2f} {interval:<18} {result.protocol} [{result.origin}]"
