"""The daemon's word on itself, left where other processes can read it."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from storage.database import Database


class Pulse(NamedTuple):
    started_at: int
    beat_at: int
    stopped: bool
    feeds: list[str]
    troubles: list[str]
    warming_up: dict[str, str]


def note_start(db: Database, feeds: Iterable[str], now: int) -> None:
    db.execute(
        "INSERT OR REPLACE INTO pulse VALUES (1, ?, ?, 0, ?, '[]', '{}')",
        (now, now, json.dumps(list(feeds))),
    )


def note_beat(
    db: Database, troubles: Iterable[str], warming_up: Mapping[str, str], now: int
) -> None:
    db.execute(
        "UPDATE pulse SET beat_at = ?, troubles = ?, warming_up = ?",
        (now, json.dumps(sorted(set(troubles))), json.dumps(warming_up)),
    )


def note_stop(db: Database, now: int) -> None:
    db.execute("UPDATE pulse SET beat_at = ?, stopped = 1, troubles = '[]'", (now,))


def last_pulse(db: Database) -> Pulse | None:
    row = db.execute(f"SELECT {', '.join(Pulse._fields)} FROM pulse").fetchone()
    return Pulse._make((*row[:3], *map(json.loads, row[3:]))) if row else None
