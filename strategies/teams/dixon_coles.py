"""Dixon and Coles: Poisson goals, corrected at 0-0, 1-0, 0-1 and 1-1."""

from dataclasses import dataclass

import numpy as np

from strategies.teams.design import Parameter, Slopes
from strategies.teams.goals import GoalModel
from strategies.teams.grids import dixon_coles_grid
from strategies.vocabulary.tables import Floats, Ints

# Below this the log of the correction goes on as a straight line, so no step can break the fit.
_LEAST_CORRECTION = 0.05


@dataclass(kw_only=True)
class DixonColes(GoalModel):
    @property
    def own(self) -> tuple[Parameter, ...]:
        return (Parameter("rho", -0.06, 0.05, -0.9, 0.9),)

    def slopes(self, goals: Ints, weight: Floats) -> Slopes:
        # The correction is 1 + rho × sign × the rate of each side that failed to score.
        scored, none, one = goals.astype(float), (goals == 0) * 1.0, (goals == 1) * 1.0
        sign = np.where(goals[0] == goals[1], -1.0, 1.0)

        def at(rates: Floats, own: Floats) -> tuple[Floats, list[float]]:
            factors = none * rates + one
            term = sign * factors[0] * factors[1]
            term /= np.maximum(1 + own[0] * term, _LEAST_CORRECTION)
            return (scored - rates + none * (own[0] * term)) * weight, [weight.dot(term)]

        return at

    def grid(self, rates: Floats, own: Floats) -> Floats:
        return dixon_coles_grid(rates, own[0])
