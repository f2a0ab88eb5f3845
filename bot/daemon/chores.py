"""The jobs that come round by the clock. None of them can hold up a poll or a bet."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from bot.alerts.courier import Courier
from bot.alerts.digests import raise_digests
from bot.config.settings import Config
from bot.daemon import heartbeat
from bot.daemon.desk import Desk
from bot.daemon.log import log
from bot.daemon.news import News
from bot.daemon.planner import Planner
from bot.daemon.pulse import note_beat
from bot.daemon.troubles import Troubles
from bot.feeds.base import Clock, Feed
from bot.feeds.sync import Sync
from bot.importers.inbox import import_inbox
from storage.database import Database
from storage.thinning import thin_next
from strategies.vocabulary.times import DAY, HOUR, MINUTE


class Chore(NamedTuple):
    name: str
    every: int
    work: Callable[[Database, int], bool | None]  # True if there is more to do at once
    follows_polls: bool = False


class Household(NamedTuple):
    """What the chores work with."""

    db_path: Path
    config: Config
    clock: Clock
    feeds: Mapping[str, Feed]
    planner: Planner
    desk: Desk
    troubles: Troubles

    @property
    def may_import(self) -> bool:
        """New history makes the models learn again, which a lineup cannot wait for."""
        return not self.planner.watching or bool(self.desk.warming_up)


def chores(home: Household, db: Database, heartbeat_url: str | None) -> list[Chore]:
    news = News(db)
    kept_for = home.config.polling.thin_after_days * DAY
    found = [
        Chore("models", MINUTE, lambda db, now: home.desk.keep_up()),
        Chore("news", MINUTE, lambda db, now: news.tell(db), follows_polls=True),
        _alerts(home),
        _inbox(home),
        Chore("retention", 6 * HOUR, lambda db, now: thin_next(db, now - kept_for)),
        _pulse(home),
    ]
    if home.config.polling.sync:
        found.append(_sync(home))
    if heartbeat_url:
        found.append(_heartbeat(home, heartbeat_url))
    return found


def _alerts(home: Household) -> Chore:
    courier = Courier(home.db_path, home.config)

    def work(db: Database, now: int) -> None:
        courier.deliver(now)
        raise_digests(db, home.config, now)

    return Chore("alerts", 15, work, follows_polls=True)


def _inbox(home: Household) -> Chore:
    folder = home.config.polling.inbox or home.db_path.parent / "inbox"

    def work(db: Database, now: int) -> None:
        if not home.may_import:
            return
        folder.mkdir(parents=True, exist_ok=True)
        summary = import_inbox(db, folder, now)
        if summary.files:
            log.info(
                "Inbox: imported %d files, with %d rows left out.",
                *(summary.files, len(summary.left_out)),
            )
        for fault in summary.failed:
            log.warning("Inbox: %s was not imported. %s", fault.file, fault.reason)

    return Chore("inbox", 30, work)


def _pulse(home: Household) -> Chore:
    def work(db: Database, now: int) -> None:
        troubles = home.troubles.standing()
        troubles.pop("pulse", None)  # if this is written, it is over
        note_beat(db, troubles.values(), home.desk.warming_up, now)

    return Chore("pulse", 30, work)


def _sync(home: Household) -> Chore:
    sync = Sync(home.config, home.feeds, home.clock, home.planner.reserved)

    def work(db: Database, now: int) -> bool:
        return home.may_import and sync.step(db)

    return Chore("sync", 5 * MINUTE, work)


def _heartbeat(home: Household, url: str) -> Chore:
    def work(db: Database, now: int) -> None:
        # A daemon that cannot write cannot raise an alert either, so its silence has to speak.
        if not home.troubles.standing().keys() - {"heartbeat"}:
            heartbeat.beat(url)

    return Chore("heartbeat", 5 * MINUTE, work)
