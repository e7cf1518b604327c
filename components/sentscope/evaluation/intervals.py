"""95% intervals. Each function returns (value, low, high)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

UPPER_QUANTILE = 0.975


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.low * factor, self.high * factor)


def exact(value: float) -> Estimate:
    """A count or a flag, which has no sampling error."""
    return Estimate(float(value), float(value), float(value))


def proportion(hits: ArrayLike) -> Estimate:
    """The share of true values on the 0-100 scale, with Wilson's interval."""
    outcomes = np.asarray(hits, dtype=bool)
    count, share, z = outcomes.size, float(outcomes.mean()), float(ndtri(UPPER_QUANTILE))
    shrink = 1 + z**2 / count
    centre = (share + z**2 / (2 * count)) / shrink
    margin = z * (share * (1 - share) / count + z**2 / (4 * count**2)) ** 0.5 / shrink
    return Estimate(share, min(share, max(0.0, centre - margin)), max(share, min(1.0, centre + margin))).scaled(100)


def mean(values: ArrayLike) -> Estimate:
    """The mean of independent values, with Student's interval."""
    return ratio(values, np.ones(np.shape(values)))


def ratio(totals: ArrayLike, counts: ArrayLike) -> Estimate:
    """Σ totals / Σ counts where rows are independent but their items are not: a loss per word, over texts."""
    numerators, denominators = np.asarray(totals, dtype=float), np.asarray(counts, dtype=float)
    value, rows = float(numerators.sum() / denominators.sum()), numerators.size
    if rows < 2:
        return exact(value)
    error = (numerators - value * denominators).std(ddof=1) / (denominators.mean() * rows**0.5)
    margin = float(stdtrit(rows - 1, UPPER_QUANTILE) * error)
    return Estimate(value, value - margin, value + margin)
