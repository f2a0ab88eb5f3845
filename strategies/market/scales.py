"""The scales on which prices are learned and moved.

Match odds are two numbers: supremacy, log(p_home / p_away), and the draw's level,
log(p_draw / sqrt(p_home * p_away)). A totals price on any line is one: the expected goals.
"""

import numpy as np
from scipy.special import gammaincinv

from strategies.vocabulary.tables import Consensus, Floats

_LOG_SHARES = np.array([[0.5, 0.0, -0.5], [0.0, 1.0, 0.0]])


def supremacy(outcome: Floats) -> Floats:
    return np.log(outcome[:, 0] / outcome[:, 2])


def draw_level(outcome: Floats) -> Floats:
    return np.log(outcome[:, 1] / np.sqrt(outcome[:, 0] * outcome[:, 2]))


def odds_factors(supremacies: Floats, draw_levels: Floats) -> Floats:
    """Home, draw and away in the right proportions. A move on both scales multiplies by these."""
    return np.exp(supremacies[:, None] * _LOG_SHARES[0] + draw_levels[:, None] * _LOG_SHARES[1])


def expected_goals(consensus: Consensus) -> Floats:
    """The Poisson mean behind a totals price: exact on a half line, and close between them."""
    return np.asarray(gammaincinv(consensus.total_line + 0.5, consensus.over))


def goal_tilt(supremacies: Floats, goals: Floats) -> Floats:
    """Half the log ratio of the Poisson rates that have this supremacy, to within 3%."""
    return supremacies / (2.095 + 0.454 * goals - 0.0172 * np.minimum(supremacies**2, 25))


def usual_goals(supremacies: Floats) -> Floats:
    """What shapes the winning margins when nothing is known of the total. It prices no total."""
    return 2.6 + 0.12 * np.minimum(supremacies**2, 25)


def shares(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
