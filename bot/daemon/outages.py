"""Telling the owner once that a feed is down, and once that it is back."""

from bot.daemon.faults import Fault, standing_faults
from bot.feeds.base import Trouble
from storage.database import Database
from storage.outbox import raise_alert
from strategies.vocabulary.alerts import Kind
from strategies.vocabulary.times import MINUTE, iso

# Feeds that cannot be reached share one outage, so that no network is one alert.
NETWORK = "network"
# A feed that answers some requests and refuses others would otherwise be back and down by turns.
BACK_AFTER = 10 * MINUTE


class Outages:
    def __init__(self) -> None:
        self._sound_since: dict[str, int] = {}

    def announce(self, db: Database, now: int) -> None:
        faults = standing_faults(db, now)
        told = dict(db.conn.execute("SELECT subject, since FROM outages"))
        for fault in faults:
            self._sound_since.pop(_subject(fault), None)
            if fault.is_outage and _subject(fault) not in told:
                told[_subject(fault)] = fault.since
                _begin(db, fault, faults, now)
        for subject in told.keys() - {name for f in faults for name in (_subject(f), f.feed)}:
            sound_for = abs(now - self._sound_since.setdefault(subject, now))
            if subject == NETWORK or sound_for >= BACK_AFTER:
                _end(db, subject, told[subject], now)


def standing_outages(db: Database, now: int) -> list[str]:
    failing = set(map(_subject, standing_faults(db, now)))
    rows = db.conn.execute("SELECT subject, message FROM outages ORDER BY since")
    return [message for subject, message in rows if subject in failing]


def _subject(fault: Fault) -> str:
    return NETWORK if fault.kind == Trouble.OFFLINE else fault.feed


def _begin(db: Database, fault: Fault, faults: list[Fault], now: int) -> None:
    subject, title, body = _subject(fault), f"{fault.feed} is down", fault.message
    if subject == NETWORK:
        feeds = ", ".join(sorted(each.feed for each in faults if _subject(each) == NETWORK))
        others = db.conn.execute("SELECT 1 FROM answers WHERE answered_at > ?", (fault.since,))
        title = "A feed is out of reach" if others.fetchone() else "No network"
        body = f"Cannot connect to {feeds}. Trying again every minute."
    body = body[:1].upper() + body[1:]
    db.conn.execute(
        "INSERT INTO outages VALUES (?, ?, ?)", (subject, fault.since, f"{title}. {body}")
    )
    raise_alert(db, f"down:{subject}:{fault.since}", Kind.FEED, title, body, now)


def _end(db: Database, subject: str, since: int, now: int) -> None:
    db.conn.execute("DELETE FROM outages WHERE subject = ?", (subject,))
    title = "The network is back" if subject == NETWORK else f"{subject} is back"
    raise_alert(
        db, f"back:{subject}:{since}", Kind.FEED, title, f"It was down from {iso(since)}.", now
    )
