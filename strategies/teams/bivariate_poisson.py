"""Karlis and Ntzoufras: both scores share one Poisson count, and draws may be inflated."""

from dataclasses import dataclass
from math import comb, factorial

import numpy as np

from strategies.forecast import GOALS
from strategies.teams.design import Parameter, Slopes
from strategies.teams.goals import GoalModel
from strategies.teams.grids import LOG_FACTORIALS, poisson_pmf
from strategies.vocabulary.tables import Floats, Ints

_COVARIANCE = Parameter("covariance", 0.08, 0.1, 0, 3)
_INFLATION = (Parameter("inflation", 0.01, 0.05, 0, 0.9), Parameter("draw_rate", 1, 0.3, 0.05, 5))

# A score's chance is the independent one times a polynomial in covariance / (both rates).
_WAYS = np.array(
    [[[comb(h, k) * comb(a, k) * factorial(k) for a in GOALS] for h in GOALS] for k in GOALS], float
)


@dataclass(kw_only=True)
class BivariatePoisson(GoalModel):
    inflated: bool = False

    @property
    def own(self) -> tuple[Parameter, ...]:
        return (_COVARIANCE, *_INFLATION) if self.inflated else (_COVARIANCE,)

    def slopes(self, goals: Ints, weight: Floats) -> Slopes:
        scored = goals.astype(float)
        ways = _WAYS[: goals.min(axis=0).max() + 1, goals[0], goals[1]]
        drawn = (goals[0] == goals[1]).nonzero()[0]
        level = goals[0, drawn]

        def at(rates: Floats, own: Floats) -> tuple[Floats, list[float]]:
            product = rates[0] * rates[1]
            polynomial, derivative = _horner(ways, own[0] / product)
            pull = derivative / (polynomial * product)
            plain, by_inflation = weight, list[float]()
            if self.inflated:
                chance = np.exp(-own[0] - rates[0, drawn] - rates[1, drawn]) * polynomial[drawn]
                chance *= np.exp(level * np.log(product[drawn]) - 2 * LOG_FACTORIALS[level])
                plain, by_inflation = _inflation(own, chance, drawn, level, weight)
            return (scored - rates - own[0] * pull) * plain, [plain.dot(pull - 1), *by_inflation]

        return at

    def grid(self, rates: Floats, own: Floats) -> Floats:
        powers = np.vander(own[0] / (rates[0] * rates[1]), len(GOALS), increasing=True)
        grid: Floats = np.tensordot(powers * np.exp(-own[0]), _WAYS, 1)
        home, away = poisson_pmf(rates)
        grid *= home[:, :, None]
        grid *= away[:, None, :]
        if self.inflated:
            grid *= 1 - own[1]
            grid[:, GOALS, GOALS] += own[1] * poisson_pmf(own[2:])
        return grid


def _horner(coefficients: Floats, at: Floats) -> tuple[Floats, Floats]:
    value, derivative = coefficients[-1], np.zeros(len(at))
    for coefficient in coefficients[-2::-1]:
        value, derivative = value * at + coefficient, derivative * at + value
    return value, derivative


def _inflation(
    own: Floats, chance: Floats, drawn: Ints, level: Ints, weight: Floats
) -> tuple[Floats, list[float]]:
    """The weight of each match that the plain law explains, and the two slopes of inflation."""
    _, inflation, draw_rate = own
    extra = poisson_pmf(own[2:])[0, level]
    scaled = weight[drawn] / ((1 - inflation) * chance + inflation * extra)
    plain = weight.copy()
    plain[drawn] = scaled * (1 - inflation) * chance
    by_share = scaled.dot(extra) - plain.sum() / (1 - inflation)
    return plain, [by_share, inflation * scaled.dot(extra * (level / draw_rate - 1))]
