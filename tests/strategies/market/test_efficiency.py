import numpy as np
import pytest

from strategies.market.efficiency import efficiency
from tests.support import teamsheet, teamsheet_json

PERIOD = ("--from", "2019-07-01", "--to", "2023-06-30")


def market(slope, size=6000, seed=0):
    random = np.random.default_rng(seed)
    priced = random.dirichlet([6, 4, 4], size) * 0.7 + 0.1
    truth = 1 / 3 + slope * (priced - 1 / 3)
    return 0.95 / priced, (random.random((size, 1)) > truth.cumsum(axis=1)[:, :2]).sum(axis=1)


def test_it_finds_a_planted_bias_either_way_and_none_in_a_fair_market():
    leagues = {"long": market(1.3), "short": market(0.7), "fair": market(1), "new": market(1, 30)}
    found = efficiency(leagues, "proportional")
    findings = ["longshots overbet", "favourites overbet", "no bias found", "too few matches"]
    assert [each.finding for each in found] == findings
    assert found[0].low < 1.3 < found[0].high
    assert found[0].favourites > found[0].longshots
    assert found[2].margin == pytest.approx(1 / 0.95 - 1)


def test_many_fair_leagues_do_not_add_up_to_a_finding():
    found = efficiency({str(seed): market(1, 500, seed) for seed in range(100)}, "proportional")
    assert 1 <= sum(not each.low < 1 < each.high for each in found) <= 11
    assert {each.finding for each in found} == {"no bias found"}


def test_the_command_on_real_seasons(real_db):
    ask = ("--db", real_db, "efficiency", "--league", "E0,SP1", *PERIOD)
    england, _ = teamsheet_json(*ask, "--book", "B365", "--closing")["leagues"]
    assert england["matches"] == 1520
    assert england["low"] < 1 < england["high"]
    assert 0.04 < england["margin"] < 0.07
    assert "no bias found" in teamsheet(*ask).stdout
    assert "another --book" in teamsheet(*ask, "--book", "nobody", ok=False).stderr
