"""What the four Skellam models share: from scoring rates to forecasts."""

from typing import Any

import numpy as np

from strategies.forecast import DIFFERENCES, Forecasts
from strategies.skellam import difference_pmf
from strategies.vocabulary.tables import Fixtures, Flags, Floats, Ints
from strategies.vocabulary.times import DAY

FEWEST_MATCHES = 20
TOO_LITTLE = "not enough history"

_OUTCOMES = (np.sign(DIFFERENCES)[:, None] == (1, 0, -1)).astype(float)
_RATES = np.log((0.05, 8.0))


def recency(kickoff: Ints, now: int, decay: float) -> Floats:
    weights: Floats = np.exp(-decay * (now - kickoff) / DAY)
    return weights


def priced(
    fixtures: Fixtures, log_rates: Floats, swapped: Floats, ready: Flags, **columns: Any
) -> Forecasts:
    """Both are (2, n); `swapped` has the away side at home. Neutral ground is halfway between."""
    log_rates = np.where(fixtures.neutral, (log_rates + swapped[::-1]) / 2, log_rates)
    difference = difference_pmf(*np.exp(log_rates.clip(*_RATES)))
    difference[~ready] = np.nan
    return Forecasts.of(
        len(fixtures),
        outcome=difference @ _OUTCOMES,
        difference=difference,
        reason=np.where(ready, "", TOO_LITTLE),
        **columns,
    )
