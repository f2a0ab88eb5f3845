"""A small invented league in which each player's true quality is known."""

import csv

import numpy as np

from strategies.players.positions import KEEPER, layout
from strategies.vocabulary.tables import SQUAD, STARTERS, Played
from strategies.vocabulary.times import DAY, HOUR, day_start, match_date

START = day_start(1_690_020_000)
SHAPE = (KEEPER, *(position for row in layout("4-3-3") for position in row))
NAMED = 16  # of each squad


def invented(rounds=40, *, teams=6, leagues=("E0",), seed=0, gap=7 * DAY, bench=True):
    """Team t has players 100t+1 to 100t+16. With two leagues, some of them change club halfway."""
    random = np.random.default_rng(seed)
    clubs = np.arange(1, teams * len(leagues) + 1)
    squads = 100 * clubs[:, None] + np.arange(1, NAMED + 1)
    quality = np.zeros(squads.max() + 1)
    quality[squads] = random.normal(0, 0.15, squads.shape) + random.normal(0, 0.2, (len(clubs), 1))
    pairs, players = [], []
    for number in range(rounds):
        if number == rounds // 2 and len(leagues) > 1:
            squads[:, 3:6] = np.roll(squads[:, 3:6], teams, axis=0)
        drawn = random.permuted(clubs.reshape(-1, teams), axis=1).reshape(-1, 2)
        named = squads[drawn - 1]
        for side in named.reshape(-1, NAMED)[random.random(2 * len(drawn)) < 0.4]:
            rotated = [random.integers(1, STARTERS), random.integers(STARTERS, NAMED)]
            named[np.isin(named, side[rotated])] = side[rotated[::-1]]
        pairs.append(drawn)
        players.append(named)
    pairs, size = np.concatenate(pairs), rounds * len(clubs) // 2
    players = np.pad(np.concatenate(players), ((0, 0), (0, 0), (0, SQUAD - NAMED)))
    league = (pairs[:, 0] - 1) // teams
    minutes = np.zeros(players.shape, np.float32)
    minutes[..., :STARTERS], minutes[..., STARTERS : STARTERS + 2] = 90, 20
    ratings = 6.8 + quality[players] + random.normal(0, 0.4, players.shape)
    ratings += np.array([0.05, -0.05])[:, None] + 0.3 * league[:, None, None]
    strength = quality[players[..., :STARTERS]].sum(axis=2)
    goals = random.poisson(np.exp([0.35, 0.1] + 0.1 * (strength - strength[:, ::-1])))
    days = START + np.arange(rounds).repeat(len(clubs) // 2) * gap
    return Played.of(
        size,
        id=np.arange(size) + 1,
        kickoff=days + 9 * HOUR,
        league=np.array(leagues)[league],
        teams=pairs,
        announced=np.ones(size, bool),
        players=players,
        positions=np.tile(SHAPE, (size, 2, 1)),
        formation=np.full((size, 2), "4-3-3"),
        bench_complete=np.full(size, bench),
        taught=days + DAY,
        goals=goals,
        final=goals,
        ratings=np.where(minutes > 0, ratings, np.nan).round(1).astype(np.float32),
        minutes=minutes,
    )


def write_lineup_table(path, played, team_name, player_name):
    """Goals go to the last starter, so that there is a box score."""
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        file.write("source,league,date,home,away,home_goals,away_goals,bench_complete,side,")
        file.write("player_id,player,starter,position,formation,minutes,rating,goals\r\n")
        for row, side, place in np.argwhere(played.players):
            player, rating = played.players[row, side, place], played.ratings[row, side, place]
            table.writerow(
                (
                    *("invented", played.league[row], match_date(int(played.kickoff[row]))),
                    *map(team_name, played.teams[row]),
                    *(*played.goals[row], 1, ("home", "away")[side], player, player_name(player)),
                    *(int(place < STARTERS), SHAPE[place] if place < STARTERS else "", "4-3-3"),
                    *(played.minutes[row, side, place], "" if np.isnan(rating) else rating),
                    played.goals[row, side] * (place == STARTERS - 1),
                )
            )
