"""Running the daemon's jobs side by side on APScheduler."""

import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from bot.daemon.daemon import Daemon, Task

TICK_SECONDS = 1
# Overdue on any clock, even one that is put back just after the job is added.
_AT_ONCE = datetime(2000, 1, 1, tzinfo=UTC)


class Scheduler:
    """One frequent tick starts each job that is due and is not still running."""

    def __init__(self, daemon: Daemon, stop: threading.Event) -> None:
        self._daemon, self._stop = daemon, stop
        self._running: set[str] = set()
        self._changed = threading.Condition()
        self._ticked = time.monotonic()
        # Threads start only as they are needed, and every job can have one at once.
        self._scheduler = BackgroundScheduler(
            executors={"default": ThreadPoolExecutor(daemon.most_jobs + 1)},
            job_defaults={"misfire_grace_time": None},
            timezone=UTC,
        )

    def __enter__(self) -> "Scheduler":
        # It warns of every tick that it skips while the last is still running.
        logging.getLogger("apscheduler").setLevel(logging.ERROR)
        self._scheduler.start()
        self._start_ticking()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._stop.set()
        self._daemon.hang_up()
        # Its thread would trip over a job that it was just starting.
        self._scheduler.remove_all_jobs()
        self._scheduler.shutdown()

    def wait(self) -> None:
        """Until told to stop, or until a fault that cannot pass."""
        while not self._stop.wait(TICK_SECONDS):
            # APScheduler goes by the wall clock, and would sit out an hour that it was put back.
            if time.monotonic() - self._ticked > 3 * TICK_SECONDS:
                self._start_ticking()

    def catch_up(self) -> None:
        """Return when all that is due has been done."""
        with self._changed:
            self._tick()
            while self._running and not self._stop.is_set():
                self._changed.wait(0.1)

    def _start_ticking(self) -> None:
        self._scheduler.add_job(
            self._tick,
            "interval",
            seconds=TICK_SECONDS,
            id="tick",
            replace_existing=True,
            next_run_time=datetime.now(UTC),
        )

    def _tick(self) -> None:
        with self._changed:
            self._ticked = time.monotonic()
            tasks = [] if self._stop.is_set() else self._daemon.due()
            if self._daemon.troubles.fatal:
                self._stop.set()
            for task in tasks:
                if task.name not in self._running:
                    self._running.add(task.name)
                    self._scheduler.add_job(self._run, "date", (task,), run_date=_AT_ONCE)

    def _run(self, task: Task) -> None:
        self._daemon.perform(task)
        with self._changed:
            self._running.discard(task.name)
            # What one job learns can make another due at once, as lineups do the odds.
            self._tick()
            self._changed.notify_all()


@contextmanager
def stopped_by_signals(stop: threading.Event) -> Iterator[None]:
    """Ctrl-C or SIGTERM asks for a clean stop. A second one ends the process where it stands."""

    def on_signal(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        # The interrupted thread may be inside `stop.wait`, holding the lock that `set` needs.
        threading.Thread(target=stop.set).start()

    before = {each: signal.signal(each, on_signal) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
