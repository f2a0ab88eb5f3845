import numpy as np
import pytest

from strategies.forecast import Forecasts
from strategies.markets import chances, price_list, settle
from strategies.teams.grids import from_grids
from strategies.vocabulary.errors import ConfigError

# What 100 staked at 2.0 returns. A quarter line is half the stake on each neighbouring line.
RETURNS = {200: "won", 150: "half-won", 100: "push", 50: "half-lost", 0: "lost"}
HANDICAPS = {
    # The home side's line: at 0-2, 0-1, 1-1, 1-0, 2-0 and 3-0
    -2: (0, 0, 0, 0, 100, 200),
    -1.75: (0, 0, 0, 0, 150, 200),
    -1.5: (0, 0, 0, 0, 200, 200),
    -1.25: (0, 0, 0, 50, 200, 200),
    -1: (0, 0, 0, 100, 200, 200),
    -0.75: (0, 0, 0, 150, 200, 200),
    -0.5: (0, 0, 0, 200, 200, 200),
    -0.25: (0, 0, 50, 200, 200, 200),
    0: (0, 0, 100, 200, 200, 200),
    0.25: (0, 0, 150, 200, 200, 200),
    0.5: (0, 0, 200, 200, 200, 200),
    0.75: (0, 50, 200, 200, 200, 200),
    1: (0, 100, 200, 200, 200, 200),
    1.25: (0, 150, 200, 200, 200, 200),
    1.75: (50, 200, 200, 200, 200, 200),
}
OVERS = {
    2: (100, 0, 100, 0, 100, 200),
    2.25: (50, 0, 50, 0, 50, 200),
    2.5: (0, 0, 0, 0, 0, 200),
    2.75: (0, 0, 0, 0, 0, 150),
    3: (0, 0, 0, 0, 0, 100),
}
SCORES = ((0, 2), (0, 1), (1, 1), (1, 0), (2, 0), (3, 0))
CHANCES = (0.05, 0.1, 0.3, 0.25, 0.2, 0.1)
LINES = [
    *(("handicap", "home", "away", *row) for row in HANDICAPS.items()),
    *(("total", "over", "under", *row) for row in OVERS.items()),
]
each_line = pytest.mark.parametrize(("market", "first", "second", "line", "returns"), LINES)


def forecast():
    grid = np.zeros((1, 16, 16))
    grid[0, *np.transpose(SCORES)] = CHANCES
    return from_grids(grid)


@each_line
def test_settlement_follows_the_table(market, first, second, line, returns):
    for score, paid in zip(SCORES, returns, strict=True):
        assert settle(market, first, line, 2.0, 100, score) == (RETURNS[paid], paid)
        assert settle(market, second, line, 2.0, 100, score) == (RETURNS[200 - paid], 200 - paid)


@each_line
def test_expected_value_follows_the_table(market, first, second, line, returns):
    expected = np.dot(CHANCES, returns) / 100 - 1
    assert chances(forecast(), market, first, line).edge(2.0) == pytest.approx([expected])
    assert chances(forecast(), market, second, line).edge(2.0) == pytest.approx([-expected])


def test_half_a_win_pays_half_the_winnings():
    assert settle("handicap", "home", -0.75, 1.9, 1000, (1, 0)) == ("half-won", 1450)


def test_side_markets_come_from_the_same_grid():
    prices = price_list(forecast(), most_goals=2)
    found = {(each.market, each.selection): each.chances.probability[0] for each in prices}
    expected = {
        ("double-chance", "home-draw"): 0.85,
        ("double-chance", "home-away"): 0.7,
        ("double-chance", "draw-away"): 0.45,
        ("draw-no-bet", "home"): 0.55 / 0.7,
        ("draw-no-bet", "away"): 0.15 / 0.7,
        ("both-teams-score", "yes"): 0.3,
        ("both-teams-score", "no"): 0.7,
        ("correct-score", "2-0"): 0.2,
        ("correct-score", "0-2"): 0.05,
        ("correct-score", "other"): 0.1,
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected)


def test_a_model_without_a_grid_prices_only_what_it_can():
    prices = price_list(Forecasts.of(1, outcome=np.array([[0.5, 0.3, 0.2]])))
    priced = {each.market for each in prices if np.isfinite(each.chances.win[0])}
    assert priced == {"1x2", "double-chance", "draw-no-bet"}


@pytest.mark.parametrize("wrong", [{"totals": [2.6]}, {"handicaps": [np.nan]}, {"most_goals": 16}])
def test_impossible_lines_are_refused(wrong):
    with pytest.raises(ConfigError):
        price_list(forecast(), **wrong)
