"""An account's money, followed from its ledger entries."""

from collections import Counter

from storage import ledger
from storage.database import Database
from strategies.staking.limits import Exposure
from strategies.vocabulary.times import day_start


class Purse:
    """Stakes are sized on the bankroll at the start of the day.

    So they do not hang on whether a result came a minute before a price or a minute after.
    """

    def __init__(self, db: Database, account_id: int, deposit: int) -> None:
        self._db, self._account_id, self._deposit = db, account_id, deposit
        self._read_to = 0
        self._profit: Counter[int] = Counter()
        self._staked: Counter[int] = Counter()
        self._sized: tuple[int, int, int] | None = None  # day, bankroll, peak

    def exposure(self, now: int) -> Exposure:
        today = day_start(now)
        for id, at, profit, staked in ledger.movements(self._db, self._account_id, self._read_to):
            self._read_to, day = id, day_start(at)
            self._profit[day] += profit
            self._staked[day] += staked
            if day < today:
                self._sized = None
        if self._sized is None or self._sized[0] != today:
            bankroll = peak = self._deposit
            for day in sorted(day for day in self._profit if day < today):
                bankroll += self._profit[day]
                peak = max(peak, bankroll)
            self._sized = today, bankroll, peak
        free = ledger.balance(self._db, self._account_id)
        return Exposure(*self._sized[1:], free, self._staked[today])
