from dataclasses import replace

import numpy as np
import pytest

from strategies.market.scales import supremacy
from strategies.market.taught import MarketTaught
from strategies.markets import chances
from strategies.vocabulary.tables import Consensus, Played
from tests.strategies.market.priced import STAND_IN, STAR, STAR_WORTH, league, season, taught

WORLD = league(60)
MODEL = taught(MarketTaught(), WORLD.past)


def with_home_player(number):
    fixtures = WORLD.fixtures()
    fixtures.players[:, 0, 0] = 100 * fixtures.teams[:, 0] + number
    return MODEL.forecast(fixtures, WORLD.now)


def test_it_comes_nearer_the_close_than_a_noisy_early_price_does():
    played, model, errors = season(60), MarketTaught(), []
    for day in played.by_day():
        ours = model.forecast(day.before_kickoff(), int(day.kickoff[0]))
        errors.append([(each.outcome - day.close.outcome) ** 2 for each in (ours, day.anchor)])
        model.learn(day)
    ours, early = np.mean(errors[20:], axis=(0, 2, 3))
    assert ours < 0.5 * early


def test_it_never_reads_the_odds_of_the_match_that_it_prices():
    blind = WORLD.fixtures(anchor=Consensus.of(6), latest=Consensus.of(6))
    seeing = MODEL.forecast(WORLD.fixtures(eve=WORLD.next_round.close), WORLD.now)
    assert (MODEL.forecast(blind, WORLD.now).outcome == seeing.outcome).all()


def test_a_rested_star_costs_what_the_market_has_charged_for_him():
    starts, rests = with_home_player(STAR), with_home_player(STAND_IN)
    cost = supremacy(starts.outcome) - supremacy(rests.outcome)
    assert cost.mean() == pytest.approx(STAR_WORTH, rel=0.3)
    assert (rests.surprise[:, 0] < 0).all()
    assert (rests.lineup_gap < starts.lineup_gap).all()


def test_before_the_announcement_it_prices_the_expected_eleven():
    before = MODEL.forecast(WORLD.fixtures(announced=np.zeros(6, bool)), WORLD.now)
    fixtures = WORLD.fixtures()
    fixtures.players[..., 0] = 100 * fixtures.teams + [STAR, STAND_IN]
    best = MODEL.forecast(fixtures, WORLD.now)
    fixtures.players[..., 0] = 100 * fixtures.teams + [STAND_IN, STAR]
    worst = MODEL.forecast(fixtures, WORLD.now)
    assert (np.diff([each.outcome[:, 0] for each in (worst, before, best)], axis=0) > 0).all()
    assert np.isnan(before.surprise).all()


def test_totals_come_from_totals_prices_or_not_at_all():
    over = chances(MODEL.forecast(WORLD.fixtures(), WORLD.now), "total", "over", 2.5).probability
    assert over == pytest.approx(WORLD.next_round.close.over, abs=0.04)
    close = Consensus.of(len(WORLD.past), outcome=WORLD.past.close.outcome)
    model = taught(MarketTaught(), replace(WORLD.past, close=close, anchor=close))
    forecasts = model.forecast(WORLD.fixtures(), WORLD.now)
    assert np.isnan(forecasts.total).all()
    assert np.isfinite(forecasts.difference).all()


def test_a_league_with_few_prices_is_a_pass():
    forecasts = taught(MarketTaught(), WORLD.past[:12]).forecast(WORLD.fixtures(), WORLD.now)
    assert set(forecasts.reason) == {"not enough history"}
    assert np.isnan(forecasts.outcome).all()


def test_the_best_team_of_the_division_below_arrives_as_an_underdog():
    top, below = season(lineups=False), season(code="E1", first_team=21, lineups=False)
    both = Played.joined([top, below])
    model = taught(MarketTaught(), both[np.argsort(both.taught, kind="stable")])
    middling, champion, stranger = 7, 32, 99
    teams = np.array([[champion, middling], [stranger, middling]])
    summer = int(top.kickoff[-1]) + 90 * 86400
    fixtures = replace(top[:2].before_kickoff(), teams=teams, kickoff=np.full(2, summer))
    forecasts = model.forecast(replace(fixtures, neutral=np.ones(2, bool)), summer)
    assert (supremacy(forecasts.outcome) < 0).all()
    assert (forecasts.outcome > 0.15).all()
    assert [bool(note) for note in forecasts.note] == [False, True]


def test_a_close_typed_the_wrong_way_round_is_mostly_shrugged_off():
    outcome = WORLD.past.close.outcome.copy()
    row = len(outcome) - 6 + np.abs(supremacy(outcome[-6:])).argmax()
    outcome[row] = outcome[row, ::-1]
    mistyped = replace(WORLD.past, close=replace(WORLD.past.close, outcome=outcome))
    rematch = replace(WORLD.past[row : row + 1].before_kickoff(), kickoff=np.array([WORLD.now]))
    models = (taught(MarketTaught(), mistyped), MODEL)
    misled, clean = (supremacy(each.forecast(rematch, WORLD.now).outcome)[0] for each in models)
    assert abs(misled - clean) < 0.3 * abs(2 * supremacy(outcome)[row])
