"""Players, who have ids within one source."""

from sqlite3 import Connection

from strategies.vocabulary.observations import Named


class Players:
    """Finds or adds the players of one batch."""

    def __init__(self, sql: Connection) -> None:
        self._sql = sql
        self._ids: dict[tuple[str, Named], int] = {}

    def id(self, source: str, player: Named, team: int | None = None) -> int:
        if (source, player) not in self._ids:
            name, key = player.name, player.key or player.name
            self._ids[source, player] = self._find(source, name, key, team)
        return self._ids[source, player]

    def _find(self, source: str, name: str, key: str, team: int | None) -> int:
        query = "SELECT id FROM players WHERE source = ? AND key = ?"
        if row := self._sql.execute(query, (source, key)).fetchone():
            return int(row[0])
        # One file of a source may give numbers where another has only the names.
        query = "SELECT key, id FROM players WHERE source = ? AND name = ?"
        namesakes: dict[str, int] = dict(self._sql.execute(query, (source, name)))
        numbered = [id for known, id in namesakes.items() if known.isdigit()]
        if key.isdigit() and name in namesakes and not numbered:
            self._sql.execute("UPDATE players SET key = ? WHERE id = ?", (key, namesakes[name]))
            return namesakes[name]
        if key == name and len(numbered) > 1:
            numbered = [id for id in numbered if self._was_picked(id, team)]
        if key == name and len(numbered) == 1:
            return numbered[0]
        query = "INSERT INTO players (source, key, name) VALUES (?, ?, ?)"
        return self._sql.execute(query, (source, key, name)).lastrowid or 0

    def _was_picked(self, player: int, team: int | None) -> bool:
        query = """SELECT 1 FROM matches JOIN lineups ON match_id = matches.id
                   JOIN picks ON lineup_id = lineups.id AND side = (away_id = ?2)
                   WHERE player_id = ?1 AND (home_id = ?2 OR away_id = ?2)"""
        return self._sql.execute(query, (player, team)).fetchone() is not None
