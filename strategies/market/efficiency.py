"""Weak-form efficiency, after Pope and Peel: results regressed on the probabilities in the odds.

In an efficient market the slope is one. Above one, favourites win more often than their odds say.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.multitest import multipletests

from strategies.margins import fair
from strategies.vocabulary.tables import Floats, Ints

FEWEST_MATCHES = 100
LEVEL = 0.05


class Efficiency(NamedTuple):
    league: str
    matches: int
    margin: float
    slope: float
    low: float
    high: float
    p_value: float  # that the slope is one, by Holm's rule over all the leagues tested
    favourites: float  # the return on a unit staked on the shortest price of every match
    longshots: float  # and on the longest

    @property
    def tested(self) -> bool:
        return bool(np.isfinite(self.slope))

    @property
    def finding(self) -> str:
        if not self.tested:
            return "too few matches"
        if self.p_value >= LEVEL:
            return "no bias found"
        return "longshots overbet" if self.slope > 1 else "favourites overbet"


def efficiency(leagues: Mapping[str, tuple[Floats, Ints]], method: str) -> list[Efficiency]:
    """Each league has its (n, 3) match odds, and which of the three outcomes happened."""
    found = [_regressed(league, *sample, method) for league, sample in leagues.items()]
    tested = {each.league: each.p_value for each in found if each.tested}
    if tested:
        adjusted = multipletests(list(tested.values()), method="holm")[1]
        tested = dict(zip(tested, adjusted.tolist(), strict=True))
    return [each._replace(p_value=tested.get(each.league, np.nan)) for each in found]


def _regressed(league: str, odds: Floats, outcome: Ints, method: str) -> Efficiency:
    chance, won, rows = fair(odds, method), np.eye(3)[outcome], np.arange(len(odds))
    if len(odds) < FEWEST_MATCHES or np.ptp(chance) < 0.01:
        return Efficiency(league, len(odds), *[np.nan] * 7)
    design = np.column_stack([np.ones(chance.size), chance.ravel()])
    # The three outcomes of one match are one piece of evidence.
    fit = OLS((won - chance).ravel(), design).fit("pinv", "cluster", {"groups": rows.repeat(3)})
    low, high = 1 + fit.conf_int(LEVEL)[1]
    profit = won * odds - 1
    return Efficiency(
        league,
        len(odds),
        margin=float((1 / odds).sum(axis=1).mean() - 1),
        slope=1 + fit.params[1],
        low=low,
        high=high,
        p_value=fit.pvalues[1],
        favourites=profit[rows, odds.argmin(axis=1)].mean(),
        longshots=profit[rows, odds.argmax(axis=1)].mean(),
    )
