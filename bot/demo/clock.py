"""A clock that moves only when it is moved."""

import threading
from dataclasses import dataclass, field


@dataclass
class SteppedClock:
    time: float
    stop: threading.Event = field(default_factory=threading.Event)

    def now(self) -> float:
        return self.time

    def wait(self, seconds: float) -> bool:
        self.advance_to(self.now() + seconds)
        return self.stop.is_set()

    def advance_to(self, moment: float) -> None:
        self.time = max(self.time, moment)
