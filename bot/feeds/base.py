"""The one shape that every feed has."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Protocol

from storage.quotas import Quota
from strategies.vocabulary.errors import FeedError
from strategies.vocabulary.observations import Sighting


class Job(StrEnum):
    FIXTURES = "fixtures"
    LINEUPS = "lineups"
    ODDS = "odds"
    RESULTS = "results"
    RATINGS = "ratings"  # the box score, with the lineup and the result


class Target(NamedTuple):
    """A match that is asked about."""

    kickoff: int
    home: str
    away: str
    key: str | None = None  # this source's id for it, if it has given one


class Trouble(StrEnum):
    OFFLINE = "offline"  # no connection could be made
    TIMEOUT = "timeout"
    SERVER = "server"
    RATE_LIMIT = "rate-limit"
    QUOTA = "quota"
    BLOCKED = "blocked"  # a 403, a block page or robots.txt
    KEY = "key"
    PLAN = "plan"
    REQUEST = "request"  # the source does not know the address or the form of the query
    GARBAGE = "garbage"  # not what the source is known to send, or too large
    TRUNCATED = "truncated"
    STOPPED = "stopped"  # the program is shutting down


class FeedFault(FeedError):  # noqa: N818
    """`retry_after` is in seconds, where the source or its quota says how long to wait."""

    def __init__(self, kind: Trouble, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after


@dataclass(slots=True)
class Fetched:
    """What was read, what was malformed, and the fault that ended the job early, if any."""

    sightings: list[Sighting] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    fault: FeedFault | None = None

    @contextmanager
    def catching(self) -> Iterator[None]:
        """A fault ends the block, and what was read before it is kept."""
        try:
            yield
        except FeedFault as fault:
            self.fault = fault


class Clock(Protocol):
    def now(self) -> float: ...

    def wait(self, seconds: float) -> bool:
        """Let this long pass. True if cut short because the program is stopping."""


@dataclass(frozen=True)
class WallClock:
    stop: threading.Event = field(default_factory=threading.Event)

    def now(self) -> float:
        return time.time()

    def wait(self, seconds: float) -> bool:
        return self.stop.wait(seconds)


class Feed(ABC):
    """One source. Any thread may call it."""

    name: str
    jobs: frozenset[Job]
    needs_key: frozenset[Job] = frozenset()  # these jobs pass over a target that has no key

    @abstractmethod
    def covers(self, league: str) -> bool: ...

    def fetch(self, job: Job, league: str, targets: Sequence[Target] = ()) -> Fetched:
        """Ask the source. The answer may tell of more than the job and the targets."""
        if job in self.needs_key:
            targets = [target for target in targets if target.key]
        fetched = Fetched()
        with fetched.catching():
            self.read(job, league, targets, fetched)
        return fetched

    @abstractmethod
    def read(self, job: Job, league: str, targets: Sequence[Target], into: Fetched) -> None:
        """Add sightings as they arrive, and raise a `FeedFault` to give up."""

    def check(self, league: str) -> Fetched:
        """The cheapest request that shows whether the source works."""
        return self.fetch(Job.FIXTURES, league)

    def cost(self, job: Job, league: str, targets: Sequence[Target] = ()) -> int:
        """How much of the quota that fetch would take now."""
        return 0

    def quota(self) -> Quota | None:
        """What is left now. None for a source that has no quota."""
        return None
