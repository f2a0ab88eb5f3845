"""Which of the best third-placed teams goes to which knockout match."""

from collections.abc import Mapping
from math import comb

import numpy as np

from strategies.tournament.rules import BestThird, Placed, Tournament
from strategies.vocabulary.errors import DataError
from strategies.vocabulary.tables import Flags, Ints

MAX_GROUPS = 16
MAX_ALLOTMENTS = 1_000_000

ThirdsTable = Mapping[str, Mapping[str, str]]


class Allotments:
    """The organiser's table if there is one. Otherwise any allotment that the bracket allows."""

    def __init__(self, tournament: Tournament) -> None:
        self.seats = third_seats(tournament)
        self.groups = sorted({group for allowed in self.seats.values() for group in allowed})
        self._check(tournament)
        rows = self._listed(tournament.thirds) if tournament.thirds else self._allowed()
        through = (1 << rows.astype(np.int64)).sum(axis=1)
        self._rows = rows[np.argsort(through, kind="stable")].T.copy()
        self._count = np.bincount(through, minlength=2 ** len(self.groups))
        self._first = np.cumsum(self._count) - self._count
        cases = comb(len(self.groups), len(self.seats))
        if not 0 < np.count_nonzero(self._count) == cases:
            where = "table of thirds" if tournament.thirds else "bracket"
            raise DataError(
                f"The {where} has room for {np.count_nonzero(self._count)} of the {cases} sets of "
                "third-placed teams that can go through. It must have room for each."
            )

    def choose(self, through: Flags, rng: np.random.Generator) -> Ints:
        """For each seat and run, the group whose third takes it. `through` has a row a group."""
        case = (through * (1 << np.arange(len(through), dtype=np.int32))[:, None]).sum(axis=0)
        offset = (rng.random(len(case)) * self._count[case]).astype(np.int64)
        chosen: Ints = self._rows.take(self._first[case] + offset, axis=1)
        return chosen

    def _check(self, tournament: Tournament) -> None:
        if sum(isinstance(s, BestThird) for t in tournament.ties for s in t.seats) > len(
            self.seats
        ):
            raise DataError("Two best thirds cannot meet each other. Give each another opponent.")
        if len(self.groups) > MAX_GROUPS:
            raise DataError(f"The best thirds can come from at most {MAX_GROUPS} groups.")
        seats = {seat for tie in tournament.ties for seat in tie.seats}
        for group in self.groups:
            if Placed(group, 2) in seats:
                raise DataError(f"3{group} has a match of its own, so it cannot be a best third.")

    def _allowed(self) -> Ints:
        rows = np.zeros((1, 0), np.int8)
        for allowed in self.seats.values():
            options = np.array(sorted(map(self.groups.index, set(allowed))), np.int8)
            row, option = np.nonzero((rows[:, :, None] != options).all(axis=1))
            if len(row) > MAX_ALLOTMENTS:
                raise DataError("The thirds can be allotted in too many ways. Give `thirds`.")
            rows = np.column_stack([rows[row], options[option]])
        return rows

    def _listed(self, table: ThirdsTable) -> Ints:
        for qualified, row in table.items():
            if not fits(qualified, row, self.seats):
                raise DataError(f"The row {qualified} of `thirds` does not fit the bracket.")
        return np.array(
            [[self.groups.index(row[seat]) for seat in self.seats] for row in table.values()]
        )


def third_seats(tournament: Tournament) -> dict[str, str]:
    """The groups that each best third may come from, under the label of its opponent."""
    return {
        tie.labels[1 - side]: seat.groups
        for tie in tournament.ties
        for side, seat in enumerate(tie.seats)
        if isinstance(seat, BestThird)
    }


def fits(qualified: str, row: Mapping[str, str], seats: Mapping[str, str]) -> bool:
    return (
        row.keys() == seats.keys()
        and sorted(row.values()) == sorted(set(qualified))
        and all(third in seats[opponent] for opponent, third in row.items())
    )
