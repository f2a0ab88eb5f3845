"""When a match kicks off and what state it is in, from sources that may disagree or lag."""

from storage.batches import Batch
from storage.identity.fixtures import (
    AUTHORITIES,
    CALLED_OFF,
    OVERNIGHT,
    SAME_DAY,
    SAME_ROUND,
    Claim,
    Fixture,
    Kind,
    claim_of,
    claims_on,
    is_old_news,
)
from storage.retiming import retime
from strategies.vocabulary.observations import Sighting, Status
from strategies.vocabulary.times import FIXTURE_LEAD, HOUR

_FILES = (Kind.LISTED, Kind.PLAYED)
_SCHEDULED = str(Status.SCHEDULED)
# After kick-off a source of prices nudges the time to the real start, which is no new fixture.
_NUDGE = 12 * HOUR


def create_match(batch: Batch, sighting: Sighting, home: int, away: int) -> Fixture:
    claim = claim_of(sighting, batch.stored_at)
    row = (sighting.league, home, away, claim.kickoff, claim.timed, claim.status)
    about = (sighting.neutral, sighting.tournament)
    added = batch.sql.execute("INSERT INTO matches VALUES (NULL,?,?,?,?,?,?,?,?)", row + about)
    match = Fixture(added.lastrowid or 0, *row, *about, new=True)
    _keep_claim(batch, match, claim)
    _add_schedule(batch, match, claim)
    return match


def update_match(batch: Batch, match: Fixture, sighting: Sighting) -> None:
    """A source moves a fixture by changing its own word, never by repeating it."""
    claim, claims = claim_of(sighting, batch.stored_at), claims_on(batch.sql, match.id)
    own = [each for each in claims if each[:2] == claim[:2]]
    if is_old_news(sighting, match) or (own and _is_stale(match, claim, own[0])):
        return
    _describe(batch, match, sighting, claims)
    if any(
        each[2:4] == claim[2:4] and (claim.kind in _FILES or each[4] == claim[4]) for each in own
    ):
        return
    if claim.kind not in _FILES:
        query = "DELETE FROM claims WHERE match_id = ? AND source = ? AND kind = ?"
        batch.sql.execute(query, (match.id, *claim[:2]))
        claims = [each for each in claims if each not in own]
    _keep_claim(batch, match, claim)
    watched = any(each.kind == Kind.LIVE for each in claims)
    if claim.kind == Kind.LIVE:
        _follow_feed(batch, match, claim, own[0] if own else None, watched)
    elif not watched:
        _follow_files(batch, match, claim, claims)
    elif _was_played_unwatched(match, claim):
        _move(batch, match, claim, claim.kickoff, claim.timed, _SCHEDULED)
        _add_schedule(batch, match, claim)


def _is_stale(match: Fixture, claim: Claim, last: Claim) -> bool:
    under_way = claim.kind == Kind.PRICES and claim.at >= match.kickoff
    nudged = under_way and claim.kickoff - match.kickoff < _NUDGE
    return nudged or (claim.kind not in _FILES and claim.at < last.at)


def _was_played_unwatched(match: Fixture, claim: Claim) -> bool:
    moved = abs(claim.kickoff - match.kickoff) > SAME_DAY
    return claim.kind == Kind.PLAYED and moved and match.status != Status.FINISHED


def _follow_feed(
    batch: Batch, match: Fixture, claim: Claim, last: Claim | None, watched: bool
) -> None:
    agrees = abs(claim.kickoff - match.kickoff) <= SAME_DAY
    if last:
        moves, speaks = last[2:4] != claim[2:4], last.status != claim.status
    else:
        # A second feed's first word counts only where it is plainly the newer.
        rearranged = match.status == Status.POSTPONED and claim.kickoff > match.kickoff + OVERNIGHT
        moves = rearranged or not watched or (claim.timed and not match.timed)
        speaks = rearranged or not watched or (agrees and claim.status != Status.SCHEDULED)
    if claim.status in (Status.IN_PLAY, Status.FINISHED) and match.status != Status.FINISHED:
        moves, speaks = moves or not agrees, speaks or not agrees
    if match.timed and not claim.timed and agrees and (watched or not last):
        moves = False
    status = claim.status if speaks else match.status
    if match.status == Status.FINISHED and status != Status.CANCELLED:
        status, moves = match.status, moves and agrees
    kickoff, timed = claim[2:4] if moves else (match.kickoff, match.timed)
    if (kickoff, timed, status) != (match.kickoff, match.timed, match.status):
        _move(batch, match, claim, kickoff, timed, status)
        _add_schedule(batch, match, claim)


