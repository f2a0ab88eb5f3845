"""Negative binomial goals, whose variance is rate + dispersion × rate²."""

from dataclasses import dataclass

import numpy as np

from strategies.forecast import GOALS
from strategies.teams.design import Parameter, Slopes
from strategies.teams.goals import GoalModel
from strategies.teams.grids import LOG_FACTORIALS, independent
from strategies.vocabulary.tables import Floats, Ints


@dataclass(kw_only=True)
class NegativeBinomial(GoalModel):
    @property
    def own(self) -> tuple[Parameter, ...]:
        return (Parameter("dispersion", 0.02, 0.1, 1e-4, 5),)

    def slopes(self, goals: Ints, weight: Floats) -> Slopes:
        scored = goals.astype(float)
        tally = np.bincount(goals.ravel(), np.tile(weight, 2), len(GOALS))
        beyond = tally.sum() - tally.cumsum()  # the weight of sides that scored more than each

        def at(rates: Floats, own: Floats) -> tuple[Floats, list[float]]:
            dispersion = own[0]
            excess = dispersion * rates
            by_rate = (scored - rates) / (1 + excess)
            rest = (np.log1p(excess) - excess / (1 + excess)) / dispersion**2
            rest -= scored * rates / (1 + excess)
            by_dispersion = beyond.dot(GOALS / (1 + dispersion * GOALS)) + (rest @ weight).sum()
            return by_rate * weight, [by_dispersion]

        return at

    def grid(self, rates: Floats, own: Floats) -> Floats:
        dispersion, mean = own[0], rates[..., None]
        rising = np.log1p(dispersion * (GOALS - 1).clip(min=0)).cumsum() - LOG_FACTORIALS
        tail = (GOALS + 1 / dispersion) * np.log1p(dispersion * mean)
        return independent(np.exp(rising + GOALS * np.log(mean) - tail))
