"""Naive Bayes with kernel densities, which scikit-learn does not have."""

from typing import Self

import numpy as np

from strategies.vocabulary.tables import Floats, Ints

_BINS = 128
# The share of each density that is spread evenly, so that no one odd value decides a match.
_FLOOR = 0.01


class KernelNaiveBayes:
    """Gaussian kernels on binned features. `bandwidth` multiplies Silverman's rule."""

    def __init__(self, bandwidth: float) -> None:
        self.bandwidth = bandwidth

    def fit(self, features: Floats, outcome: Ints) -> Self:
        self._low = features.min(axis=0)
        self._width = np.maximum(np.ptp(features, axis=0), 1e-9) / (_BINS - 1)
        bins = self._bins(features)
        self._prior = np.log(np.bincount(outcome) / len(outcome))
        reach = self.bandwidth * 1.06 * len(bins) ** -0.2 * np.maximum(bins.std(axis=0), 1)
        self._densities = [_density(bins[:, i], outcome, reach[i]) for i in range(len(reach))]
        return self

    def predict_proba(self, features: Floats) -> Floats:
        scores = np.tile(self._prior, (len(features), 1))
        for density, column in zip(self._densities, self._bins(features).T, strict=True):
            scores += density.take(column, axis=0)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def _bins(self, features: Floats) -> Ints:
        bins: Ints = np.rint((features - self._low) / self._width).clip(0, _BINS - 1).astype(int)
        return bins


def _density(bins: Ints, outcome: Ints, reach: float) -> Floats:
    """(bins, outcomes): the log density of one feature under each outcome."""
    counts = np.bincount(bins * 3 + outcome, minlength=_BINS * 3).reshape(_BINS, 3)
    steps = np.arange(_BINS)
    smooth = np.exp(-0.5 * np.minimum((steps[:, None] - steps) / reach, 30) ** 2) @ counts
    density: Floats = np.log((1 - _FLOOR) * smooth / smooth.sum(axis=0) + _FLOOR / _BINS)
    return density
