"""Scores for outcome probabilities. Lower is better, but for accuracy."""

from typing import NamedTuple

import numpy as np

from strategies.vocabulary.tables import Floats, Ints

Z_95 = 1.959964
BINS = 10


class Losses(NamedTuple):
    """Each match's. A match that was not priced has NaN."""

    brier: Floats  # summed over the three outcomes
    rps: Floats  # divided by two
    log_loss: Floats
    accuracy: Floats


class Difference(NamedTuple):
    """A mean paired difference and its 95% interval."""

    mean: float
    low: float
    high: float


class Bin(NamedTuple):
    forecast: float
    observed: float
    forecasts: int


def outcomes(goals: Ints) -> Ints:
    """0 for a home win, 1 for a draw, 2 for an away win."""
    found: Ints = 1 - np.sign(goals[:, 0] - goals[:, 1])
    return found


def losses(probabilities: Floats, outcome: Ints) -> Losses:
    error = probabilities - np.eye(3)[outcome]
    given = probabilities[np.arange(len(outcome)), outcome]
    return Losses(
        (error**2).sum(1),
        (error.cumsum(1)[:, :2] ** 2).sum(1) / 2,
        -np.log(given.clip(min=1e-15)),
        np.where(np.isnan(given), np.nan, probabilities.argmax(1) == outcome),
    )


def paired(first: Floats, second: Floats, days: Ints) -> Difference:
    """First less second, where both exist. A day's matches may err together, so days count."""
    both = np.isfinite(first - second)
    gaps = (first - second)[both]
    if not len(gaps):
        return Difference(np.nan, np.nan, np.nan)
    _, day = np.unique(days[both], return_inverse=True)
    mean, count = float(gaps.mean()), int(day.max()) + 1
    if count < 2:
        return Difference(mean, np.nan, np.nan)
    error = np.sqrt((np.bincount(day, gaps - mean) ** 2).sum() * count / (count - 1)) / len(gaps)
    # Student's t to first order, which matters only when there are few days.
    margin = float(error) * (Z_95 + (Z_95**3 + Z_95) / (4 * (count - 1)))
    return Difference(mean, mean - margin, mean + margin)


def calibration(probabilities: Floats, outcome: Ints) -> list[Bin]:
    """How often things happened, by the tenth of probability that they were given."""
    priced = np.isfinite(probabilities[:, 0])
    given, happened = probabilities[priced].ravel(), np.eye(3)[outcome[priced]].ravel()
    tenth = np.minimum((given * BINS).astype(int), BINS - 1)
    sums = (np.bincount(tenth, weights) for weights in (given, happened, None))
    return [Bin(float(p / n), float(o / n), int(n)) for p, o, n in zip(*sums, strict=True) if n]


def calibration_error(bins: list[Bin]) -> float:
    """The mean gap between forecast and frequency."""
    total = sum(each.forecasts for each in bins)
    gaps = sum(each.forecasts * abs(each.forecast - each.observed) for each in bins)
    return gaps / total if total else np.nan
