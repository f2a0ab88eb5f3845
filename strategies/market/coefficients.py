"""The fitted numbers that the market models start from. `benchmarks/market_fit.py` writes them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Self

from strategies.market.scales import SCALES
from strategies.market.squads import Selection
from strategies.market.track import Dynamics

FILE = "coefficients.json"

# Each term's prior mean and variance.
Prior = Mapping[str, tuple[float, float]]


@dataclass(frozen=True)
class Coefficients:
    dynamics: Mapping[str, Dynamics]  # by scale
    selection: Selection
    moves: Mapping[str, Prior]  # by regression

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> Self:
        dynamics = {scale: Dynamics(**document[scale]) for scale in SCALES}
        return cls(dynamics, Selection(**document["selection"]), document["moves"])


@cache
def shipped() -> Coefficients:
    text = files("strategies.market").joinpath(FILE).read_text("utf-8")
    return Coefficients.from_document(json.loads(text))
