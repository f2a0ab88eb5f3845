"""A small invented league with odds, lineups and ratings, as imported history."""

from datetime import date, time, timedelta

import numpy as np

from strategies.skellam import difference_pmf
from strategies.vocabulary.observations import (
    Lineup,
    Market,
    Named,
    Performance,
    Pick,
    Quote,
    Result,
    Sighting,
    Stage,
    Teamsheet,
)
from strategies.vocabulary.times import uk_time

TEAMS = ("Northgate", "Southbank", "Eastfield", "Westmoor", "Hilltop", "Lakeside")
OPENING_DAY = date(2022, 8, 6)
SQUAD_SIZE = 14
SOURCE = "invented"


def season(weeks=100, seed=0, opening=OPENING_DAY):
    """Three matches each Saturday, at different times."""
    random = np.random.default_rng(seed)
    skill = random.normal(0, 0.25, (len(TEAMS), 1)) + random.normal(
        0, 0.3, (len(TEAMS), SQUAD_SIZE)
    )
    sightings = []
    for week in range(weeks):
        day = opening + timedelta(weeks=week)
        for hour, sides in zip((12, 15, 17), random.permutation(6).reshape(3, 2), strict=True):
            sightings.append(_match(random, skill, sides, uk_time(day, time(hour))))
    return sightings


def _match(random, skill, sides, kickoff):
    elevens = [random.permutation(SQUAD_SIZE)[:11] for _ in sides]
    gap = skill[sides[0], elevens[0]].mean() - skill[sides[1], elevens[1]].mean()
    rates = np.exp([0.4 + gap, 0.1 - gap])
    difference = difference_pmf(rates[:1], rates[1:])[0]
    truth = np.array([difference[16:].sum(), difference[15], difference[:15].sum()])
    quotes = tuple(
        Quote(book, Market.MATCH_ODDS, 0.0, _odds(random, truth, noise), stage)
        for stage, noise in ((Stage.PRECLOSING, 0.12), (Stage.CLOSING, 0.06))
        for book in ("bet365", "b", "c", "average")
    )
    players = [
        [(Named(f"{TEAMS[team]} {n}", f"{team}-{n}"), skill[team, n]) for n in eleven]
        for team, eleven in zip(sides, elevens, strict=True)
    ]
    sheets = [Teamsheet(tuple(Pick(player) for player, _ in side)) for side in players]
    box = tuple(
        Performance(player, 90, round(6.8 + level + random.normal(0, 0.4), 1))
        for side in players
        for player, level in side
    )
    return Sighting(
        SOURCE,
        "E0",
        kickoff,
        *(Named(TEAMS[team]) for team in sides),
        quotes=quotes,
        lineup=Lineup(*sheets, bench_complete=False),
        performances=box,
        result=Result.full_time(*random.poisson(rates).tolist()),
    )


def _odds(random, truth, noise):
    view = truth * np.exp(random.normal(0, noise, 3))
    return tuple((view.sum() / view / 1.03).clip(min=1.01).round(2).tolist())
