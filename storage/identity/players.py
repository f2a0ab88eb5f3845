"""Players, who have ids within one source."""

from sqlite3 import Connection

from strategies.vocabulary.observations import Named


class Players:
    """Finds or adds the players of one batch."""

    def __init__(self, sql: Connection) -> None:
        self._sql = sql
        self._ids: dict[tuple[str, Named], int] = {}

    def id(self, source: str, player: Named) -> int:
        if (source, player) not in self._ids:
            self._ids[source, player] = self._find(source, player.name, player.key or player.name)
        return self._ids[source, player]

    def _find(self, source: str, name: str, key: str) -> int:
        query = "SELECT id FROM players WHERE source = ? AND key = ?"
        if row := self._sql.execute(query, (source, key)).fetchone():
            return int(row[0])
        # One file of a source may give numbers where another has only the names.
        query = "SELECT id, key FROM players WHERE source = ? AND name = ?"
        namesakes = self._sql.execute(query, (source, name)).fetchall()
        for id, known_key in namesakes if len(namesakes) == 1 else ():
            if known_key == name and key.isdigit():
                self._sql.execute("UPDATE players SET key = ? WHERE id = ?", (key, id))
                return int(id)
            if key == name and known_key.isdigit():
                return int(id)
        query = "INSERT INTO players (source, key, name) VALUES (?, ?, ?)"
        return self._sql.execute(query, (source, key, name)).lastrowid or 0
