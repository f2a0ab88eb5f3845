"""The daemon's log: one line for each event, stamped by the daemon's own clock."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from bot.cli.output import say
from bot.feeds.base import Clock
from strategies.vocabulary.times import iso

# The parent of every module's logger, so the engine and the courier are heard as well.
log = logging.getLogger("bot")


class _Lines(logging.Handler):
    def __init__(self, clock: Clock, prefix: str) -> None:
        super().__init__()
        self._clock, self._prefix = clock, prefix

    def emit(self, record: logging.LogRecord) -> None:
        # A name from a feed cannot start a line of its own.
        record.msg, record.args = " | ".join(record.getMessage().splitlines()), ()
        try:
            say(f"{iso(int(self._clock.now()))} {self._prefix}{self.format(record)}", err=True)
        except OSError:
            self.handleError(record)  # the log may be on the disk that has just filled up


@contextmanager
def logging_to_stderr(clock: Clock, level: int = logging.INFO, prefix: str = "") -> Iterator[None]:
    handler = _Lines(clock, prefix)
    log.setLevel(level)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
