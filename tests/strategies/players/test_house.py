import numpy as np
import pytest
import statsmodels.api as sm

from strategies.players.house import HouseCoefficients, fit_house, house_rating
from strategies.vocabulary.errors import DataError
from tests.league import invented

MATCH = invented(1, teams=2)
STRIKER, BACK, KEEPER, SUBSTITUTE, UNUSED = ((0, 0, place) for place in (9, 2, 0, 11, 14))


def rated(goals=(0, 0), positions=MATCH.positions, minutes=MATCH.minutes, **counts):
    box = {"minutes": minutes}
    for name, (cell, count) in counts.items():
        box[name] = np.zeros(minutes.shape)
        box[name][cell] = count
    return house_rating(box, positions, np.array([goals]))


@pytest.mark.parametrize("positions", [MATCH.positions, np.full_like(MATCH.positions, "")])
@pytest.mark.parametrize(
    ("statistic", "cell", "sign"),
    [("assists", STRIKER, 1), ("saves", KEEPER, 1), ("red", BACK, -1), ("shots", SUBSTITUTE, 1)],
)
def test_each_statistic_counts_the_right_way_on_its_own(positions, statistic, cell, sign):
    none, one = (rated(positions=positions, **{statistic: (cell, n)})[cell] for n in (0, 1))
    assert sign * (one - none) > 0.02


def test_conceding_costs_a_defender_more_than_a_striker():
    cost = rated((0, 0)) - rated((0, 3))
    assert cost[BACK] > cost[STRIKER] > 0


def test_expected_goals_count_like_real_ones():
    box = {"minutes": MATCH.minutes, "goals": np.zeros(MATCH.minutes.shape)}
    box["xg"] = box["goals"].copy()
    before = house_rating(box, MATCH.positions, np.array([[0, 0]]))
    box["xg"][STRIKER] = 1
    change = house_rating(box, MATCH.positions, np.array([[0, 0]])) - before
    assert change[STRIKER] > 0.2
    assert change[0, 1, 2] < -0.05


def test_only_those_who_played_are_rated():
    ratings = rated(goals=(1, 0))
    assert np.isnan(ratings[UNUSED])
    assert 6 < ratings[SUBSTITUTE] < 7.5
    unknown = np.full(MATCH.minutes.shape, np.nan)
    assert np.isnan(rated(minutes=unknown)).all()
    assert np.isfinite(rated(minutes=unknown, shots=(STRIKER, 1))).sum() == 22


def test_any_subset_of_statistics_gets_its_own_least_squares_fit():
    played, random = invented(40), np.random.default_rng(0)
    shots = random.poisson(2, played.ratings.shape).astype(float)
    box = {"shots": shots, "goals": random.binomial(shots.astype(int), 0.2).astype(float)}
    box["rating"] = played.ratings + 0.6 * box["goals"]
    unplaced = np.full_like(played.positions, "")
    fitted = HouseCoefficients.from_json(fit_house(box, unplaced, played.goals, "").to_json())
    ours = house_rating({"shots": shots}, unplaced, played.goals, fitted)[..., :11].ravel()
    score = [played.goals, played.goals[:, ::-1], played.goals[:, ::-1] == 0]
    design = np.column_stack([shots[..., :11].ravel(), *(each.repeat(11) for each in score)])
    theirs = sm.OLS(box["rating"][..., :11].ravel(), sm.add_constant(design)).fit().fittedvalues
    assert ours == pytest.approx(theirs, abs=1e-3)


def test_ratings_with_no_box_score_cannot_be_fitted_to():
    played = invented(40)
    box = {"minutes": played.minutes, "rating": played.ratings}
    with pytest.raises(DataError, match="box score"):
        fit_house(box, played.positions, played.goals, "")


@pytest.mark.parametrize("text", ["", "[]", '{"features": ["goals"], "groups": {}}'])
def test_a_wrong_file_is_refused(text):
    with pytest.raises(DataError, match="refit house"):
        HouseCoefficients.from_json(text)
