"""What all team models share: venues, leagues and the table of ratings."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import ClassVar

import numpy as np

from strategies.model import Model
from strategies.vocabulary.leagues import INTERNATIONAL, League, league_of
from strategies.vocabulary.tables import Fixtures, Floats, Ints, Table, Texts

USUAL, CLOSED_DOORS, NEUTRAL = range(3)
NATIONS = league_of(INTERNATIONAL).country

FEWEST_MATCHES = 20
TOO_LITTLE = "not enough history"
UNSEEN = "a team with no recent matches is priced as a typical newcomer"


@dataclass(frozen=True, eq=False)
class TeamRatings(Table):
    """A row for each team. Higher is better, on a scale that is the model's own."""

    team: Ints
    league: Texts  # where it last played
    matches: Ints
    strength: Floats
    attack: Floats
    defence: Floats

    blanks: ClassVar = dict.fromkeys(("attack", "defence"), ((), np.nan))

    @classmethod
    def empty(cls) -> "TeamRatings":
        none = np.empty(0, int)
        return cls.of(0, team=none, league=np.empty(0, str), matches=none, strength=np.empty(0))


@dataclass(kw_only=True)
class TeamModel(Model):
    """A model that needs only results. Each country is learned apart from the others."""

    chosen_before = date(2015, 7, 1)

    @abstractmethod
    def ratings(self, now: int) -> TeamRatings:
        """Every team that the model knows, as of the start of this trading day."""


def venues(fixtures: Fixtures) -> Ints:
    return np.where(fixtures.neutral, NEUTRAL, fixtures.closed_doors * CLOSED_DOORS)


def by_league(fixtures: Fixtures) -> Iterator[tuple[League, Ints]]:
    """Each league among the fixtures, with its rows."""
    for code in dict.fromkeys(fixtures.league.tolist()):
        yield league_of(code), np.flatnonzero(fixtures.league == code)
