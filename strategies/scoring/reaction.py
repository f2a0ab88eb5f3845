"""How fast each book reacts to the lineups."""

from math import nan
from typing import NamedTuple

import numpy as np

from strategies.margins import fair
from strategies.vocabulary.tables import Floats, Texts

MINUTES = (1, 5, 15, 30)
FEWEST_MATCHES = 5


class Reaction(NamedTuple):
    book: str
    matches: int
    still_offered: dict[int, float]  # by minutes since the lineups: 1 if it has not moved at all


def reaction_curve(books: Texts, anchor: Floats, move: Floats, odds: Floats) -> list[Reaction]:
    """One less the slope of each book's real move on the predicted one.

    A row is one book in one match. `anchor` and `move` are in log(p_home / p_away), and `odds` is
    (n, len(MINUTES), 3), NaN where no price was seen.
    """
    chances = fair(odds)
    moved = np.log(chances[..., 0] / chances[..., 2]) - anchor[:, None]
    seen = np.isfinite(moved) & (np.abs(move) > 0)[:, None]
    curves = []
    for book in sorted(set(books)):
        counted = (seen & (books == book)[:, None]).T
        shares = {
            minutes: _still_offered(move[rows], moved[rows, column])
            for column, (minutes, rows) in enumerate(zip(MINUTES, counted, strict=True))
        }
        if np.isfinite(list(shares.values())).any():
            curves.append(Reaction(book, int(counted.any(axis=0).sum()), shares))
    return sorted(curves, key=lambda curve: -curve.matches)


def _still_offered(move: Floats, moved: Floats) -> float:
    return 1 - float(move @ moved / (move @ move)) if len(move) >= FEWEST_MATCHES else nan
