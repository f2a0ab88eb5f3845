"""Maher's model: each side's goals are Poisson, and independent of the other's."""

from dataclasses import dataclass

from strategies.teams.design import Slopes
from strategies.teams.goals import GoalModel
from strategies.teams.grids import independent, poisson_pmf
from strategies.vocabulary.tables import Floats, Ints


@dataclass(kw_only=True)
class Poisson(GoalModel):
    def slopes(self, goals: Ints, weight: Floats) -> Slopes:
        scored = goals.astype(float)
        return lambda rates, _: ((scored - rates) * weight, [])

    def grid(self, rates: Floats, own: Floats) -> Floats:
        return independent(poisson_pmf(rates))
