"""A small, a usual and a ten-times-usual database, from real files and a made-up ledger."""

import time
from contextlib import closing
from pathlib import Path

from benchmarks.ledgers import fill
from benchmarks.timing import teamsheet
from storage.backups import back_up
from storage.database import Database, connect, writing
from strategies.vocabulary.times import DAY

SEASONS = [f"{year:02}{year + 1:02}" for year in range(15, 25)]
DECADE = 522 * 7 * DAY
BETS = {"small": 1000, "usual": 10_000, "large": 100_000}

_HISTORY = "matches claims schedules results quotes lineups picks box_scores performances"
_IDS = ("id", "match_id", "lineup_id", "box_score_id")
_TIMES = ("kickoff", "seen_at", "at")


def build(data: Path, folder: Path) -> dict[str, Path]:
    """A database that is already in the folder is used as it is."""
    paths = {size: folder / f"{size}.db" for size in BETS}
    if all(path.exists() for path in paths.values()):
        return paths
    seasons, lineups = data / "football-data" / "mmz4281", data / "lineups" / "api-football"
    extras = [data / "international", data / "events" / "statsbomb"]
    premier = [seasons / season / "E0.csv" for season in SEASONS[-2:]]
    teamsheet(paths["small"], "import", *premier, *sorted(lineups.glob("E0*"))[-2:], *extras)
    teamsheet(paths["usual"], "import", *(seasons / season for season in SEASONS), lineups, *extras)
    with closing(connect(paths["usual"])) as usual:
        back_up(usual, paths["large"])
    for size, path in paths.items():
        with closing(connect(path)) as db:
            if size == "large":
                _add_decades(db, 9)
            fill(db, BETS[size], int(time.time()))
    return paths


def _add_decades(db: Database, count: int) -> None:
    """Repeat the club history further and further back in time."""
    step = 10**7
    clubs = f"SELECT id FROM matches WHERE id < {step} AND league NOT IN ('INT', 'FRIENDLY')"
    parents = {
        "matches": f"id IN ({clubs})",
        "picks": f"lineup_id < {step}",
        "performances": f"box_score_id < {step}",
    }
    db.execute("PRAGMA foreign_keys = OFF")
    for copy in range(1, count + 1):
        shifts = dict.fromkeys(_IDS, copy * step) | dict.fromkeys(_TIMES, -copy * DECADE)
        with writing(db):
            for table in _HISTORY.split():
                names = db.table(table).columns_dict
                columns = (f"{name} + {shifts[name]}" if name in shifts else name for name in names)
                rows = parents.get(table, f"match_id IN ({clubs})")
                db.execute(
                    f"INSERT INTO {table} SELECT {', '.join(columns)} FROM {table} WHERE {rows}"
                )
