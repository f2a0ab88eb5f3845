"""Sightings from files that wait on a name. They are recorded as soon as it is settled."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from sqlite3 import Connection
from typing import TYPE_CHECKING

from strategies.vocabulary.leagues import league_of
from strategies.vocabulary.observations import Sighting
from strategies.vocabulary.times import FOREVER

if TYPE_CHECKING:
    from pydantic import TypeAdapter


def hold(sql: Connection, sightings: Sequence[Sighting]) -> None:
    for sighting in sightings:
        text = _codec().dump_json(sighting, warnings=False)
        about = (hashlib.sha256(text).hexdigest(), league_of(sighting.league).country)
        query = "INSERT OR IGNORE INTO held_sightings VALUES (?, ?, ?, ?)"
        sql.execute(query, (*about, sighting.kickoff, text.decode()))


def release(
    sql: Connection, countries: set[str], start: int = -FOREVER, end: int = FOREVER
) -> list[Sighting]:
    """Take out what waits in these countries, with a kick-off in this span."""
    rows = """FROM held_sightings WHERE country IN (SELECT value FROM json_each(?))
              AND kickoff BETWEEN ? AND ?"""
    values = (json.dumps(sorted(countries)), start, end)
    texts = sql.execute(f"SELECT sighting {rows} ORDER BY rowid", values).fetchall()
    sql.execute(f"DELETE {rows}", values)
    return [_codec().validate_json(text) for (text,) in texts]


@cache
def _codec() -> "TypeAdapter[Sighting]":
    from pydantic import TypeAdapter  # slow to import, and seldom needed

    return TypeAdapter(Sighting)
