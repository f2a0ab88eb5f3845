"""The market at the moments that matter: the anchor, the eve of the lineups, now and the close."""

from typing import NamedTuple

import numpy as np

from storage.database import Database
from storage.history.horizon import Horizon
from storage.history.prices import first_priced, last_prices
from strategies.market.consensus import consensus
from strategies.vocabulary.books import AVERAGE, PINNACLE, PINNACLE_STALE_FROM
from strategies.vocabulary.observations import Stage
from strategies.vocabulary.prices import Prices
from strategies.vocabulary.tables import Consensus, Flags, Ints, Rows, Texts
from strategies.vocabulary.times import MINUTE, preclosing_time

OWN = "own"
BEFORE_CLOSE = (Stage.LIVE, Stage.PRECLOSING)
AT_CLOSE = (Stage.LIVE, Stage.CLOSING)
CLOSE_WITHIN = 30 * MINUTE


class Slots(NamedTuple):
    """Some matches, and what may be read about them."""

    db: Database
    horizon: Horizon
    ids: Ints
    kickoff: Ints

    def prices(self, priced_by: Ints, stages: tuple[Stage, ...], book: str | None = None) -> Prices:
        return last_prices(self.db, self.ids, priced_by, self.horizon, stages, book)

    def only(self, rows: Rows) -> "Slots":
        return self._replace(ids=self.ids[rows], kickoff=self.kickoff[rows])

    def preclosing(self) -> Ints:
        return np.array([preclosing_time(kickoff) for kickoff in self.kickoff.tolist()], int)


def agreed(prices: Prices, kickoff: Ints) -> Consensus:
    """The consensus of the prices that are about as new as a match's newest."""
    newest = np.zeros(len(kickoff), int)
    np.maximum.at(newest, prices.row, prices.priced_at)
    # An hour's lag means nothing on Tuesday, and everything once the lineups are out.
    tolerance = np.maximum(20 * MINUTE, (kickoff - newest) // 4)
    current = prices.priced_at >= (newest - tolerance)[prices.row]
    return consensus(prices if current.all() else prices[current], len(kickoff))


def anchor(slots: Slots, news_at: Ints) -> Consensus:
    """The consensus at the pre-closing time, or else the first one recorded before the news."""
    deadline = np.minimum(slots.preclosing(), news_at - 1)
    found = agreed(slots.prices(deadline, BEFORE_CLOSE), slots.kickoff)
    missing = found.at == 0
    if not (first := first_priced(slots.db, slots.ids[missing], slots.horizon)):
        return found
    # One round of polls, so that the first feed to answer does not speak alone.
    settled = np.array([first.get(id, 0) + 5 * MINUTE for id in slots.ids[missing].tolist()])
    late = slots.only(missing).prices(np.minimum(settled, news_at[missing] - 1), BEFORE_CLOSE)
    return _patched(found, missing, agreed(late, slots.kickoff[missing]))


def eve(slots: Slots, news_at: Ints) -> Consensus:
    """The last consensus before the news, where one was watched after the pre-closing time."""
    prices = slots.prices(news_at - 1, (Stage.LIVE,))
    if not len(prices):
        return Consensus.of(len(slots.ids))
    return agreed(prices[prices.priced_at > slots.preclosing()[prices.row]], slots.kickoff)


def reference_close(slots: Slots) -> tuple[Consensus, Texts]:
    """One close for each match, and whose it is: the average book's, Pinnacle's, or our own."""
    close, basis = Consensus.of(len(slots.ids)), np.full(len(slots.ids), "", object)
    for whose in (AVERAGE, PINNACLE, OWN):
        rows = close.at == 0
        if whose == PINNACLE:
            rows &= slots.kickoff < PINNACLE_STALE_FROM
        if rows.any():
            close = _patched(close, rows, _close_of(slots.only(rows), whose))
            basis[rows & (close.at != 0)] = whose
    return close, basis


def _close_of(slots: Slots, whose: str) -> Consensus:
    prices = slots.prices(slots.kickoff - 1, AT_CLOSE, None if whose == OWN else whose)
    # A price from before the lineups is no close, however it came to be the last one.
    prices = prices[prices.priced_at >= slots.kickoff[prices.row] - CLOSE_WITHIN]
    return agreed(prices, slots.kickoff)


def _patched(whole: Consensus, rows: Flags, part: Consensus) -> Consensus:
    if rows.all():
        return part
    columns = {name: column.copy() for name, column in whole.columns().items()}
    for name, column in columns.items():
        column[rows] = getattr(part, name)
    return Consensus(**columns)
