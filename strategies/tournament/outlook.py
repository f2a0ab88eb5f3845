"""Each team's chances, from the counts of a simulation."""

from dataclasses import dataclass

import numpy as np

from strategies.tournament.paths import Branch, Routes, Step
from strategies.tournament.rules import Tournament
from strategies.tournament.tally import Tally
from strategies.vocabulary.tables import Ints

Chances = dict[str, float]


@dataclass(frozen=True)
class Outlook:
    team: str
    group: str
    champion: float
    error: float  # the Monte Carlo standard error of `champion`
    fair_odds: float | None  # None if it never won
    places: list[float]  # in its group, from first to last
    reaches: Chances  # by stage
    exits: Chances  # the stage at which it ends, "Champion" included
    exits_given: dict[str, Chances]  # the same, given that it reaches a stage
    opponents: dict[str, Chances]  # by round, the chance of meeting each team
    path: list[Step]
    tree: list[Branch]


def outlooks(tournament: Tournament, tally: Tally, routes: Routes | None) -> list[Outlook]:
    """Best chance first."""
    exits = tally.exits
    found = [_outlook(tournament, tally, routes, n, exits[n]) for n in range(len(exits))]
    return sorted(
        found, key=lambda each: [-v for v in (*reversed(each.reaches.values()), *each.places)]
    )


def _outlook(
    tournament: Tournament, tally: Tally, routes: Routes | None, number: int, exits: Ints
) -> Outlook:
    team, stages, runs = tournament.teams[number], tournament.stages, tally.runs
    group = next((name for name, teams in tournament.groups.items() if team in teams), "")
    reached = exits[::-1].cumsum()[::-1]
    champion = float(exits[-1] / runs)
    return Outlook(
        team=team,
        group=group,
        champion=champion,
        error=float(np.sqrt(champion * (1 - champion) / runs)),
        fair_odds=1 / champion if champion else None,
        places=(tally.places[number, : len(tournament.groups.get(group, ()))] / runs).tolist(),
        reaches=_chances(stages[1:], reached[1:], runs),
        exits=_chances(stages, exits, runs),
        exits_given={
            stages[stage]: _chances(stages[stage:], exits[stage:], reached[stage])
            for stage in range(1, len(stages) - 1)
            if reached[stage]
        },
        opponents={
            name: {
                tournament.teams[rival]: float(met[number, rival] / runs)
                for rival in np.argsort(-met[number], kind="stable").tolist()
                if met[number, rival]
            }
            for name, met in zip(tournament.rounds, tally.meetings, strict=True)
        },
        path=routes.likeliest_path(number) if routes else [],
        tree=routes.tree(number) if routes else [],
    )


def _chances(names: list[str], counts: Ints, runs: int) -> Chances:
    return dict(zip(names, (counts / runs).tolist(), strict=True))
