"""`sentscope explain`, `sample` and `interpolate`."""

import json
from argparse import Namespace

from sentscope.analysis import generation
from sentscope.analysis.importance import word_importance
from sentscope.models.loading import load


def explain(arguments: Namespace) -> None:
    importance = word_importance(load(arguments.model), arguments.text)
    if arguments.out:
        from sentscope.report.importance import draw_importance

        draw_importance(importance, arguments.out)
    if arguments.json:
        print(json.dumps([{"token": token, "importance": share} for token, share in importance], ensure_ascii=False))
    else:
        print("\n".join(f"{share:5.1f}%  {token:<16} {'█' * round(share)}" for token, share in importance))


def sample(arguments: Namespace) -> None:
    print("\n".join(generation.sample_texts(load(arguments.model), arguments.count, arguments.seed)))


def interpolate(arguments: Namespace) -> None:
    texts = generation.interpolate(load(arguments.model), arguments.first, arguments.second, arguments.steps)
    print("\n".join(texts))
