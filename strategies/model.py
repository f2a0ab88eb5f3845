"""The one interface that every model has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from strategies.forecast import Forecasts
from strategies.vocabulary.tables import Fixtures, Played


@dataclass(kw_only=True)
class Model(ABC):
    """A dataclass whose fields are its settings, with its state made in `__post_init__`.

    A forecast depends only on the lessons, the fixture and the trading day. It must not matter
    how lessons were split between calls, which fixtures share a call, or what was forecast
    before: that is what makes a backtest, the daemon and a restarted daemon agree.

    A setting with `metadata={"tune": (values...)}` is searched by `teamsheet tune`.
    """

    uses_lineups: ClassVar[bool] = False
    uses_odds: ClassVar[bool] = False

    def history_from(self, now: int) -> int:
        """The earliest kick-off that can affect a forecast made at this time or later."""
        return -(2**53)

    @abstractmethod
    def learn(self, played: Played) -> None:
        """Take in matches not taught before: one or more whole days, later than all so far."""

    @abstractmethod
    def forecast(self, fixtures: Fixtures, now: int) -> Forecasts:
        """Price each fixture, or say why not. `now` is the start of the trading day."""
