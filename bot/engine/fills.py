"""The best price that an account could really have had, and how fresh it was."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bot.engine.board import Board
from strategies.forecast import Forecasts
from strategies.market.consensus import SANE_BOOKSUM
from strategies.markets import chances
from strategies.staking.offers import Offer
from strategies.vocabulary.bets import Freshness
from strategies.vocabulary.books import NOT_BOOKS, POLYMARKET
from strategies.vocabulary.observations import SELECTIONS, Market, Stage
from strategies.vocabulary.prices import MARKETS
from strategies.vocabulary.tables import Flags, Floats, Ints
from strategies.vocabulary.times import DAY, MINUTE

# A price read longer ago than this may no longer be there.
JUST_READ = 2 * MINUTE
# Further out, Polymarket's books are too thin to believe.
POLYMARKET_OPENS = 3 * DAY


@dataclass(frozen=True)
class Terms:
    markets: tuple[Market, ...]
    books: tuple[str, ...]  # empty for every named book
    commission: Mapping[str, float]
    slippage: float
    max_age: float
    upper_bound: bool  # take prices from before the news, as the paper does

    def kept(self, book: str) -> float:
        """The share of the winnings that is left after costs."""
        return (1 - self.commission.get(book, 0)) * (1 - self.slippage)

    def takes(self, book: str) -> bool:
        return book in self.books if self.books else book not in NOT_BOOKS


class Fill(NamedTuple):
    offer: Offer
    book: str
    quote: int  # its row in the board's prices


class Fills:
    """The best net price for each selection on the board."""

    def __init__(self, board: Board, terms: Terms, now: int) -> None:
        self._board, self._terms = board, terms
        prices = board.prices
        books = prices.book.tolist()
        eligible = np.array([terms.takes(book) for book in books], bool)
        eligible &= np.array([market in terms.markets for market in MARKETS])[prices.market]
        eligible &= (prices.book != POLYMARKET) | (
            board.slots.kickoff[prices.row] - now <= POLYMARKET_OPENS
        )
        self.quoted = set(prices.row[eligible].tolist())
        usable = eligible & self._fresh(now) & self._believable()
        quote, pick = np.nonzero((prices.odds > 1) & ~(prices.depth <= 0) & usable[:, None])
        kept = np.array([terms.kept(books[index]) for index in quote.tolist()])
        net = (1 + (prices.odds[quote, pick] - 1) * kept).round(6)

        keys = np.array([pick, prices.line[quote], prices.market[quote], prices.row[quote]])
        order = np.lexsort((-net, *keys))
        best = order[(np.diff(keys[:, order], prepend=np.nan) != 0).any(0)]
        self._quote: Ints = quote[best]
        self._pick: Ints = pick[best]
        self._net: Floats = net[best]
        self.fillable = set(prices.row[self._quote].tolist())

    def against(self, forecasts: Forecasts) -> dict[int, list[Fill]]:
        """Each match's prices beside these forecasts, where the model can price them."""
        prices = self._board.prices
        rows, lines = prices.row[self._quote], prices.line[self._quote]
        markets = prices.market[self._quote]
        probability, edge = np.empty(len(rows)), np.empty(len(rows))
        for market, pick in set(zip(markets.tolist(), self._pick.tolist(), strict=True)):
            some = (markets == market) & (self._pick == pick)
            name = MARKETS[market]
            view = chances(forecasts, name, SELECTIONS[name][pick], lines[some], rows[some])
            probability[some], edge[some] = view.probability, view.edge(self._net[some])
        found: dict[int, list[Fill]] = {}
        columns = (rows, markets, self._pick, self._quote, prices.book[self._quote], lines)
        priced = np.isfinite(edge)
        for row, market, pick, quote, book, *numbers in zip(
            *(column[priced].tolist() for column in (*columns, self._net, probability, edge)),
            strict=True,
        ):
            offer = Offer(MARKETS[market], SELECTIONS[MARKETS[market]][pick], *numbers)
            found.setdefault(row, []).append(Fill(offer, book, quote))
        return found

    def freshness(self, fill: Fill) -> Freshness:
        prices, row = self._board.prices, self._board.prices.row[fill.quote]
        news_at = self._board.news_at[row]
        if self._terms.upper_bound:
            return Freshness.UPPER_BOUND
        if prices.stamped[fill.quote]:
            return Freshness.VERIFIED
        if not news_at:
            return Freshness.UNVERIFIED
        # With no timestamp, only a change shows that the book has looked at the match since.
        match = self._board.slots.only(slice(row, row + 1))
        before = match.prices(np.array([news_at]), (Stage.LIVE,), fill.book)
        before = before[before.market == prices.market[fill.quote]]
        same = before.odds[before.line == fill.offer.line]
        unchanged = any(np.array_equal(odds, prices.odds[fill.quote], True) for odds in same)
        return Freshness.UNVERIFIED if unchanged or not len(before) else Freshness.VERIFIED

    def _fresh(self, now: int) -> Flags:
        prices = self._board.prices
        if self._terms.upper_bound:
            return np.ones(len(prices), bool)
        return (
            (prices.seen_at >= now - JUST_READ)
            & (prices.priced_at >= now - self._terms.max_age)
            & (prices.priced_at >= self._board.news_at[prices.row])
        )

    def _believable(self) -> Flags:
        """A book that offers a sure profit against itself has made an error that it would void."""
        prices = self._board.prices
        widths = np.array([len(SELECTIONS[market]) for market in MARKETS])[prices.market]
        implied = np.where(np.arange(3) < widths[:, None], 1 / prices.odds, 0)
        sure_profit: Flags = implied.sum(1) < SANE_BOOKSUM[0]
        return ~sure_profit
