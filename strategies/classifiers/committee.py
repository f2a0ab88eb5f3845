"""Fitting classifiers alone or together, so that the order of neutral sides never matters."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from strategies.classifiers.features import Design
from strategies.classifiers.learners import LEARNERS, Estimator, Shape
from strategies.vocabulary.tables import Floats, Ints

Builder = Callable[[Shape], Estimator]

FOLDS = 3
# No outcome is ever ruled out, whatever a count of neighbours or leaves may say.
_FLOOR = 0.001
_CHUNK = 20_000


class Fitted:
    """One estimator. It sees each neutral match both ways round, and averages the two."""

    def __init__(self, build: Builder, design: Design, outcome: Ints) -> None:
        features = np.vstack([design.features, design.mirrored[design.neutral]])
        self._estimator = build(Shape(*features.shape))
        with warnings.catch_warnings():
            # The network is stopped early on purpose.
            warnings.simplefilter("ignore", ConvergenceWarning)
            self._estimator.fit(features, np.concatenate([outcome, 2 - outcome[design.neutral]]))

    def predict(self, design: Design) -> Floats:
        # In double precision a row's result is the same, to rounding, in any company.
        features = np.vstack([design.features, design.mirrored[design.neutral]], dtype=float)
        chunks = np.array_split(features, len(features) // _CHUNK + 1)
        both = np.vstack([self._estimator.predict_proba(chunk) for chunk in chunks], dtype=float)
        both = both / both.sum(axis=1, keepdims=True) * (1 - 3 * _FLOOR) + _FLOOR
        outcome: Floats = both[: len(design)]
        outcome[design.neutral] = (outcome[design.neutral] + both[len(design) :, ::-1]) / 2
        return outcome


class Committee:
    """Classifiers, and an estimator that combines them, fitted to their out-of-fold forecasts."""

    def __init__(
        self, settings: Mapping[str, float], chair: Builder | None, design: Design, outcome: Ints
    ) -> None:
        builders = [builder(name, value) for name, value in settings.items()]
        self._members = [Fitted(build, design, outcome) for build in builders]
        self._chair = None
        if chair:
            fold = deal(outcome, FOLDS)
            opinions = [out_of_fold(build, design, outcome, fold) for build in builders]
            self._chair = Fitted(chair, of_opinions(opinions, design), outcome)

    def predict(self, design: Design) -> Floats:
        opinions = [member.predict(design) for member in self._members]
        return self._chair.predict(of_opinions(opinions, design)) if self._chair else opinions[0]


def builder(name: str, value: float) -> Builder:
    return partial(LEARNERS[name].build, value)


def deal(outcome: Ints, folds: int, rng: np.random.Generator | None = None) -> Ints:
    """A fold for each match, with the same mix of outcomes in all."""
    order = rng.permutation(len(outcome)) if rng else np.arange(len(outcome))
    fold = np.empty(len(outcome), int)
    fold[order[np.argsort(outcome[order], kind="stable")]] = np.arange(len(outcome)) % folds
    return fold


def out_of_fold(build: Builder, design: Design, outcome: Ints, fold: Ints) -> Floats:
    forecasts = np.empty((len(outcome), 3))
    for held_out in (fold == each for each in np.unique(fold)):
        fitted = Fitted(build, design[~held_out], outcome[~held_out])
        forecasts[held_out] = fitted.predict(design[held_out])
    return forecasts


def of_opinions(opinions: Sequence[Floats], design: Design) -> Design:
    """The classifiers' log odds, as the features of whatever combines them."""
    logs = np.log(np.stack(opinions, axis=1))
    logs -= logs.mean(axis=2, keepdims=True)
    flat = (len(design), -1)
    return Design(logs.reshape(flat), logs[..., ::-1].reshape(flat), design.neutral)
