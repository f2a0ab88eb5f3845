import numpy as np
import pytest
from scipy import stats

from strategies.forecast import DIFFERENCES, GOALS, TOTALS
from strategies.registry import create
from strategies.vocabulary.errors import DataError
from tests.strategies.teams.seasons import (
    BASE,
    GOAL_MODELS,
    HOME,
    after,
    fixtures,
    outcomes,
    simulate,
    strengths,
    table,
    taught,
)

PLAIN = {"priors": False, "decay": 0, "years": 100}
LAWS = [*((name, {}) for name in GOAL_MODELS), ("bivariate-poisson", {"inflated": True})]


def dixon_coles(random, rates, rho=-0.12):
    goals = random.poisson(rates)
    ceiling = 1 - rho * np.maximum(rates.prod(axis=1), 1)
    waiting = np.ones(len(rates), bool)
    while waiting.any():
        goals[waiting] = random.poisson(rates[waiting])
        scores = [(goals == score).all(axis=1) for score in ((0, 0), (0, 1), (1, 0), (1, 1))]
        tau = 1 + rho * np.select(scores, [-rates.prod(axis=1), *rates.T, -1])
        waiting &= random.random(len(rates)) * ceiling > tau
    return goals


def bivariate(random, rates):
    return random.poisson(rates) + random.poisson(0.2, (len(rates), 1))


def inflated(random, rates):
    drawn = random.random((len(rates), 1)) < 0.1
    return np.where(drawn, random.poisson(1.4, drawn.shape), bivariate(random, rates))


def overdispersed(random, rates):
    return random.poisson(rates * random.gamma(1 / 0.2, 0.2, rates.shape))


def weibull(random, rates, shape=1.2, kappa=1.5):
    """Counts of real Weibull waits, put in the order of draws from Frank's copula."""
    first, level = random.random((2, len(rates)))
    bent = level * np.expm1(-kappa) / (level + (1 - level) * np.exp(-kappa * first))
    shares = np.column_stack([first, -np.log1p(bent) / kappa])
    # A side scores n goals if n standard waits sum to less than rate ** (1 / shape).
    sums = np.sort(random.weibull(shape, (100_000, 15)).cumsum(axis=1), axis=0)
    return (sums[((1 - shares) * len(sums)).astype(int)] < rates[..., None] ** (1 / shape)).sum(2)


@pytest.mark.parametrize(
    ("name", "settings", "law", "truth"),
    [
        ("poisson", {}, None, {}),
        ("dixon-coles", {}, dixon_coles, {"rho": (-0.12, 0.025)}),
        ("bivariate-poisson", {}, bivariate, {"covariance": (0.2, 0.03)}),
        (
            "bivariate-poisson",
            {"inflated": True},
            inflated,
            {"covariance": (0.2, 0.04), "inflation": (0.1, 0.015), "draw_rate": (1.4, 0.12)},
        ),
        ("negative-binomial", {}, overdispersed, {"dispersion": (0.2, 0.025)}),
        ("weibull", {}, weibull, {"shape": (1.2, 0.025), "kappa": (1.5, 0.15)}),
    ],
)
def test_known_parameters_are_recovered(name, settings, law, truth):
    played = simulate(rounds=150, law=law, a_day=66)
    model, now = taught(name, played, **PLAIN, **settings), after(played)
    fitted, rated = model.parameters("E0", now), model.ratings(now)
    for parameter, (value, margin) in ({"home": (HOME, 0.035)} | truth).items():
        assert fitted[parameter] == pytest.approx(value, abs=margin), parameter
    style = (rated.attack - rated.defence).mean()
    assert fitted["base"] + style == pytest.approx(BASE, abs=0.04)
    assert rated.strength - rated.strength.mean() == pytest.approx(
        strengths()[rated.team - 1], abs=0.04
    )


