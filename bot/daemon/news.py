"""The log's account of what happened, read back from the database."""

from bot.daemon.log import log
from storage.database import Database
from strategies.vocabulary.alerts import Kind

# The heading for each kind of alert, and how many of its lines are short enough for a log.
_TOLD = {
    Kind.BET: ("Bet: ", 3),
    Kind.SURPRISE: ("", 1),
    Kind.SETTLEMENT: ("Settled: ", None),
    Kind.FEED: ("", None),
    Kind.LIMIT: ("", None),
}


class News:
    def __init__(self, db: Database) -> None:
        self._lineup, self._alert = db.execute(
            """SELECT (SELECT coalesce(max(id), 0) FROM lineups),
                      (SELECT coalesce(max(id), 0) FROM alerts)"""
        ).fetchone()

    def tell(self, db: Database) -> None:
        self._tell_lineups(db)
        for id, kind, title, body in db.execute(
            "SELECT id, kind, title, body FROM alerts WHERE id > ? ORDER BY id", (self._alert,)
        ).fetchall():
            self._alert = id
            if kind in _TOLD:
                heading, lines = _TOLD[kind]
                log.info("%s%s. %s", heading, title, "\n".join(body.splitlines()[:lines]))

    def _tell_lineups(self, db: Database) -> None:
        for id, ahead, home, away, source, again in db.execute(
            """SELECT l.id, live AND l.seen_at < kickoff, home.name, away.name, source,
                      EXISTS (SELECT 1 FROM lineups
                              WHERE match_id = l.match_id AND source = l.source AND id < l.id)
               FROM lineups AS l
               JOIN batches ON batches.id = l.batch
               JOIN matches ON matches.id = l.match_id
               JOIN teams AS home ON home.id = home_id
               JOIN teams AS away ON away.id = away_id
               WHERE l.id > ? ORDER BY l.id""",
            (self._lineup,),
        ).fetchall():
            self._lineup = id
            if ahead:
                what = "Lineups changed" if again else "Lineups out"
                log.info("%s: %s v %s (%s)", what, home, away, source)