def _follow_files(batch: Batch, match: Fixture, claim: Claim, others: list[Claim]) -> None:
    """With no feed of fixtures, the best claim stands, in whatever order they came."""
    claims = [claim, *others]  # the first of equals is taken, so the newest wins a tie
    day = max(claims, key=_trust)
    nearby = [each for each in claims if abs(each.kickoff - day.kickoff) <= SAME_DAY]
    best = max(nearby, key=lambda each: (each.timed, _trust(each)))
    status = match.status if match.status == Status.FINISHED else day.status
    moved = (best.kickoff, best.timed, status) != (match.kickoff, match.timed, match.status)
    if moved:
        _move(batch, match, claim, best.kickoff, best.timed, status)
    filed = any(each.kind in _FILES for each in others)
    if not filed and (moved or claim.kind in _FILES):
        _add_schedule(batch, match, claim)


def _trust(claim: Claim) -> tuple[int, bool, bool, str, int]:
    called_off = claim.status in CALLED_OFF
    return claim.kind, claim.source in AUTHORITIES, not called_off, claim.source, claim.at


def _move(
    batch: Batch, match: Fixture, claim: Claim, kickoff: int, timed: bool, status: str
) -> None:
    shift = abs(kickoff - match.kickoff)
    # What the daemon has already acted on keeps its times.
    acted_on = claim.kind == Kind.LIVE and match.timed and match.status != Status.FINISHED
    retimed = (kickoff, timed) != (match.kickoff, match.timed) and not acted_on
    match.kickoff, match.timed, match.status = kickoff, timed, status
    query = "UPDATE matches SET kickoff = ?, timed = ?, status = ? WHERE id = ?"
    batch.sql.execute(query, (kickoff, timed, status, match.id))
    if retimed:
        retime(batch, match, prices=shift <= SAME_ROUND, schedule=claim.kind != Kind.LIVE)


def _describe(batch: Batch, match: Fixture, sighting: Sighting, claims: list[Claim]) -> None:
    """An authority says which competition and ground it is. Others only fill gaps."""
    if sighting.source in AUTHORITIES:
        kind = Kind.PLAYED if sighting.result else Kind.LISTED
        if any(each.source in AUTHORITIES and each.kind >= kind for each in claims):
            return
        about = (sighting.league, sighting.neutral, sighting.tournament or match.tournament)
    else:
        about = (match.league, match.neutral, match.tournament or sighting.tournament)
    if about != (match.league, match.neutral, match.tournament):
        match.league, match.neutral, match.tournament = about
        query = "UPDATE matches SET league = ?, neutral = ?, tournament = ? WHERE id = ?"
        batch.sql.execute(query, (*about, match.id))
        batch.touch(match.id, min(match.kickoff, batch.stored_at))


def _keep_claim(batch: Batch, match: Fixture, claim: Claim) -> None:
    batch.sql.execute("INSERT INTO claims VALUES (?,?,?,?,?,?,?)", (match.id, *claim))


def _add_schedule(batch: Batch, match: Fixture, claim: Claim) -> None:
    assumed = claim.kind in _FILES
    seen_at, status = claim.at, match.status
    if assumed:
        seen_at, status = match.kickoff - FIXTURE_LEAD, _SCHEDULED
        if claim.kind == Kind.LISTED:
            seen_at = min(seen_at, batch.stored_at)
    batch.sql.execute(
        "REPLACE INTO schedules VALUES (?,?,?,?,?,?,?,?)",
        (
            *(match.id, batch.touch(match.id, seen_at), seen_at, assumed, claim.source),
            *(match.kickoff, match.timed, status),
        ),
    )
