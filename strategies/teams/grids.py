"""Score grids, and the forecasts that follow from them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from strategies.forecast import DIFFERENCES, GOALS, TOTALS, Forecasts
from strategies.teams.base import UNSEEN
from strategies.vocabulary.tables import Flags, Floats, Ints

# Whatever the ratings, a side's rate stays where a grid can hold it and no result is ruled out.
RATE_LIMITS = (0.03, 9.0)

LOG_FACTORIALS = np.log(GOALS.clip(min=1)).cumsum()

_POISSON_TERMS = np.array([GOALS, np.full(len(GOALS), -1), -LOG_FACTORIALS])
_DIFFERENCE_OF = np.subtract.outer(GOALS, GOALS).reshape(-1, 1) == DIFFERENCES
_TOTAL_OF = np.add.outer(GOALS, GOALS).reshape(-1, 1) == TOTALS
_BOTH_OF = np.hstack([_DIFFERENCE_OF, _TOTAL_OF]).astype(float)
_OUTCOME_OF = (np.sign(DIFFERENCES)[:, None] == [1, 0, -1]).astype(float)


def poisson_pmf(rates: Floats) -> Floats:
    """The chance of each number of goals, along a new last axis."""
    logs: Floats = np.stack([np.log(rates), rates, np.ones_like(rates)], axis=-1) @ _POISSON_TERMS
    return np.exp(logs, out=logs)


def independent(pmf: Floats) -> Floats:
    """The grids of two sides, (2, n, goals), that score independently."""
    return np.asarray(np.einsum("nh,na->nha", pmf[0], pmf[1]))


def dixon_coles_grid(rates: Floats, rho: float) -> Floats:
    """Poisson grids with chance moved among the four lowest scores, as far as none runs out."""
    grid = independent(poisson_pmf(rates))
    room = np.minimum(grid[:, 0, 1], grid[:, 1, 0]) if rho < 0 else grid[:, :2, :2].min((1, 2))
    moved = (rho * grid[:, 1, 1]).clip(-0.95 * room, 0.95 * room)
    grid[:, :2, :2] += moved[:, None, None] * np.array([[-1, 1], [1, -1]])
    return grid


def from_grids(grid: Floats) -> Forecasts:
    """Forecasts from grids, which are scaled in place to make up for scores beyond them."""
    flat = grid.reshape(len(grid), len(GOALS) ** 2)
    both = flat @ _BOTH_OF
    difference, total = both[:, : len(DIFFERENCES)], both[:, len(DIFFERENCES) :]
    scale = 1 / total.sum(axis=1, keepdims=True)
    both *= scale
    flat *= scale
    return Forecasts.of(
        len(grid),
        outcome=difference @ _OUTCOME_OF,
        difference=difference,
        total=total,
        grid=flat.reshape(grid.shape),
    )


def noted(forecasts: Forecasts, unseen: Flags) -> Forecasts:
    """With a caveat on each match that has a team never seen."""
    return replace(forecasts, note=np.where(unseen, UNSEEN, "")) if unseen.any() else forecasts


def in_order(parts: Sequence[tuple[Ints, Forecasts]]) -> Forecasts:
    """One table from forecasts that were made group by group, each beside its rows."""
    if len(parts) < 2:
        return parts[0][1] if parts else Forecasts.of(0)
    rows, forecasts = zip(*parts, strict=True)
    return Forecasts.joined(forecasts)[np.concatenate(rows).argsort()]
