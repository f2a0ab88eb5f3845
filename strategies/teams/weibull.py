"""Boshnakov, Kharrat and McHale: Weibull waits between goals, and a Frank copula on the counts.

The chance of at least n goals is a power series in the rate, whose coefficients depend on the
shape alone. One matrix product therefore gives it for every match.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, loggamma

from strategies.forecast import GOALS
from strategies.teams.design import Parameter, Slopes
from strategies.teams.goals import GoalModel
from strategies.vocabulary.tables import Floats, Ints

_ORDERS = np.arange(64)
_TINY = 1e-20

# The series alternates, and rounding swamps it beyond these. A fit counts the last as "or more".
_HIGHEST_RATE = 7.0
_MOST_GOALS = 10


@dataclass(kw_only=True)
class Weibull(GoalModel):
    @property
    def own(self) -> tuple[Parameter, ...]:
        return Parameter("shape", 1.03, 0.1, 0.85, 2), Parameter("kappa", 0.2, 0.5, -8, 8)

    def slopes(self, goals: Ints, weight: Floats) -> Slopes:
        counted = np.minimum(goals, _MOST_GOALS)
        # Where to find, for each side, the chances of reaching its goals and of passing them.
        cells = np.arange(goals.size).reshape(goals.shape) + goals.size * counted
        cells = np.stack([cells, cells + goals.size], axis=1)

        def at(rates: Floats, own: Floats) -> tuple[Floats, list[float]]:
            # A tiny imaginary step in the shape carries its exact derivative through the series.
            series = _series(own[0] + _TINY * 1j, _MOST_GOALS + 2)
            series[-1] = 0
            powers = _powers(rates)
            tails, by_log_rate, by_shape = (
                (terms @ powers).take(cells)
                for terms in (series.real.copy(), series.real * _ORDERS, series.imag / _TINY)
            )
            by_tail, by_kappa = _copula_slopes(tails, _nonzero(own[1]))
            by_rate = (by_tail * by_log_rate).sum(axis=1) - (rates - _HIGHEST_RATE).clip(min=0)
            return by_rate * weight, [((by_tail * by_shape) @ weight).sum(), weight.dot(by_kappa)]

        return at

    def grid(self, rates: Floats, own: Floats) -> Floats:
        tails = (_powers(rates).T @ _series(own[0], len(GOALS) + 1).T).reshape(
            2, -1, len(GOALS) + 1
        )
        kappa = _nonzero(own[1])
        home, away = np.expm1(-kappa * tails.clip(0, 1))
        both = np.log1p(home[:, :, None] / np.expm1(-kappa) * away[:, None, :])
        grid: Floats = np.diff(np.diff(both, axis=1), axis=2) / -kappa
        return np.maximum(grid, 0, out=grid)


def _series(shape: Any, counts: int) -> NDArray[Any]:
    """[n, j]: the coefficient of rate**j in the chance of at least n goals."""
    log_gammas = loggamma(shape * _ORDERS + 1)
    wait = np.exp(log_gammas - gammaln(_ORDERS + 1)) * (_ORDERS > 0) * -((-1.0) ** _ORDERS)
    series = np.zeros((counts, len(_ORDERS)), wait.dtype)
    series[0, 0] = 1
    for goals in range(1, counts):
        series[goals] = np.convolve(series[goals - 1], wait)[: len(_ORDERS)]
    return np.asarray(series * np.exp(-log_gammas))


def _powers(rates: Floats) -> Floats:
    powers = np.ones((len(_ORDERS), rates.size))
    capped = np.minimum(rates.ravel(), _HIGHEST_RATE)
    for order in _ORDERS[1:]:
        np.multiply(powers[order - 1], capped, out=powers[order])
    return powers


def _nonzero(kappa: float) -> float:
    """Independence is the copula's limit at zero, where its formula divides by nothing."""
    return float(np.copysign(max(abs(kappa), 1e-6), kappa))


def _copula_slopes(tails: Floats, kappa: float) -> tuple[Floats, Floats]:
    """Of the log chance of each score, in its four tails, [side, reach or pass, n], and kappa.

    Frank's copula is the same for tails as for distribution functions, and tails keep their
    precision at high scores. A score's chance is a signed sum over the corners of its box.
    """
    whole = np.expm1(-kappa)
    bent = np.expm1(-kappa * tails)
    signs = np.array([[1], [-1]])
    corner_signs = signs[:, None] * signs
    product = bent[0][:, None] * bent[1]
    chance = (corner_signs * np.log1p(product / whole)).sum(axis=(0, 1)) / -kappa
    chance = np.maximum(chance, 1e-300)
    inverse = corner_signs / (whole + product)
    across = np.stack([(inverse * bent[1]).sum(axis=1), (inverse * bent[0][:, None]).sum(axis=0)])
    by_tail = across * (bent + 1) / chance
    through_whole = (inverse * product).sum(axis=(0, 1)) * (whole + 1) / whole / chance
    return by_tail, ((by_tail * tails).sum(axis=(0, 1)) - through_whole - 1) / kappa
