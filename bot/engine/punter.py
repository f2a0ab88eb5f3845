"""Turns one match's offers into bets under an account's rules, or says what refused them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from bot.config.accounts import Account
from bot.engine.board import Board
from bot.engine.fills import Fill, Fills, Terms
from bot.engine.purse import Purse
from storage import ledger
from storage.database import Database
from strategies.forecast import Forecasts
from strategies.staking.limits import Limit, Limits
from strategies.staking.offers import Held, Slate
from strategies.staking.registry import staking_rule
from strategies.vocabulary.bets import MINOR_UNITS, Bet, BetStatus
from strategies.vocabulary.observations import SELECTIONS

NOT_STAKED = "the staking rule passed"


class Chance(NamedTuple):
    """One match on which some offer cleared the threshold."""

    board: Board
    row: int
    forecasts: Forecasts
    fills: Fills
    wanted: Sequence[Fill]
    held: Sequence[ledger.Standing]
    reasons: Callable[[], dict[str, Any]]


class Decision(NamedTuple):
    placed: list[tuple[int, Bet]]
    refused: list[tuple[str, Fill]]


class Punter:
    def __init__(self, db: Database, account_id: int, rules: Account, terms: Terms) -> None:
        self.id = account_id
        self._db, self._rules, self._terms = db, rules, terms
        self._purse = Purse(db, account_id, round(rules.bankroll * MINOR_UNITS))
        self._rule = staking_rule(rules.staking)
        self._limits = Limits(**{each.name: getattr(rules, each.name) for each in fields(Limits)})

    def decide(self, chance: Chance, now: int) -> Decision:
        decision = Decision([], [])
        exposure = self._purse.exposure(now)
        backed = {(bet.market, bet.selection, bet.line) for bet in chance.held}
        allowed = []
        for fill in sorted(chance.wanted, key=lambda fill: -round(fill.offer.edge, 6)):
            if fill.offer[:3] in backed:
                continue
            if refusal := self._limits.refusal(fill.offer, exposure, _depth(chance, fill)):
                decision.refused.append((refusal, fill))
            else:
                allowed.append(fill)
                backed.add(fill.offer[:3])
        if not allowed:
            return decision

        held = [Held(*bet[3:8]) for bet in chance.held if bet.status == BetStatus.OPEN]
        slate = Slate(
            [fill.offer for fill in allowed],
            chance.forecasts,
            chance.row,
            exposure.bankroll,
            round(self._rules.unit * MINOR_UNITS),
            self._rules.fraction,
            held,
        )
        on_match = sum(bet.stake for bet in held)
        for fill, wish in zip(allowed, self._rule(slate), strict=True):
            stake, cap = self._limits.capped(round(wish), exposure, on_match, _depth(chance, fill))
            if not stake:
                decision.refused.append((cap or NOT_STAKED, fill))
                continue
            bet = self._bet(chance, fill, stake, cap, now)
            if (bet_id := ledger.place(self._db, bet)) is not None:
                decision.placed.append((bet_id, bet))
                on_match += stake
                exposure = exposure._replace(
                    free=exposure.free - stake, today=exposure.today + stake
                )
        return decision

    def _bet(self, chance: Chance, fill: Fill, stake: int, cap: Limit | None, now: int) -> Bet:
        offer, prices, match = fill.offer, chance.board.prices, chance.board.matches[chance.row]
        reasons = chance.reasons() | {
            "kickoff": match.kickoff,
            "quoted": float(prices.odds[fill.quote, _pick(fill)]),
            "floor": self._floor(fill),
        }
        return Bet(
            self.id,
            match.id,
            offer.market,
            offer.selection,
            offer.line + 0.0,
            fill.book,
            offer.odds,
            stake,
            round(offer.probability, 6),
            round(offer.edge, 6),
            now,
            int(prices.seen_at[fill.quote]),
            chance.fills.freshness(fill),
            reasons | {"capped_by": cap} if cap else reasons,
        )

    def _floor(self, fill: Fill) -> float:
        """The lowest quoted price whose edge would still clear the threshold."""
        _, _, _, odds, probability, edge = fill.offer
        at_risk = edge / (probability * odds - 1)  # the share of the stake that cannot push
        net = (1 + self._rules.threshold / at_risk) / probability
        return math.ceil(100 * (1 + (net - 1) / self._terms.kept(fill.book))) / 100


def _pick(fill: Fill) -> int:
    return SELECTIONS[fill.offer.market].index(fill.offer.selection)


def _depth(chance: Chance, fill: Fill) -> int | None:
    depth = chance.board.prices.depth[fill.quote, _pick(fill)]
    return int(depth * MINOR_UNITS) if math.isfinite(depth) else None
