"""How far `sync` has come, so that it can go on from there."""

from collections.abc import Iterable
from typing import NamedTuple

from storage.database import Database, writing


class Backfill(NamedTuple):
    feed: str
    league: str
    done: int
    total: int
    note: str = ""  # what the plan cannot fetch, or the fault that stopped it


def backfills(db: Database) -> list[Backfill]:
    rows = db.execute("SELECT feed, league, done, total, note FROM backfills ORDER BY 1, 2")
    return [Backfill(*row) for row in rows]


def save_backfill(db: Database, backfill: Backfill) -> None:
    with writing(db):
        db.conn.execute("INSERT OR REPLACE INTO backfills VALUES (?, ?, ?, ?, ?)", backfill)


def synced(db: Database, feed: str) -> dict[str, int]:
    """When each item was last fetched."""
    return dict(db.execute("SELECT item, synced_at FROM synced WHERE feed = ?", [feed]))


def mark_synced(db: Database, feed: str, items: Iterable[str], now: int) -> None:
    with writing(db):
        rows = ((feed, item, now) for item in items)
        db.conn.executemany("INSERT OR REPLACE INTO synced VALUES (?, ?, ?)", rows)
