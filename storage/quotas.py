"""What is left of each metered source's allowance."""

from typing import NamedTuple

from storage.database import Database, writing


class Quota(NamedTuple):
    remaining: int
    allowance: int
    resets_at: int


def save_quota(db: Database, feed: str, quota: Quota) -> None:
    with writing(db):
        db.conn.execute("INSERT OR REPLACE INTO quotas VALUES (?, ?, ?, ?)", (feed, *quota))


def saved_quotas(db: Database) -> dict[str, Quota]:
    """As last reported. One whose `resets_at` has passed is full again."""
    rows = db.execute("SELECT feed, remaining, allowance, resets_at FROM quotas")
    return {feed: Quota(*figures) for feed, *figures in rows}
