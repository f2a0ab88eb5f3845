"""The Skellam regression: each side's log scoring rate is linear in the same covariates."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from strategies.skellam import Curve, likelihood, maximise
from strategies.vocabulary.tables import Floats, Ints

TERMS = ("intercept", "starters", "bench")
# Holmes and McHale's estimates on standardised covariates: the home rate's, then the away rate's.
PUBLISHED = np.array([[0.3670, 0.2493, 0.0583], [0.0500, -0.3403, -0.0635]])


class Prior(NamedTuple):
    """Each is shaped like the coefficients. A sign of 1 or -1 keeps one on that side of zero."""

    mean: Floats
    precision: Floats
    signs: Floats


def curve(design: Floats, difference: Ints, weights: Floats, coefficients: Floats) -> Curve:
    """The weighted log-likelihood of a (k, n) design at 2k coefficients."""
    each = likelihood(difference, coefficients.reshape(2, -1) @ design)
    weighted, size = design * weights, len(design)
    information = np.tile(-(weighted * each.overlap) @ design.T, (2, 2))
    information[:size, :size] += (weighted * each.rate[0]) @ design.T
    information[size:, size:] += (weighted * each.rate[1]) @ design.T
    return Curve(float(weights @ each.log), (each.slope @ weighted.T).ravel(), information)


def fit(
    design: Floats, difference: Ints, weights: Floats, prior: Prior, start: Floats | None = None
) -> Floats:
    """(2, k): the coefficients that are likeliest under the prior."""
    data = partial(curve, design, difference, weights)
    return most_probable(data, prior, prior.mean if start is None else start).reshape(2, -1)


def most_probable(log_likelihood: Callable[[Floats], Curve], prior: Prior, start: Floats) -> Floats:
    mean, precision, signs = (part.ravel() for part in prior)

    def posterior(point: Floats) -> Curve:
        value, gradient, information = log_likelihood(point)
        pull = precision * (point - mean)
        penalty = float(pull @ (point - mean)) / 2
        return Curve(value - penalty, gradient - pull, information + np.diag(precision))

    return maximise(posterior, start.ravel(), signs)
