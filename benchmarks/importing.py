"""Time `import` on each kind of file, and a live batch: python -m benchmarks.importing DATA

DATA holds football-data/, lineups/, events/whoscored/ and odds-snapshots/. Each import is a whole
process, so its start is counted. Memory is the peak of the largest so far.
"""

import json
import statistics
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import teamsheet
from storage.database import Database, connect
from storage.recording import record
from strategies.vocabulary.observations import Market, Named, Quote, Sighting, Status
from strategies.vocabulary.times import DAY, HOUR

STEPS = {
    "season files (at most 45 s and 1 GB)": "football-data/mmz4281",
    "the same again": "football-data/mmz4281",
    "lineup tables": "lineups",
    "match centres": "events/whoscored",
    "odds snapshots": "odds-snapshots",
    "one season file": "football-data/mmz4281/2425/E0.csv",
}


def time_import(label: str, database: Path, path: Path) -> None:
    used = teamsheet(database, "import", path, "--json")
    summary = json.loads(used.output)
    print(
        f"{label}: {used.seconds:.1f} s, {used.cpu_seconds:.1f} s of CPU, {used.megabytes:.0f} MB"
    )
    print(f"  {summary['files']:,} files; matches {summary['tallies']['matches']}")


def check_snapshots(db: Database) -> None:
    matches, pairings, prices, late = db.execute(
        """SELECT count(DISTINCT id), count(DISTINCT home_id || ' ' || away_id), count(*),
                  sum(max(seen_at, priced_at) >= kickoff)
           FROM matches JOIN quotes ON match_id = id WHERE league = 'INT'"""
    ).fetchone()
    print(
        f"snapshots: {matches} matches of {pairings} pairings; {late} of {prices:,} prices in play"
    )


def time_polls(db: Database) -> None:
    """Ten matches from a source that is new to the database, then polls of twenty books."""
    query = """SELECT home.name, away.name, kickoff FROM matches
               JOIN teams AS home ON home.id = home_id JOIN teams AS away ON away.id = away_id
               WHERE league = 'E0' ORDER BY kickoff DESC LIMIT 10"""
    last_round = db.execute(query).fetchall()
    kickoff, times = last_round[0][2] + 30 * DAY, []
    for now in range(kickoff - HOUR, kickoff, 60):
        quotes = tuple(
            Quote(f"book {book}", Market.MATCH_ODDS, 0, (2, 3.5, 4), priced_at=now)
            for book in range(20)
        )
        sightings = [
            Sighting(
                "feed",
                "E0",
                kickoff,
                Named(f"{away} FC"),
                Named(f"{home} FC"),
                now,
                status=Status.SCHEDULED,
                quotes=quotes,
            )
            for home, away, _ in last_round
        ]
        started = time.process_time()
        record(db, sightings, now, "poll", live=True)
        times.append(1000 * (time.process_time() - started))
    usual = statistics.median(times[1:])
    print(f"a poll of 200 prices: {usual:.1f} ms of CPU; {times[0]:.0f} ms with 20 strange names")


def main() -> None:
    with TemporaryDirectory() as folder:
        database = Path(folder) / "bench.db"
        for label, path in STEPS.items():
            time_import(label, database, Path(sys.argv[1]) / path)
        with closing(connect(database)) as db:
            check_snapshots(db)
            time_polls(db)
        print(f"database: {database.stat().st_size / 2**20:.0f} MB")


if __name__ == "__main__":
    main()
