"""Scores: which one stands when sources disagree, or one corrects itself."""

from typing import Any, NamedTuple

from storage.batches import Batch
from storage.identity.fixtures import AUTHORITIES, Fixture
from strategies.vocabulary.observations import Result, Sighting, Status
from strategies.vocabulary.times import result_time

_NO_PAIR = (None, None)


class _Stored(NamedTuple):
    source: str
    assumed: bool
    origin: str
    result: Result


def record_result(batch: Batch, match: Fixture, sighting: Sighting, result: Result) -> None:
    if match.status == Status.CANCELLED and sighting.seen_at is None:
        return  # files list the awarded score of a match that was abandoned
    said = _Stored(sighting.source, sighting.seen_at is None, batch.origin, result)
    past = [] if match.new else _past(batch, match.id)
    row = _next_row(past, said) if past else said
    if row is None:
        return
    seen_at = sighting.seen_at
    if seen_at is None:
        seen_at = result_time(match.kickoff, match.timed)
    goals, final, shots, on_target, corners, xg, winner = row.result
    batch.sql.execute(
        "REPLACE INTO results VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
        (
            *(match.id, batch.touch(match.id, seen_at), seen_at, said.assumed, row.source),
            *(*(goals or _NO_PAIR), *final, *(shots or _NO_PAIR), *(on_target or _NO_PAIR)),
            *(*(corners or _NO_PAIR), *(xg or _NO_PAIR), winner),
        ),
    )
    if match.status != Status.FINISHED:
        match.status = str(Status.FINISHED)
        batch.sql.execute("UPDATE matches SET status = 'finished' WHERE id = ?", (match.id,))


def _next_row(past: list[_Stored], said: _Stored) -> _Stored | None:
    last = past[-1]
    same_source = said.source == last.source
    if same_source and said.assumed and _is_superseded_file(past, said):
        return None
    if _same_score(said.result, last.result):
        leads = same_source or _rank(said) > _rank(last)
        first, second = (said, last) if leads else (last, said)
        row = first._replace(result=_filled(first.result, second.result))
        takes_over = leads and not same_source and said.assumed
        return row if takes_over or row.result != last.result else None
    if same_source:
        kept = last.result._replace(goals=None, shootout_winner=None)
        return said._replace(result=_filled(said.result, kept))
    if said.assumed or last.source in AUTHORITIES:
        return said if _rank(said) > _rank(last) else None
    # A second feed may bring a correction, but may not bring back a score that was corrected.
    return None if any(_same_score(each.result, said.result) for each in past) else said


def _is_superseded_file(past: list[_Stored], said: _Stored) -> bool:
    """Importing an old file again does not undo the correction that another brought."""
    return said.origin != past[-1].origin and any(
        each.source == said.source and _filled(said.result, each.result) == each.result
        for each in past[:-1]
        if each.origin == said.origin
    )


def _rank(row: _Stored) -> tuple[bool, bool, str]:
    return row.source in AUTHORITIES, not row.assumed, row.source


def _same_score(one: Result, other: Result) -> bool:
    return one.final == other.final and (
        one.goals == other.goals or not (one.goals and other.goals)
    )


def _filled(first: Result, second: Result) -> Result:
    return Result._make(mine or theirs for mine, theirs in zip(first, second, strict=True))


def _past(batch: Batch, match_id: int) -> list[_Stored]:
    rows = batch.sql.execute(
        """SELECT origin, results.* FROM results JOIN batches ON id = batch
           WHERE match_id = ? ORDER BY batch""",
        (match_id,),
    )
    return [_Stored(row[5], row[4], row[0], _as_result(row[6:])) for row in rows]


def _as_result(cells: tuple[Any, ...]) -> Result:
    pairs = (None if cells[at] is None else cells[at : at + 2] for at in range(0, 12, 2))
    return Result._make((*pairs, cells[12]))
