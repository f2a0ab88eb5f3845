"""Putting one job's questions to one feed."""

from collections.abc import Sequence

from bot.daemon.desk import Answer, Desk
from bot.daemon.planner import Errand
from bot.feeds.base import Clock

# Leagues that are due together are decided on together, unless that keeps an answer waiting.
_GATHER_SECONDS = 0.5


def poll(errands: Sequence[Errand], desk: Desk, clock: Clock) -> None:
    """The nearest kick-off goes first. What is not reached stays due for the next turn."""
    answers = []
    began = clock.now()
    for errand in sorted(errands, key=_urgency):
        answers.append(_ask(errand, int(clock.now())))
        if answers[-1].fetched.fault or clock.now() - began > _GATHER_SECONDS:
            break
    desk.file(answers)


def _urgency(errand: Errand) -> tuple[int, int]:
    return errand.failures, errand.matches[0].kickoff if errand.matches else 0


def _ask(errand: Errand, now: int) -> Answer:
    duty = errand.duty
    targets = list(map(duty.target, errand.matches))
    # A retry starts further down the list, or one bad match would starve those behind it.
    first = errand.failures % max(len(targets), 1)
    fetched = duty.feed.fetch(duty.job, duty.league, targets[first:] + targets[:first])
    return Answer(errand, now, fetched)
