"""Invented internationals between real countries, whose strength falls in the order given."""

from datetime import date, timedelta

import numpy as np

from bot.importers.files import File
from bot.importers.importing import import_file
from strategies.vocabulary.tables import Played
from strategies.vocabulary.times import DAY, day_start, uk_time

HEADER = "date,home_team,away_team,home_score,away_score,tournament,city,country,neutral\n"
EIGHT = ("Brazil", "France", "Spain", "Japan", "Ghana", "Peru", "Canada", "Fiji")


def rounds(teams, last, weeks, seed=0):
    """Everyone plays once a week. Each row is a day, two team numbers, goals and neutrality."""
    rng, strength = np.random.default_rng(seed), np.linspace(0.5, -0.5, teams)
    for week in range(weeks, 0, -1):
        for home, away in rng.permutation(teams).reshape(-1, 2).tolist():
            neutral = bool(rng.random() < 0.3)
            lead = strength[home] - strength[away] + 0.15 * (not neutral)
            goals = rng.poisson(1.2 * np.exp([lead, -lead])).tolist()
            yield last - timedelta(weeks=week), home, away, goals, neutral


def results_csv(names=EIGHT, last=date(2030, 6, 1), weeks=100):
    return HEADER + "".join(
        f"{day},{names[home]},{names[away]},{goals[0]},{goals[1]},Qualification,,,{neutral}\n"
        for day, home, away, goals, neutral in rounds(len(names), last, weeks)
    )


def played(teams=8, weeks=100, league="INT"):
    day, home, away, goals, neutral = zip(*rounds(teams, date(2030, 6, 1), weeks), strict=True)
    kickoff, size = np.array([uk_time(each) for each in day]), len(day)
    return Played.of(
        size,
        id=np.arange(size),
        kickoff=kickoff,
        league=np.full(size, league),
        teams=np.column_stack([home, away]) + 1,
        neutral=np.array(neutral),
        taught=np.array([day_start(each) + DAY for each in kickoff.tolist()]),
        goals=np.array(goals),
        final=np.array(goals),
    )


def imported(db, text, now=2_000_000_000):
    """Import a text, and return the file with its faults and the tally."""
    file = File("file", text.encode())
    return file, import_file(db, file, now).tallies
