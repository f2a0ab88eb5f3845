"""Figures that no player can have earned. One rating of 71 for 7.1 would tilt every other."""

import numpy as np

from strategies.vocabulary.tables import Flags, Floats

_MOST = 150  # minutes, and so of anything else that a box score counts
_USUAL_SCALE, _NEARLY_ALL = 10, 0.9


def impossible(column: str, values: Floats) -> Flags:
    """Ratings are judged only if the whole column shows them to be out of ten."""
    if column != "rating":
        return (values < 0) | (values > _MOST)
    rated = np.isfinite(values) & (values != 0)
    off_scale = (values <= 0) | (values > _USUAL_SCALE)
    out_of_ten = (rated & ~off_scale).sum() >= _NEARLY_ALL * rated.sum()
    return off_scale if out_of_ten else np.zeros(len(values), bool)
