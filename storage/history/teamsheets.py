"""Lineups and box scores, as arrays in step with a list of matches."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from storage.database import Database
from storage.history.horizon import WANTED, Horizon, visible
from strategies.vocabulary.tables import NOBODY, SQUAD, STARTERS, Flags, Floats, Ints, Table, Texts

_PICKS = np.dtype([("cell", np.int64), ("player", np.int32), ("position", object)])
_BOX_SCORE = f"""(SELECT max(id) FROM box_scores AS b
                  WHERE b.match_id = wanted.value AND b.source = :source AND {visible("b")})"""


@dataclass(frozen=True, eq=False)
class Teamsheets(Table):
    seen_at: Ints  # 0 where there is no lineup
    borrowed: Flags  # from another source, whose player ids they still carry
    players: Ints
    positions: Texts
    formation: Texts
    bench_complete: Flags

    def lineup_columns(self) -> dict[str, Any]:
        """These, as columns of `Fixtures`."""
        names = ("players", "positions", "formation", "bench_complete")
        return {name: getattr(self, name) for name in names} | {"announced": self.seen_at != 0}


def teamsheets(
    db: Database, ids: Sequence[int], source: str, horizon: Horizon, *, since: Ints | None = None
) -> Teamsheets:
    """The source's last lineups, or with `since` the best of any source's seen from those times."""
    size = len(ids)
    sheets = Teamsheets(
        np.zeros(size, int),
        np.zeros(size, bool),
        np.full((size, 2, SQUAD), NOBODY, np.int32),
        np.full((size, 2, STARTERS), "", object),
        np.full((size, 2), "", object),
        np.zeros(size, bool),
    )
    lineup_ids = [0] * size
    for row, id, seen_at, borrowed, home, away, complete in db.conn.execute(
        f"""SELECT wanted.key, l.id, l.seen_at, l.source != :source AS borrowed,
                   l.home_formation, l.away_formation, l.bench_complete
            FROM {WANTED} CROSS JOIN lineups AS l ON l.match_id = wanted.value
            WHERE {visible("l")} AND (:borrow OR l.source = :source)
            ORDER BY borrowed DESC, l.id""",
        horizon.over(ids, source=source, borrow=since is not None),
    ):
        if since is not None and seen_at < since[row]:
            continue
        lineup_ids[row], sheets.seen_at[row], sheets.borrowed[row] = id, seen_at, borrowed
        sheets.formation[row], sheets.bench_complete[row] = (home, away), complete
    rows = db.conn.execute(
        f"""SELECT (wanted.key * 2 + side) * {SQUAD} + place, player_id, position
            FROM {WANTED} CROSS JOIN picks ON lineup_id = wanted.value WHERE place < {SQUAD}""",
        {"ids": json.dumps(lineup_ids)},
    )
    picks = np.fromiter(rows, _PICKS)
    sheets.players.flat[picks["cell"]] = picks["player"]
    side, place = np.divmod(picks["cell"], SQUAD)
    starts = place < STARTERS
    sheets.positions.reshape(-1, STARTERS)[side[starts], place[starts]] = picks["position"][starts]
    return sheets


def rated(db: Database, ids: Sequence[int], source: str, horizon: Horizon) -> Flags:
    """Whether the source gave ratings of its own for each match."""
    rows = db.conn.execute(
        f"""SELECT EXISTS (SELECT 1 FROM performances
                           WHERE box_score_id = {_BOX_SCORE} AND rating IS NOT NULL)
            FROM {WANTED}""",
        horizon.over(ids, source=source),
    )
    return np.array([found for (found,) in rows], bool)


def box_scores(
    db: Database,
    ids: Sequence[int],
    players: Ints,
    source: str,
    horizon: Horizon,
    statistics: Sequence[str],
) -> dict[str, Floats]:
    """Each of these columns of the last box score, shaped like `players`."""
    rows = db.conn.execute(
        f"""SELECT (wanted.key << 32) + player_id, {", ".join(statistics)}
            FROM {WANTED} CROSS JOIN performances ON box_score_id = {_BOX_SCORE}""",
        horizon.over(ids, source=source),
    )
    lines = np.fromiter(rows, [("key", np.int64), *((name, np.float32) for name in statistics)])
    columns: dict[str, Floats] = {
        name: np.full(players.shape, np.nan, np.float32) for name in statistics
    }
    if len(lines):
        lines = lines[np.argsort(lines["key"], kind="stable")]
        keys = (np.arange(len(ids))[:, None, None] << 32) + players
        index = np.searchsorted(lines["key"], keys).clip(max=len(lines) - 1)
        found = lines["key"][index] == keys
        for name in statistics:
            columns[name][found] = lines[name][index[found]]
    return columns


def linked(db: Database, players: Sequence[int], source: str, horizon: Horizon) -> dict[int, int]:
    """The id in `source` of each of these players who is known to be the same person."""
    rows = db.conn.execute(
        f"""SELECT player_id, linked_id FROM {WANTED}
            CROSS JOIN player_links ON player_id = wanted.value
            WHERE source = :source AND batch <= :batch""",
        horizon.over(players, source=source),
    )
    return dict(rows)


def player_names(db: Database, players: Sequence[int]) -> dict[int, str]:
    rows = db.conn.execute(
        f"SELECT players.id, name FROM {WANTED} CROSS JOIN players ON players.id = wanted.value",
        {"ids": json.dumps(list(players))},
    )
    return dict(rows)


def coverage(db: Database, leagues: Sequence[str], start: int, end: int) -> dict[str, int]:
    """How many of the matches in a period each source has lineups for."""
    rows = db.conn.execute(
        """SELECT source, count(DISTINCT match_id)
           FROM matches CROSS JOIN lineups ON match_id = matches.id
           WHERE league IN (SELECT value FROM json_each(?)) AND kickoff >= ? AND kickoff < ?
           GROUP BY source""",
        (json.dumps(list(leagues)), start, end),
    )
    return dict(rows)


def previous_starters(
    db: Database, league: str, team: int, before: int, source: str, horizon: Horizon
) -> set[int]:
    """Who started the team's last match in this league."""
    rows = db.conn.execute(
        f"""SELECT player_id FROM picks WHERE place < {STARTERS} AND (lineup_id, side) = (
                SELECT l.id, m.away_id = :team
                FROM matches AS m CROSS JOIN lineups AS l ON l.match_id = m.id
                WHERE m.league = :league AND m.kickoff < :before AND :team IN (home_id, away_id)
                  AND l.source = :source AND {visible("l")}
                ORDER BY m.kickoff DESC, l.id DESC LIMIT 1)""",
        horizon.over((), league=league, team=team, before=before, source=source),
    )
    return {player for (player,) in rows}
