"""Timing our training loop over part of an epoch."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from benchmarks.timing import timed
from sentscope.training.checkpoints import Journal
from sentscope.training.loop import Objective, Trainer
from sentscope.training.recipe import Recipe


def rows_per_second(objective: Objective, recipe: Recipe, steps: int) -> float:
    """Over the first batches of an epoch, after one to warm up, without validation."""
    epoch = objective.batches(recipe.batch_size, np.random.default_rng(0))

    def seconds_for(batches: list[np.ndarray]) -> float:
        part = SimpleNamespace(
            model=objective.model, batches=lambda *_: batches, loss=objective.loss, validate=lambda: (0.0, {})
        )
        return timed(Trainer(part, replace(recipe, epochs=1), 0, Journal()).train)[0]

    seconds_for(epoch[-1:])
    return sum(map(len, epoch[:steps])) / seconds_for(epoch[:steps])
