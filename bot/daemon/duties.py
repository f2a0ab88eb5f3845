"""When one feed owes one job for a match."""

from collections.abc import Iterator
from typing import NamedTuple

from bot.daemon.paces import Pace, times
from bot.feeds.base import Feed, Job, Target
from storage.polls import Poll, Watched
from strategies.vocabulary.observations import Status
from strategies.vocabulary.times import FOREVER

NEVER_ASKED = Poll(-FOREVER, 0)

_CALLED_OFF = (Status.POSTPONED, Status.CANCELLED)


class Duty(NamedTuple):
    feed: Feed
    job: Job
    league: str

    def target(self, match: Watched) -> Target:
        return Target(match.kickoff, match.home, match.away, match.keys.get(self.feed.name))

    def can_ask(self, match: Watched) -> bool:
        return self.job not in self.feed.needs_key or self.feed.name in match.keys

    def is_open(self, match: Watched, now: int) -> bool:
        """Whether there is anything left to learn, now or later."""
        if self.job is Job.RESULTS:
            return not match.has_result and match.status not in _CALLED_OFF
        if self.job is Job.RATINGS:
            return self.feed.name not in match.box_scores_from and match.status not in _CALLED_OFF
        ahead = now < match.kickoff and match.status == Status.SCHEDULED
        return ahead and (match.timed or self.job is Job.ODDS)

    def due_at(self, match: Watched, pace: Pace, last: Poll) -> int | None:
        if self.job is Job.RATINGS and not match.has_result:
            return None
        if self.job is Job.ODDS and match.lineup_id > last.lineup_id:
            # Only a price read after the lineups is bet on, and one second holds one reading.
            return last.at + 1
        return next(self.times(match, pace, last.at), None)

    def times(self, match: Watched, pace: Pace, after: int) -> Iterator[int]:
        if self.job is Job.ODDS:
            return pace.odds_times(match.kickoff, bool(match.lineup_id), after)
        if self.job is Job.LINEUPS:
            offsets = pace.rechecks if self.feed.name in match.lineups_from else pace.lineups
        else:
            offsets = pace.results if self.job is Job.RESULTS else pace.ratings
        return times(offsets, match.kickoff, after)
