"""The matches of a tournament that have been played already."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from strategies.tournament.rules import Tournament


class Score(NamedTuple):
    home: str
    away: str
    goals: tuple[int, int]  # with extra time
    shootout_winner: str = ""


class Facts:
    """Scores in order of play, sorted into group matches and knockout ties."""

    def __init__(self, tournament: Tournament, scores: Sequence[Score] = ()) -> None:
        number = tournament.number
        group_of = {team: name for name, teams in tournament.groups.items() for team in teams}
        self.group_goals: dict[tuple[int, int], tuple[int, int]] = {}
        self.ties: list[Score] = []
        for score in scores:
            pair = number[score.home], number[score.away]
            together = group_of.get(score.home, 0) == group_of.get(score.away, 1)
            if not together or pair in self.group_goals:
                self.ties.append(score)
                continue
            self.group_goals[pair] = score.goals
            if tournament.legs == 1:
                self.group_goals[pair[::-1]] = score.goals[::-1]

        # The first side's chance of having won, for each pair that has met in a knockout tie.
        self.settled = np.full((len(number), len(number)), np.nan)
        self.undecided: list[Score] = []
        for order, score in enumerate(self.ties):
            winner = _winner(score, self.ties[order + 1 :])
            if not winner:
                self.undecided.append(score)
            home, away = number[score.home], number[score.away]
            self.settled[home, away] = winner == score.home if winner else 0.5
            self.settled[away, home] = 1 - self.settled[home, away]


def _winner(score: Score, later: Sequence[Score]) -> str:
    home_goals, away_goals = score.goals
    if home_goals != away_goals:
        return score.home if home_goals > away_goals else score.away
    # With no shoot-out on record, the winner is the side that stayed longer.
    stayed = (team for each in reversed(later) for team in each[:2] if team in score[:2])
    return score.shootout_winner or str(next(stayed, ""))