@pytest.mark.parametrize(("name", "settings"), LAWS)
def test_slopes_are_those_of_the_grid(name, settings):
    model, random = create(name, settings), np.random.default_rng(0)
    rates, weight = random.uniform(0.5, 2.5, (2, 200)), random.random(200)
    goals, own = random.poisson(rates), np.array([each.centre + 0.05 for each in model.own])

    def likelihood(rates, own):
        return weight * np.log(model.grid(rates, own)[range(200), *goals])

    by_rate, by_own = model.slopes(goals, weight)(rates, own)
    for side, nudge in enumerate(np.exp(1e-5 * np.eye(2))[..., None]):
        rise = likelihood(rates * nudge, own) - likelihood(rates / nudge, own)
        assert by_rate[side] == pytest.approx(rise / 2e-5, abs=1e-5)
    for slope, nudge in zip(by_own, 1e-5 * np.eye(len(own)), strict=True):
        rise = likelihood(rates, own + nudge) - likelihood(rates, own - nudge)
        assert slope == pytest.approx(rise.sum() / 2e-5, abs=1e-4)


def test_without_priors_poisson_is_the_weighted_glm():
    from statsmodels.genmod import families, generalized_linear_model

    played = simulate()
    model, now = taught("poisson", played, priors=False, decay=0.003), after(played)
    scorer, opponent = (
        np.eye(12)[teams.ravel() - 1] for teams in (played.teams, played.teams[:, ::-1])
    )
    design = np.column_stack([scorer, opponent[:, 1:], np.tile([1, 0], len(played))])
    weight = np.exp(-0.003 * (now - played.kickoff) / 86400).repeat(2)
    glm = generalized_linear_model.GLM(
        played.goals.ravel(), design, families.Poisson(), freq_weights=weight
    ).fit()
    assert model.rates(played, now).ravel() == pytest.approx(glm.mu, rel=1e-6)
    assert model.log_likelihood("E0", now) == pytest.approx(glm.llf)


@pytest.mark.parametrize(("name", "settings"), LAWS[1:])
def test_a_law_that_contains_poisson_fits_no_worse(name, settings):
    # Capped goals are underdispersed, which presses some parameters against their limits.
    played = simulate(law=lambda random, rates: random.binomial(5, rates.clip(max=4) / 5))
    wider, poisson = taught(name, played, **PLAIN, **settings), taught("poisson", played, **PLAIN)
    now = after(played)
    assert wider.log_likelihood("E0", now) > poisson.log_likelihood("E0", now) - 0.02


def test_grids_agree_with_scipy():
    rates = np.array([[1.7], [0.9]])
    poisson = np.outer(*stats.poisson.pmf(GOALS, rates))
    assert create("poisson").grid(rates, [])[0] == pytest.approx(poisson)
    assert create("weibull").grid(rates, np.array([1, 0]))[0] == pytest.approx(poisson, abs=1e-7)
    spread = np.outer(*stats.nbinom.pmf(GOALS, 4, 4 / (4 + rates)))
    assert create("negative-binomial").grid(rates, np.array([0.25]))[0] == pytest.approx(spread)


@pytest.mark.parametrize("name", [*GOAL_MODELS, "dynamic"])
def test_every_distribution_comes_from_the_one_grid(name):
    played = simulate()
    priced = taught(name, played).forecast(fixtures([(12, 1)], after(played)), after(played))
    grid = priced.grid[0]
    assert grid.sum() == pytest.approx(1)
    assert priced.difference[0] == pytest.approx([grid.trace(-each) for each in DIFFERENCES])
    assert priced.total[0] == pytest.approx([grid[::-1].trace(each - 15) for each in TOTALS])
    assert priced.outcome[0, :2] == pytest.approx([np.tril(grid, -1).sum(), grid.trace()])


def test_matches_before_history_from_change_nothing():
    played, short = simulate(rounds=6), {"years": 1, "national_years": 1}
    recent = played[played.kickoff >= create("dixon-coles", short).history_from(after(played))]
    assert len(recent) < len(played) / 2
    whole, part = (
        outcomes("dixon-coles", each, [(1, 2)], settings=short) for each in (played, recent)
    )
    assert whole == pytest.approx(part, abs=1e-9)


def test_parameters_of_a_league_never_taught():
    with pytest.raises(DataError, match="not enough history to fit SP1"):
        taught("poisson", simulate()).parameters("SP1", after(simulate()))


def test_too_many_teams_for_one_fit_are_refused():
    played = table(np.arange(2002).reshape(-1, 2), np.ones(2002), np.zeros(1001))
    with pytest.raises(DataError, match="over 2,000 teams"):
        outcomes("poisson", played, [(1, 2)])
