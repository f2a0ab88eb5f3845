"""Risk controls. Each has a name, which is recorded when it refuses or trims a bet."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from strategies.staking.offers import Offer
from strategies.vocabulary.bets import MINOR_UNITS


class Limit(StrEnum):
    ODDS_RANGE = "odds out of range"
    TOO_GOOD = "edge too large to be true"
    DRAWDOWN = "drawdown stop"
    BET = "cap on a bet"
    MATCH = "cap on a match"
    DAY = "cap on a day"
    FUNDS = "free funds"
    DEPTH = "money on offer"


class Exposure(NamedTuple):
    """An account's money, in minor units."""

    bankroll: int  # the deposit and all profit settled before this trading day
    peak: int  # the most that the bankroll has been
    free: int  # the balance now, open stakes taken out
    today: int  # staked this trading day


@dataclass(frozen=True)
class Limits:
    """Caps are shares of the bankroll."""

    max_bet: float
    max_match: float
    max_day: float
    max_drawdown: float
    min_odds: float
    max_odds: float
    max_edge: float

    def refusal(self, offer: Offer, exposure: Exposure, depth: int | None) -> Limit | None:
        if not self.min_odds <= offer.odds <= self.max_odds:
            return Limit.ODDS_RANGE
        if offer.edge > self.max_edge:
            return Limit.TOO_GOOD
        if exposure.bankroll <= exposure.peak * (1 - self.max_drawdown):
            return Limit.DRAWDOWN
        # A price with pennies behind it would count in mean CLV as fully as a real one.
        if depth is not None and depth < MINOR_UNITS:
            return Limit.DEPTH
        return None

    def capped(
        self, wanted: int, exposure: Exposure, on_match: int, depth: int | None
    ) -> tuple[int, Limit | None]:
        """The stake allowed, and the tightest cap if that is less than was wanted."""
        room = {
            Limit.FUNDS: exposure.free,
            Limit.DAY: int(self.max_day * exposure.bankroll) - exposure.today,
            Limit.MATCH: int(self.max_match * exposure.bankroll) - on_match,
            Limit.BET: int(self.max_bet * exposure.bankroll),
            Limit.DEPTH: wanted if depth is None else depth,
        }
        tightest = min(room, key=room.__getitem__)
        return (wanted, None) if room[tightest] >= wanted else (max(room[tightest], 0), tightest)
