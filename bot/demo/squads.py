"""Simulated clubs. Strength is in goals a match, and players go by their club and number."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from strategies.players.positions import from_slot
from strategies.vocabulary.observations import Named, Performance, Pick, Teamsheet
from strategies.vocabulary.tables import STARTERS, Ints

HOME_ADVANTAGE = 0.3
GOALS_A_MATCH = 2.7

_FORMATIONS = ("4-4-2", "4-3-3", "4-2-3-1", "3-5-2")
_BENCH = 7
# How often a first choice is missing, and how often a manager rests half the side.
_MISSING, _RESTED, _RESTING = 0.08, 0.55, 0.2
_ABSENT = _MISSING + _RESTING * (_RESTED - _MISSING)
# By slot, from the keeper to the forwards.
_SHOTS = np.array([0, 0.4, 0.4, 0.8, 0.5, 0.5, 1.3, 0.9, 2.6, 2.0, 1.5])


def expected_goals(advantage: float) -> tuple[float, float]:
    ratio = math.exp(advantage / GOALS_A_MATCH)
    return GOALS_A_MATCH / 2 * ratio, GOALS_A_MATCH / 2 / ratio


class Side(NamedTuple):
    sheet: Teamsheet
    starters: Ints
    strength: float


class Squad:
    """Each slot has a first choice, numbered 1 to 11, and a weaker understudy."""

    def __init__(self, name: str, ids: Iterator[int], random: np.random.Generator) -> None:
        self.team = Named(name, str(next(ids)))
        self._random = random
        self._formation = _FORMATIONS[random.integers(len(_FORMATIONS))]
        players = [Named(f"{name} {number + 1}", str(next(ids))) for number in range(2 * STARTERS)]
        self._starting = [
            Pick(player, from_slot(self._formation, place % STARTERS + 1))
            for place, player in enumerate(players)
        ]
        self._benched = [Pick(player) for player in players]
        first = random.normal(random.normal(0, 0.035), 0.02, STARTERS)
        self._worth = np.concatenate((first, first - random.uniform(0.05, 0.17, STARTERS)))

    def usual_strength(self) -> float:
        return float(self._worth @ np.repeat((1 - _ABSENT, _ABSENT), STARTERS))

    def pick(self) -> Side:
        absent = _RESTED if self._random.random() < _RESTING else _MISSING
        starters = np.arange(STARTERS) + STARTERS * (self._random.random(STARTERS) < absent)
        bench = (starters[:_BENCH] + STARTERS) % (2 * STARTERS)
        sheet = Teamsheet(
            tuple(self._starting[place] for place in starters),
            tuple(self._benched[place] for place in bench),
            self._formation,
        )
        return Side(sheet, starters, float(self._worth[starters].sum()))

    def box_score(self, side: Side, scored: int) -> list[Performance]:
        """Better players shoot more and foul less, which is all that a box score can show."""
        random, worth = self._random, self._worth[side.starters]
        form = np.exp(6 * worth)
        threat = _SHOTS * form
        goals, assists = random.multinomial(scored, threat / threat.sum(), 2)
        on_target, wide = random.poisson((0.3 * threat, 0.6 * threat))
        suffered, committed = random.poisson((form, 1 / form))
        lines = zip(
            *np.array(
                (goals, assists, goals + on_target + wide, goals + on_target, committed, suffered)
            ).tolist(),
            strict=True,
        )
        ratings = (6.8 + 4 * worth + 0.8 * goals + random.normal(0, 0.4, STARTERS)).clip(3, 10)
        return [
            Performance(pick.player, 90, round(rating, 1), *line)
            for pick, rating, line in zip(side.sheet.starters, ratings.tolist(), lines, strict=True)
        ]
