"""Counts over runs, in memory that does not depend on how many there are."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from strategies.tournament.play import Runs, Simulator
from strategies.vocabulary.tables import Ints


@dataclass
class Tally:
    runs: int
    places: Ints  # (teams, places in a group)
    meetings: Ints  # (rounds, teams, teams): how often the two met, the same either way round
    wins: Ints  # (rounds, teams)
    titles: Ints

    @classmethod
    def of(cls, runs: Runs, places: int) -> Self:
        teams = len(runs.places)
        meetings = np.zeros((len(runs.rounds), teams, teams), np.int64)
        wins = np.zeros((len(runs.rounds), teams), np.int64)
        for number, (first, second, winner) in enumerate(runs.rounds):
            pairs = np.bincount((first * np.int16(teams) + second).ravel(), minlength=teams**2)
            meetings[number] = pairs.reshape(teams, teams) + pairs.reshape(teams, teams).T
            wins[number] = np.bincount(winner.ravel(), minlength=teams)
        finished = [[np.count_nonzero(row) for row in runs.places == p] for p in range(places)]
        titles = np.bincount(runs.champion, minlength=teams)
        return cls(len(runs.champion), np.array(finished).T, meetings, wins, titles)

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: own + vars(other)[name] for name, own in vars(self).items()})

    @property
    def exits(self) -> Ints:
        """(teams, stages): out in the groups, then lost in each round, then champion."""
        lost = (self.meetings.sum(axis=2) - self.wins).T
        return np.column_stack([self.runs - lost.sum(axis=1) - self.titles, lost, self.titles])


def count(simulator: Simulator, runs: int, rng: np.random.Generator) -> Tally:
    places = max(map(len, simulator.tournament.groups.values()), default=1)
    tallies = (Tally.of(batch, places) for batch in simulator.batches(runs, rng))
    return sum(tallies, next(tallies))
