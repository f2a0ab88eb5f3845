"""Whether all is well, from the database alone, for `status`, the dashboard and monitors."""

import json
from dataclasses import dataclass
from typing import Literal

from bot.config.settings import Config
from storage.database import Database, reading
from strategies.vocabulary.times import MINUTE, iso

SILENT_AFTER = 5 * MINUTE


@dataclass(frozen=True)
class FeedHealth:
    name: str
    state: Literal["ok", "waiting", "down"]  # waiting: not asked yet
    answered_at: int | None = None
    down_since: int | None = None
    retry_at: int | None = None
    fault: str = ""
    quota_left: int | None = None  # None for a feed with no quota
    quota_limit: int | None = None
    quota_resets_at: int | None = None


@dataclass(frozen=True)
class Unresolved:
    source: str
    name: str
    league: str
    command: str  # the one that settles it


@dataclass(frozen=True)
class Health:
    ok: bool  # the daemon is running and `problems` is empty
    running: bool
    problems: tuple[str, ...]  # whole sentences, worst first
    labels: tuple[str, ...]  # 'simulated' or 'replay', where this is no live record
    now: int
    started_at: int | None
    beat_at: int | None
    feeds: tuple[FeedHealth, ...]
    warming_up: dict[str, str]  # what each account still waits for
    unresolved: tuple[Unresolved, ...]
    backfill: tuple[str, ...]  # sentences: what is still to download, and what the plan refuses
    matches: int
    teams: int
    lineups: int  # matches that have one
    bets: int  # without the control twins', as is `open_bets`
    open_bets: int
    alerts_waiting: int
    database_bytes: int


def health(db: Database, config: Config, now: int) -> Health:
    with reading(db):
        pulse = next(db.query("SELECT * FROM pulse"), {})
        running = bool(pulse) and not pulse["stopped"] and now - pulse["beat_at"] < SILENT_AFTER
        feeds = tuple(
            FeedHealth(row["feed"], "ok", row["answered_at"])
            for row in db.query("SELECT * FROM answers")
        )
        problems = () if running else (f"The daemon is not running at {iso(now)}.",)
        return Health(
            ok=not problems,
            running=running,
            problems=problems,
            labels=tuple(label for (label,) in db.execute("SELECT label FROM labels")),
            now=now,
            started_at=pulse.get("started_at"),
            beat_at=pulse.get("beat_at"),
            feeds=feeds,
            warming_up=json.loads(pulse.get("warming_up", "{}")),
            unresolved=(),
            backfill=(),
            **{name: db.execute(sql).fetchone()[0] for name, sql in _COUNTS.items()},
        )


_OWN_BETS = "bets JOIN accounts ON accounts.id = account_id WHERE control_of IS NULL"
_COUNTS = {
    "matches": "SELECT count(*) FROM matches",
    "teams": "SELECT count(*) FROM teams",
    "lineups": "SELECT count(DISTINCT match_id) FROM lineups",
    "bets": f"SELECT count(*) FROM {_OWN_BETS}",
    "open_bets": f"""SELECT count(*) FROM {_OWN_BETS} AND
        (SELECT status FROM entries WHERE bet_id = bets.id ORDER BY id DESC LIMIT 1) IS NULL""",
    "alerts_waiting": "SELECT count(*) FROM deliveries WHERE sent_at IS NULL",
    "database_bytes": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
}
