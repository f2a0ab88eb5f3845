"""Assumed times follow the best kick-off known, so the order of files does not matter."""

from storage.batches import Batch
from storage.identity.fixtures import Fixture
from strategies.vocabulary.observations import Stage
from strategies.vocabulary.times import (
    CLOSING_LEAD,
    FIXTURE_LEAD,
    LINEUP_LEAD,
    preclosing_time,
    result_time,
)

# A row that was stored after it was seen cannot come to be seen after it was stored.
_NEW_TIME = """(SELECT CASE WHEN seen_at <= stored_at THEN min(:at, stored_at) ELSE :at END
                FROM batches WHERE batches.id = batch)"""


def price_time(stage: int, kickoff: int) -> int:
    return kickoff - CLOSING_LEAD if stage == Stage.CLOSING else preclosing_time(kickoff)


def retime(batch: Batch, match: Fixture, *, prices: bool, schedule: bool) -> None:
    """Prices quoted for a date that the match has long left are better left at that date."""
    after = result_time(match.kickoff, match.timed)
    times = [
        ("results", "assumed", after),
        ("box_scores", "assumed", after),
        ("lineups", "assumed", match.kickoff - LINEUP_LEAD),
    ]
    if prices:
        stages = (Stage.PRECLOSING, Stage.CLOSING)
        times += [
            ("quotes", f"stage = {each:d}", price_time(each, match.kickoff)) for each in stages
        ]
    if schedule:
        times.append(("schedules", "assumed", match.kickoff - FIXTURE_LEAD))
        query = "UPDATE schedules SET kickoff = ?, timed = ? WHERE match_id = ? AND assumed"
        batch.sql.execute(query, (match.kickoff, match.timed, match.id))
    for table, which, at in times:
        rows = f"WHERE match_id = :match AND {which}"
        values = {"match": match.id, "at": at}
        (earliest,) = batch.sql.execute(
            f"SELECT min(seen_at) FROM {table} {rows}", values
        ).fetchone()
        if earliest is not None:
            batch.sql.execute(f"UPDATE OR REPLACE {table} SET seen_at = {_NEW_TIME} {rows}", values)
            batch.touch(match.id, min(earliest, at))
