"""Feeds that fail: how long to leave them alone."""

import math
from typing import NamedTuple

from bot.feeds.base import FeedFault, Trouble
from storage.database import Database
from strategies.vocabulary.times import DAY, HOUR, MINUTE

# The rest may be one league's or one job's, and must not stop the feed's other work.
_WHOLE_FEED = {Trouble.OFFLINE, Trouble.RATE_LIMIT, Trouble.QUOTA, Trouble.BLOCKED, Trouble.KEY}
# A refusal is no accident: it is announced at once and seldom retried.
_REFUSALS = {Trouble.QUOTA, Trouble.BLOCKED, Trouble.KEY, Trouble.PLAN, Trouble.REQUEST}
_FAILURES_TO_BE_DOWN = 3
_LONGEST_WAIT = 32 * DAY
_FORGOTTEN_AFTER = 10 * MINUTE


class Fault(NamedTuple):
    feed: str
    job: str
    league: str
    kind: str
    message: str
    since: int
    failures: int
    failed_at: int
    retry_at: int

    @property
    def is_outage(self) -> bool:
        return self.kind in _REFUSALS or self.failures >= _FAILURES_TO_BE_DOWN


def standing_faults(db: Database, now: int) -> list[Fault]:
    """Oldest first. A wait that began before the clock was put back is over."""
    faults = map(Fault._make, db.conn.execute("SELECT * FROM faults ORDER BY since, feed"))
    return [f if f.failed_at <= now + MINUTE else f._replace(retry_at=now) for f in faults]


def note_fault(db: Database, feed: str, job: str, league: str, fault: FeedFault, now: int) -> None:
    whole = fault.kind in _WHOLE_FEED or fault.retry_after is not None
    subject = (feed, "", "") if whole else (feed, job, league)
    before = [f for f in standing_faults(db, now) if f[:3] in ((feed, "", ""), (feed, job, league))]
    since = min((f.since for f in before), default=now)
    failures = max((f.failures for f in before), default=0) + 1
    message = str(fault) if whole else f"{league} {job}: {fault}"
    retry_at = max((now + _wait(fault, failures), *(f.retry_at for f in before)))
    _clear(db, feed, job, league, now)
    db.conn.execute(
        "INSERT OR REPLACE INTO faults VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (*subject, fault.kind, message, since, failures, now, retry_at),
    )


def _wait(fault: FeedFault, failures: int) -> int:
    if fault.kind is Trouble.OFFLINE:
        first, longest = 2, MINUTE
    else:
        first, longest = (MINUTE, HOUR) if fault.kind in _REFUSALS else (10, 5 * MINUTE)
    asked = math.ceil(min(fault.retry_after or 0, _LONGEST_WAIT))
    return max(asked, min(first << min(failures - 1, 16), longest))


def note_answer(db: Database, feed: str, job: str, league: str, now: int) -> None:
    _clear(db, feed, job, league, now)
    # Nothing asks again after a fault in the lineups of a match that has since kicked off.
    db.conn.execute(
        "DELETE FROM faults WHERE retry_at < ? AND (feed = ? OR kind = ?)",
        (now - _FORGOTTEN_AFTER, feed, Trouble.OFFLINE),
    )
    db.conn.execute(
        """INSERT INTO answers (feed, answered_at) VALUES (?, ?)
           ON CONFLICT DO UPDATE SET answered_at = excluded.answered_at""",
        (feed, now),
    )


def _clear(db: Database, feed: str, job: str, league: str, now: int) -> None:
    # Another job's answer, already on its way, must not cut short a wait that the source asked for.
    db.conn.execute(
        """DELETE FROM faults WHERE feed = ? AND (job, league) IN (VALUES ('', ''), (?, ?))
           AND ? NOT BETWEEN failed_at AND retry_at - 1""",
        (feed, job, league, now),
    )


def note_left_out(db: Database, feed: str, item: str, now: int) -> None:
    db.conn.execute(
        "UPDATE answers SET left_out = ?, left_out_at = ? WHERE feed = ?", (item, now, feed)
    )


def start_afresh(db: Database, feeds: list[str]) -> None:
    """A restart often follows a change of key or config, so what that may cure is tried at once."""
    db.table("faults").delete_where(f"feed NOT IN ({', '.join('?' * len(feeds))})", feeds)
    db.execute(
        "UPDATE faults SET retry_at = failed_at WHERE kind IN (?, ?, ?, ?)",
        (Trouble.OFFLINE, Trouble.KEY, Trouble.PLAN, Trouble.REQUEST),
    )
