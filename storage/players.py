"""Look-ups for `players` and `price`."""

import json
from collections.abc import Sequence

from storage.database import Database


def last_lineup(
    db: Database, before: int, leagues: Sequence[str] = (), source: str | None = None
) -> int | None:
    """The kick-off of the latest finished match with a lineup, of these leagues or of any."""
    found: int | None = db.conn.execute(
        """SELECT max(kickoff) FROM lineups CROSS JOIN matches ON matches.id = match_id
           WHERE kickoff < :before AND status = 'finished' AND source = coalesce(:source, source)
             AND (:leagues = '[]' OR league IN (SELECT value FROM json_each(:leagues)))""",
        {"before": before, "leagues": json.dumps(list(leagues)), "source": source},
    ).fetchone()[0]
    return found


def rated_sources(db: Database) -> list[str]:
    """The sources that have given ratings, or a box score for the house rating."""
    rows = db.conn.execute("SELECT source FROM box_scores GROUP BY source ORDER BY count(*) DESC")
    return [source for (source,) in rows]


def source_players(db: Database, source: str) -> dict[int, str]:
    return dict(db.conn.execute("SELECT id, name FROM players WHERE source = ?", (source,)))


def last_match(db: Database, team: int, before: int) -> tuple[str, int] | None:
    """The league and kick-off of the team's latest finished match."""
    found: tuple[str, int] | None = db.conn.execute(
        """SELECT league, kickoff FROM matches
           WHERE ? IN (home_id, away_id) AND kickoff < ? AND status = 'finished'
           ORDER BY kickoff DESC LIMIT 1""",
        (team, before),
    ).fetchone()
    return found


def next_meeting(
    db: Database, home: int, away: int, start: int, end: int
) -> tuple[int, int] | None:
    """The id and kick-off of their first match in this period."""
    found: tuple[int, int] | None = db.conn.execute(
        """SELECT id, kickoff FROM matches
           WHERE home_id = ? AND away_id = ? AND kickoff >= ? AND kickoff < ?
             AND status NOT IN ('postponed', 'cancelled')
           ORDER BY kickoff LIMIT 1""",
        (home, away, start, end),
    ).fetchone()
    return found
