"""Why a match was not bet, in words."""

import numpy as np

from bot.engine.fills import Fill, Fills
from storage.history.matches import Match
from strategies.forecast import Forecasts
from strategies.markets import describe


def why_not(
    row: int,
    match: Match,
    forecasts: Forecasts,
    fills: Fills,
    offers: dict[int, list[Fill]],
    threshold: float,
) -> tuple[str, str]:
    if row in offers:
        best = max(offers[row], key=lambda fill: fill.offer.edge)
        if best.offer.edge > threshold:
            return "no fresh price", f"Waiting to read it again: {worded(best, match)}"
        return "no edge", f"The best was {worded(best, match)}"
    if np.isnan(forecasts.outcome[row, 0]):
        return str(forecasts.reason[row]) or "not priced", ""
    if row not in fills.quoted:
        return "no price", "None of the account's books has quoted its markets."
    if row not in fills.fillable:
        return "no fresh price", "The prices on offer are stale, or older than the lineups."
    return "market not priced", "The model cannot price the account's markets."


def worded(fill: Fill, match: Match) -> str:
    offer = fill.offer
    selection = describe(*offer[:3], match.home, match.away)
    return f"{selection} at {offer.odds:.2f} ({fill.book}), an edge of {offer.edge:+.1%}."
