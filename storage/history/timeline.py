"""When things became known: what drives a backtest, and what makes a model out of date."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from storage.database import Database
from storage.history.horizon import Horizon, visible
from strategies.vocabulary.times import DAY, DAY_STARTS


class Moment(NamedTuple):
    now: int
    horizon: Horizon
    matches: list[int]
    decides: bool = True  # not on news that another process stored, such as an import


def as_seen(db: Database, ids: Sequence[int]) -> Iterator[Moment]:
    """Each time that something about these matches could first have been seen."""
    wanted = "match_id IN (SELECT value FROM json_each(:ids))"
    tables = ("quotes", "lineups", "results", "schedules")
    selects = (f"SELECT DISTINCT seen_at, match_id FROM {t} WHERE {wanted}" for t in tables)
    rows = db.conn.execute(
        f"{' UNION '.join(selects)} ORDER BY 1, 2", {"ids": json.dumps(list(ids))}
    ).fetchall()
    for now, group in groupby(rows, itemgetter(0)):
        yield Moment(now, Horizon(now), [match for _, match in group])


def as_stored(db: Database, after_batch: int, ids: Sequence[int] | None = None) -> Iterator[Moment]:
    """Each later batch that touched these matches, or any."""
    rows = db.conn.execute(
        """SELECT batch, stored_at, live, match_id FROM changes JOIN batches ON id = batch
           WHERE batch > :after
             AND (:ids IS NULL OR +match_id IN (SELECT value FROM json_each(:ids)))
           ORDER BY batch""",
        {"after": after_batch, "ids": None if ids is None else json.dumps(list(ids))},
    ).fetchall()
    for (batch, now, live), group in groupby(rows, itemgetter(0, 1, 2)):
        yield Moment(now, Horizon(now, batch), [row[3] for row in group], bool(live))


def last_batch(db: Database) -> int:
    return int(db.conn.execute("SELECT coalesce(max(id), 0) FROM batches").fetchone()[0])


def last_stored(db: Database) -> int:
    return int(db.conn.execute("SELECT max(stored_at) FROM batches").fetchone()[0])


def watched_throughout(db: Database, ids: Sequence[int]) -> bool:
    """Whether the daemon was already recording before every one of these matches, and saw some."""
    (watched,) = db.conn.execute(
        """SELECT (SELECT min(stored_at) FROM batches WHERE live) < (
                   SELECT min(kickoff) FROM matches WHERE id IN (SELECT value FROM json_each(:ids)))
              AND EXISTS (
                   SELECT 1 FROM quotes JOIN batches ON batches.id = batch
                   WHERE match_id IN (SELECT value FROM json_each(:ids)) AND live)""",
        {"ids": json.dumps(list(ids))},
    ).fetchone()
    return bool(watched)


def next_revision(db: Database, since: int, horizon: Horizon) -> int | None:
    """The first news, from `since` on, about a match whose result came on an earlier day."""
    day = f"({{}} - {DAY_STARTS} + {DAY * 100_000}) / {DAY}"
    first_result = f"""(SELECT min(seen_at) FROM results
                        WHERE match_id = news.match_id AND {visible("results")})"""
    times = (
        db.conn.execute(
            f"""SELECT seen_at FROM {table} AS news
                WHERE seen_at BETWEEN :since AND :seen_by AND batch <= :batch AND NOT assumed
                  AND {day.format("seen_at")} > {day.format(first_result)}
                ORDER BY seen_at LIMIT 1""",
            horizon.over((), since=since),
        ).fetchone()
        for table in ("results", "lineups", "box_scores")
    )
    return min((int(found[0]) for found in times if found), default=None)


def stored_late(db: Database, after_batch: int, horizon: Horizon) -> bool:
    """Whether later batches hold anything from before the horizon about a match finished by it."""
    found = db.conn.execute(
        f"""SELECT 1 FROM changes WHERE batch > :after AND batch <= :batch AND seen_at <= :seen_by
            AND EXISTS (SELECT 1 FROM results
                        WHERE match_id = changes.match_id AND {visible("results")})""",
        horizon.over((), after=after_batch),
    )
    return found.fetchone() is not None
