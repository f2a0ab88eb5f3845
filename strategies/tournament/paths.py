"""Each team's routes through the bracket: its tree of opponents, and its likeliest path."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from strategies.tournament.play import Runs
from strategies.tournament.rules import Tournament
from strategies.vocabulary.tables import Ints

SMALLEST_BRANCH = 0.002
OTHERS = "Others"

_ABSENT = -1


@dataclass(frozen=True)
class Branch:
    """A place in the group or an opponent, with the share of all runs that go this way."""

    stage: str
    label: str
    share: float
    branches: list["Branch"]


@dataclass(frozen=True)
class Step:
    """A place in the group or an opponent, with its chance and that of going further."""

    stage: str
    label: str
    chance: float
    goes_through: float


class Routes:
    """Every team's route in a sample of runs."""

    def __init__(self, tournament: Tournament, sample: Iterable[Runs]) -> None:
        # (teams, stages, runs): the place, each round's opponent, and 0 for a champion.
        self._routes = np.concatenate([_routes(batch) for batch in sample], axis=2)
        self._stages = tournament.stages
        self._teams = tournament.teams
        self._routes[sum(map(len, tournament.groups.values())) :, 0] = _ABSENT

    def tree(self, team: int) -> list[Branch]:
        """Branches rarer than `SMALLEST_BRANCH` are put together, and followed no further."""
        return self._branches(self._routes[team], 0)

    def likeliest_path(self, team: int) -> list[Step]:
        """The commonest turn at each stage, until the team more often goes out than on.

        Few runs share a whole path, so only the place and the first opponent narrow them down.
        Those two settle the team's side of the bracket.
        """
        every = alike = self._routes[team]
        steps: list[Step] = []
        beaten = [_ABSENT]
        for stage, name in enumerate(self._stages[:-1]):
            turns = alike[stage][~np.isin(alike[stage], beaten)]
            if not len(turns):
                continue
            turn = int(np.bincount(turns).argmax())
            onward = every[stage + 1 :, every[stage] == turn] != _ABSENT
            chance, through = float((turns == turn).mean()), float(onward.any(axis=0).mean())
            steps.append(Step(name, self._label(stage, turn), chance, through))
            if through < 0.5:
                break
            if beaten == [_ABSENT]:
                alike = alike[:, alike[stage] == turn]
            if stage:
                beaten.append(turn)
        return steps

    def _branches(self, routes: Ints, stage: int) -> list[Branch]:
        if stage == len(self._stages):
            return []
        counts = np.bincount(routes[stage] + np.int16(1))[1:]
        if not counts.any():
            return self._branches(routes, stage + 1)
        shares = counts / self._routes.shape[2]
        rare = float(shares[shares < SMALLEST_BRANCH].sum())
        return [
            Branch(
                self._stages[stage],
                self._label(stage, turn),
                float(shares[turn]),
                self._branches(routes.compress(routes[stage] == turn, axis=1), stage + 1),
            )
            for turn in np.argsort(-counts, kind="stable").tolist()
            if shares[turn] >= SMALLEST_BRANCH
        ] + [Branch(self._stages[stage], OTHERS, rare, [])] * (rare > 0)

    def _label(self, stage: int, turn: int) -> str:
        if stage == len(self._stages) - 1:
            return "Champion"
        return self._teams[turn] if stage else ordinal(turn + 1)


def ordinal(place: int) -> str:
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(0 if 10 < place < 14 else place % 10, "th")
    return f"{place}{suffix}"


def _routes(batch: Runs) -> Ints:
    teams, runs = batch.places.shape
    routes = np.full((teams, len(batch.rounds) + 2, runs), _ABSENT, np.int8)
    run = np.arange(runs)
    routes[:, 0] = batch.places
    for stage, (first, second, _) in enumerate(batch.rounds, start=1):
        routes[first, stage, run], routes[second, stage, run] = second, first
    routes[batch.champion, -1, run] = 0
    return routes
