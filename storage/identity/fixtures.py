"""A stored match, and what each source has claimed about when it is played."""

from dataclasses import dataclass
from enum import IntEnum
from sqlite3 import Connection
from typing import NamedTuple

from strategies.vocabulary.observations import Sighting, Status
from strategies.vocabulary.times import DAY, HOUR

# These sources name the teams, and their scores outrank all others.
AUTHORITIES = ("football-data", "international-results")
NATIONS = "International"

# Two kick-offs that one source puts further apart than this are on different days.
OVERNIGHT = 18 * HOUR
# Two dates this close are one day as seen from two time zones, or with the time unknown.
SAME_DAY = DAY + 12 * HOUR
# Television moves a match about within its round.
SAME_ROUND = 3 * DAY + 12 * HOUR

CALLED_OFF = (Status.POSTPONED, Status.CANCELLED)

FIXTURE_COLUMNS = "id, league, home_id, away_id, kickoff, timed, status, neutral, tournament"


@dataclass(slots=True)
class Fixture:
    id: int
    league: str
    home_id: int
    away_id: int
    kickoff: int
    timed: bool
    status: str
    neutral: bool
    tournament: str
    new: bool = False  # the sighting in hand created it, so nothing else is stored about it

    @property
    def when(self) -> tuple[int, bool]:
        return self.kickoff, self.timed


class Kind(IntEnum):
    """Who is speaking, from the least trusted about a fixture to the most."""

    PRICES = 0
    LISTED = 1  # a file, before the match
    PLAYED = 2  # a file, with the result
    LIVE = 3


class Claim(NamedTuple):
    source: str
    kind: int
    kickoff: int
    timed: bool
    status: str
    at: int

    @property
    def speaker(self) -> tuple[str, int]:
        return self.source, self.kind

    @property
    def when(self) -> tuple[int, bool]:
        return self.kickoff, self.timed

    @property
    def is_filed(self) -> bool:
        return self.kind in (Kind.LISTED, Kind.PLAYED)


def claim_of(sighting: Sighting, stored_at: int) -> Claim:
    played = sighting.result is not None
    if sighting.seen_at is None:
        kind, at = Kind.PLAYED if played else Kind.LISTED, stored_at
    else:
        kind, at = Kind.LIVE if sighting.status or played else Kind.PRICES, sighting.seen_at
    status = Status.FINISHED if played else sighting.status or Status.SCHEDULED
    return Claim(sighting.source, int(kind), sighting.kickoff, sighting.timed, str(status), at)


def is_old_news(sighting: Sighting, match: Fixture) -> bool:
    """Whether it calls the match off for a date that the match has since left."""
    return sighting.status in CALLED_OFF and sighting.kickoff < match.kickoff - OVERNIGHT


def claims_on(sql: Connection, match_id: int) -> list[Claim]:
    query = "SELECT source, kind, kickoff, timed, status, at FROM claims WHERE match_id = ?"
    return list(map(Claim._make, sql.execute(query, (match_id,))))


def load_fixture(sql: Connection, match_id: int) -> Fixture:
    query = f"SELECT {FIXTURE_COLUMNS} FROM matches WHERE id = ?"
    return Fixture(*sql.execute(query, (match_id,)).fetchone())


def was_traded(sql: Connection, match_id: int) -> bool:
    """Whether the ledger speaks of this match, which must then keep its id and its sides."""
    query = " UNION ALL ".join(
        f"SELECT 1 FROM {table} WHERE match_id = ?1" for table in ("bets", "forecasts", "passes")
    )
    return sql.execute(query, (match_id,)).fetchone() is not None
