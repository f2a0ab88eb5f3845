"""The results that a goal model has been taught, kept so that any span is quick to take out."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from strategies.forecast import MAX_GOALS
from strategies.teams.base import venues
from strategies.vocabulary.leagues import league_of
from strategies.vocabulary.tables import Ints, Played

_TAUGHT, _KICKOFF, _LEAGUE, _VENUE = range(4)
_TEAMS, _GOALS = slice(4, 6), slice(6, 8)


class Numbering(dict[Any, int]):
    """Numbers labels from zero in the order that they are met."""

    def __missing__(self, label: Hashable) -> int:
        self[label] = len(self)
        return self[label]

    def of(self, labels: NDArray[Any]) -> Ints:
        numbers = map(self.__getitem__, labels.ravel().tolist())
        return np.fromiter(numbers, int, labels.size).reshape(labels.shape)


class Sample(NamedTuple):
    """The matches of one fit. A first axis of length two is home, away."""

    numbers: Ints  # of the teams that play in it, in rising order
    teams: Ints  # (2, n): places in `numbers`
    goals: Ints  # (2, n)
    kickoff: Ints
    venue: Ints
    league: Ints
    tier: Ints


class Results:
    def __init__(self) -> None:
        self.teams = Numbering()
        self.leagues = Numbering()
        self._table = np.empty((8, 0), np.int64)
        self._size = 0

    def add(self, played: Played) -> None:
        end = self._size + len(played)
        if end > self._table.shape[1]:
            larger = np.empty((8, end + self._size), np.int64)
            larger[:, : self._size] = self._table[:, : self._size]
            self._table = larger
        new, self._size = self._table[:, self._size : end], end
        new[_TAUGHT], new[_KICKOFF], new[_VENUE] = played.taught, played.kickoff, venues(played)
        new[_LEAGUE] = self.leagues.of(played.league)
        new[_TEAMS] = self.teams.of(played.teams).T
        new[_GOALS] = np.minimum(played.goals.T, MAX_GOALS)

    def tiers(self, country: str) -> list[int]:
        """The tier of each league taught, or 0 if it is another country's."""
        return [each.tier * (each.country == country) for each in map(league_of, self.leagues)]

    def sample(self, country: str, depth: int, since: int) -> Sample:
        """The matches since this moment in a country's top `depth` tiers."""
        tiers = np.array([tier * (tier <= depth) for tier in self.tiers(country)], int)
        table = self._table[:, : self._size]
        table = table[:, table[_TAUGHT].searchsorted(since) :]
        table = table.compress((tiers[table[_LEAGUE]] > 0) & (table[_KICKOFF] >= since), axis=1)
        present = np.bincount(table[_TEAMS].ravel()) > 0
        return Sample(
            present.nonzero()[0],
            (present.cumsum() - 1)[table[_TEAMS]],
            table[_GOALS],
            table[_KICKOFF],
            table[_VENUE],
            table[_LEAGUE],
            tiers[table[_LEAGUE]],
        )
