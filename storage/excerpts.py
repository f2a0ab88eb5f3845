"""Copying some matches' history, exactly as it was seen, into another database."""

import json
from collections.abc import Sequence
from pathlib import Path

from storage.database import Database

# The tables that hand out ids, and the name that each id goes by elsewhere.
_IDS = {
    "batches": "batch",
    "matches": "match_id",
    "lineups": "lineup_id",
    "box_scores": "box_score_id",
}
_WANTED = "IN (SELECT value FROM json_each(:ids))"
_OF_MATCH = f"match_id {_WANTED}"
_OF_SOURCE = f"{_OF_MATCH} AND source = :source"
_BATCHED = ("schedules", "results", "quotes", "lineups", "box_scores")
_BATCHES = " UNION ".join(f"SELECT batch FROM whole.{t} WHERE {_OF_MATCH}" for t in _BATCHED)
_ROWS = {
    "batches": f"id IN ({_BATCHES})",
    "matches": f"id {_WANTED}",
    "changes": f"{_OF_MATCH} AND batch IN (SELECT id - :batch FROM main.batches WHERE id > :batch)",
    "schedules": _OF_MATCH,
    "results": _OF_MATCH,
    "quotes": _OF_MATCH,
    "lineups": _OF_SOURCE,
    "picks": f"lineup_id IN (SELECT id FROM whole.lineups WHERE {_OF_SOURCE})",
    "box_scores": _OF_SOURCE,
    "performances": f"box_score_id IN (SELECT id FROM whole.box_scores WHERE {_OF_SOURCE})",
}


class Excerpt:
    """Teams and players keep their ids. One source's lineups come too, under the name `alias`.

    A player's key becomes the id, which any feed can carry.
    """

    def __init__(self, db: Database, whole: Path, source: str | None, alias: str) -> None:
        self._db, self._names = db, {"source": source, "alias": alias}
        db.conn.execute("ATTACH ? AS whole", (str(whole),))
        self._copies = [self._statement(table) for table in _ROWS]
        self._write(
            "INSERT INTO main.teams SELECT * FROM whole.teams",
            """INSERT INTO main.players (id, source, key, name)
               SELECT id, :alias, id, name FROM whole.players WHERE source = :source""",
        )

    def name_teams(self, source: str, *, keyed: bool) -> None:
        """Have a source know every team by its stored name, and perhaps by its id."""
        self._write(
            """INSERT INTO main.team_names (country, source, name, key, team_id)
               SELECT country, :feed, name, iif(:keyed, id, ''), id FROM main.teams""",
            feed=source,
            keyed=keyed,
        )

    def copy(self, match_ids: Sequence[int], now: int) -> None:
        """Their other ids are moved past all that are in use, which keeps them in order."""
        in_use = {
            name: self._db.execute(f"SELECT coalesce(max(id), 0) FROM main.{table}").fetchone()[0]
            for table, name in _IDS.items()
        }
        self._write(*self._copies, ids=json.dumps(list(match_ids)), now=now, **in_use)

    def _write(self, *statements: str, **values: object) -> None:
        # A deferred transaction takes no write lock on the database that is only read.
        with self._db.atomic():
            for statement in statements:
                self._db.conn.execute(statement, self._names | values)

    def _statement(self, table: str) -> str:
        changed = {name: f"{name} + :{name}" for name in _IDS.values()}
        changed |= {"id": f"id + :{_IDS.get(table)}", "stored_at": ":now", "live": "0"}
        if _ROWS[table] == _OF_SOURCE:
            changed["source"] = ":alias"
        columns = (
            changed.get(column.name, column.name) for column in self._db.table(table).columns
        )
        return f"""INSERT INTO main.{table}
                   SELECT {", ".join(columns)} FROM whole.{table} WHERE {_ROWS[table]}"""
