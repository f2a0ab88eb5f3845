"""Holmes and McHale's two rules. Neither looks at the bankroll or at other bets."""

import numpy as np

from strategies.staking.kelly import growth_optimal, payoffs
from strategies.staking.offers import Offer, Slate
from strategies.vocabulary.observations import Market


def unit_kelly(slate: Slate) -> list[float]:
    """Kelly on a bankroll that is reset to one unit for each bet."""
    stakes = []
    for offer in slate.offers:
        chance, profits = payoffs([offer], slate.forecasts, slate.row)
        stakes.append(slate.unit * float(growth_optimal(chance, profits, np.ones(len(chance)))[0]))
    return stakes


def flat(slate: Slate) -> list[float]:
    """One unit, and only on the likeliest outcome of its market."""
    return [slate.unit * float(_is_likeliest(offer, slate)) for offer in slate.offers]


def _is_likeliest(offer: Offer, slate: Slate) -> bool:
    if offer.market == Market.MATCH_ODDS:
        return bool(offer.probability >= slate.forecasts.outcome[slate.row].max() - 1e-12)
    return offer.probability > 0.5
