"""Learning-rate schedules. Each is a pure function of the validation losses so far, so resuming needs no state."""

import math
from dataclasses import dataclass

from sentscope.training.recipe import Recipe

_WARM_UP_SHARE = 0.03


@dataclass(frozen=True)
class Plan:
    """What the next epoch does."""

    rate: float
    last_was_best: bool = False
    back_to_best: bool = False
    stop: bool = False


def plan_after(losses: list[float], recipe: Recipe) -> Plan:
    schedule = {"linear": _constant, "infersent": _infersent, "plateau": _plateau}[recipe.schedule]
    return schedule(losses, recipe) if losses else Plan(recipe.learning_rate)


def rate_factor(done: float, recipe: Recipe) -> float:
    """What scales the epoch's rate when the share `done` of all steps is behind."""
    return min(done / _WARM_UP_SHARE, (1 - done) / (1 - _WARM_UP_SHARE)) if recipe.schedule == "linear" else 1.0


def _constant(losses: list[float], recipe: Recipe) -> Plan:
    return Plan(recipe.learning_rate, last_was_best=_improvements(losses)[-1])


def _infersent(losses: list[float], recipe: Recipe) -> Plan:
    """Times 0.99 each epoch (the paper's "weight decay"), and a fifth after each that fails to improve."""
    improved = _improvements(losses)
    rate = recipe.learning_rate * 0.99 ** (len(losses) - 1) / 5 ** improved.count(False)
    return Plan(0.99 * rate, last_was_best=improved[-1], stop=rate < 1e-5)


def _plateau(losses: list[float], recipe: Recipe) -> Plan:
    """After two epochs without a new best: go back to the best and halve the rate. The fourth cut ends training."""
    improved = _improvements(losses)
    cuts, waited, cut_now = 0, 0, False
    for epoch, better in enumerate(improved):
        waited = 0 if better else waited + 1
        if cut_now := waited >= 2 and epoch >= recipe.grace_epochs:
            cuts, waited = cuts + 1, 0
    return Plan(recipe.learning_rate / 2**cuts, improved[-1], back_to_best=cut_now, stop=cuts >= 4)


def _improvements(losses: list[float]) -> list[bool]:
    return [loss < min(losses[:epoch], default=math.inf) for epoch, loss in enumerate(losses)]
