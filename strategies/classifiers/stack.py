"""All eight classifiers, combined by gradient boosting on their out-of-fold forecasts."""

from dataclasses import dataclass

from strategies.classifiers.base import Classifier
from strategies.classifiers.committee import Builder
from strategies.classifiers.learners import LEARNERS, stacker


@dataclass(kw_only=True)
class Stack(Classifier):
    def members(self) -> dict[str, float]:
        return {name: learner.default for name, learner in LEARNERS.items()}

    def chair(self) -> Builder:
        return stacker
