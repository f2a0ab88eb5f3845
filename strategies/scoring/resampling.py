"""Intervals that resample whole match days, since the bets of one day rise and fall together."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from strategies.vocabulary.tables import Floats, Ints

RESAMPLES = 1000
FEWEST_DAYS = 10
_Z = 1.96
_BLOCK = 256


class Interval(NamedTuple):
    low: float
    high: float


def ratio_interval(days: Ints, tops: Floats, bottoms: Floats) -> Interval | None:
    """95% for sum(tops) / sum(bottoms), by a Bayesian bootstrap of days. None on too few."""
    day = np.unique(days, return_inverse=True)[1]
    sums = np.stack([np.bincount(day, tops), np.bincount(day, bottoms)])
    count = sums.shape[1]
    if count < FEWEST_DAYS:
        return None
    totals = np.zeros((2, RESAMPLES))
    for start in range(0, count, _BLOCK):
        block = sums[:, start : start + _BLOCK].astype(np.float32)
        totals += block @ _weights(start)[: block.shape[1]]
    ratio = sums[0].sum() / sums[1].sum()
    tail = RESAMPLES // 40
    ends = np.sort(totals[0] / totals[1])[[tail - 1, -tail]]
    low, high = ratio + (ends - ratio) * _widening(count)
    return Interval(float(low), float(high))


@lru_cache(maxsize=32)
def _weights(first_day: int) -> Floats:
    """Fixed draws, so that the same bets always give the same interval."""
    return np.random.default_rng(first_day).standard_exponential((_BLOCK, RESAMPLES), np.float32)


def _widening(days: int) -> float:
    """A bootstrap of few days is too narrow: undo its bias, and go from a normal to Student's t."""
    return float(((days + 1) / (days - 1)) ** 0.5 * (1 + (_Z**2 + 1) / (4 * (days - 1))))
