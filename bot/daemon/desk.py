"""The one place where answers reach the engine."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from bot.config.settings import Config
from bot.daemon.faults import note_answer, note_fault, note_left_out
from bot.daemon.log import log
from bot.daemon.outages import Outages
from bot.daemon.planner import Errand
from bot.engine.engine import Engine
from bot.feeds.base import Clock, Fetched, Trouble
from storage.database import Database, writing
from storage.polls import note_polls


class Answer(NamedTuple):
    errand: Errand
    asked_at: int
    fetched: Fetched


class Desk:
    """Any thread may call it. Nothing here waits on the network, so no feed can hold it."""

    def __init__(self, db: Database, config: Config, clock: Clock, *, history: bool) -> None:
        self.warming_up: dict[str, str] = {}
        self._db, self._config, self._clock, self._history = db, config, clock, history
        self._lock = threading.Lock()
        self._outages = Outages()
        self._engine: Engine | None = Engine(db, config, history=history)

    def file(self, answers: Sequence[Answer]) -> None:
        """The observations, the bets and the note that they were asked for commit together."""
        sightings = [each for answer in answers for each in answer.fetched.sightings]
        with self._holding_engine() as engine:
            if sightings:
                # Teaching may take seconds, and a bet must carry the time after it.
                engine.prepare(int(self._clock.now()))
            with writing(self._db):
                now = int(self._clock.now())
                if sightings:
                    engine.receive(sightings, now, answers[0].errand.duty.feed.name)
                for answer in answers:
                    self._note(answer, now)
                self._outages.announce(self._db, now)

    def keep_up(self) -> None:
        """Do what time alone makes due, and teach the models before a lineup has to wait."""
        with self._holding_engine() as engine:
            engine.prepare(int(self._clock.now()))
            engine.tick(int(self._clock.now()))
            before, self.warming_up = self.warming_up, engine.warming_up()
            with writing(self._db):
                self._outages.announce(self._db, int(self._clock.now()))
        if cold := sorted(self.warming_up.keys() - before.keys()):
            log.info("Warming up: %s. `teamsheet status` shows the progress.", ", ".join(cold))
        if warm := sorted(before.keys() - self.warming_up.keys()):
            log.info("Warmed up: %s.", ", ".join(warm))

    @contextmanager
    def _holding_engine(self) -> Iterator[Engine]:
        with self._lock:
            engine = self._engine or Engine(self._db, self._config, history=self._history)
            # After a fault it may remember what the database rolled back, so it is not put back.
            self._engine = None
            yield engine
            self._engine = engine

    def _note(self, answer: Answer, now: int) -> None:
        (feed, job, league), fault = answer.errand.duty, answer.fetched.fault
        if fault is None:
            note_polls(self._db, feed.name, job, league, answer.errand.matches, answer.asked_at)
            note_answer(self._db, feed.name, job, league, now)
        elif fault.kind is not Trouble.STOPPED:
            note_fault(self._db, feed.name, job, league, fault, now)
        if answer.fetched.left_out:
            note_left_out(self._db, feed.name, answer.fetched.left_out[-1], now)
