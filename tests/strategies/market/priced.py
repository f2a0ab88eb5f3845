"""An invented league with prices. Its close knows the truth, and its anchor is slow and noisy."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from strategies.market.scales import goals_at, outcome_at
from strategies.vocabulary.tables import SQUAD, STARTERS, Consensus, Played
from strategies.vocabulary.times import DAY, HOUR, day_start, preclosing_time

SATURDAY = day_start(1_691_220_000)
STAR, STAND_IN = 1, 12  # a team's players are 100 times its number, plus these
STAR_WORTH = 0.3


class League(NamedTuple):
    past: Played
    next_round: Played

    @property
    def now(self):
        return day_start(int(self.next_round.kickoff[0]))

    def fixtures(self, **changes):
        fixtures = self.next_round.before_kickoff()
        return replace(fixtures, **{"latest": fixtures.anchor} | changes)


def quoted(place, at, **others):
    goals = goals_at(place)
    over = 1 - np.exp(-goals) * (1 + goals + goals**2 / 2)
    size = len(place)
    lines = {"total_line": np.full(size, 2.5), "over": over, "books": np.full(size, 5)}
    return Consensus.of(size, outcome=outcome_at(place), at=at, **lines | others)


def season(rounds=30, *, code="E0", first_team=1, lineups=True, seed=0, start=SATURDAY):
    """Twelve teams. Each rests its star one match in four, which only the close knows."""
    random, size = np.random.default_rng(seed), 6 * rounds
    pairs = np.concatenate([random.permutation(12).reshape(6, 2) for _ in range(rounds)])
    strength, tempo = np.linspace(-0.8, 0.8, 12), random.normal(0, 0.05, 12)
    rested = (random.random((size, 2)) < 0.25) & lineups
    usual = np.column_stack([0.4 + strength[pairs] @ [1, -1], np.zeros(size), tempo[pairs].sum(1)])
    truth = usual - np.outer(STAR_WORTH * rested @ [1, -1], [1, 0, 0])
    kickoff = start + np.arange(rounds).repeat(6) * 7 * DAY + 8 * HOUR
    due = np.array([preclosing_time(each) for each in kickoff.tolist()])
    goals = random.poisson(1.3 * np.exp(0.3 * np.outer(truth[:, 0], [1, -1])))
    return Played.of(
        size,
        id=np.arange(size) + 1000 * first_team,
        kickoff=kickoff,
        league=np.full(size, code),
        teams=pairs + first_team,
        taught=kickoff + 16 * HOUR,
        goals=goals,
        final=goals,
        anchor=quoted(usual + random.normal(0, 1, (size, 3)) * [0.12, 0.02, 0.02], due),
        close=quoted(truth + random.normal(0, 1, (size, 3)) * [0.03, 0.01, 0.01], kickoff - 60),
        **(_lineups(pairs + first_team, rested, random) if lineups else {}),
    )


def league(rounds=30, **options):
    played = season(rounds + 1, **options)
    return League(played[:-6], played[-6:])


def _lineups(teams, rested, random):
    players = np.zeros((*teams.shape, SQUAD), np.int32)
    players[..., :STARTERS] = 100 * teams[..., None] + np.arange(1, STARTERS + 1)
    players[..., 0] += (STAND_IN - STAR) * rested
    ratings = 6.7 + 0.7 * (players % 100 == STAR) + random.normal(0, 0.3, players.shape)
    return {
        "announced": np.ones(len(teams), bool),
        "players": players,
        "ratings": np.where(players > 0, ratings, np.nan).astype(np.float32),
    }


def taught(model, played):
    model.learn(played)
    return model
