"""goalscorers.csv of martj42/international_results, read only for the minutes of the goals."""

import json

from bot.importers.files import File
from bot.importers.intake import Intake
from bot.importers.international.endings import Meeting, revisit
from bot.importers.international.extra_time import minute
from bot.importers.international.rows import AWAY, HOME, Names, dated, keep

COLUMNS = ("date", HOME, AWAY, "team", "minute")


def recognises(file: File) -> bool:
    return bool(file.tables(*COLUMNS))


def load(file: File, into: Intake) -> None:
    names = Names(into.db)
    minutes: dict[Meeting, tuple[list[int | None], list[int | None]]] = {}
    for line, day, (*teams, when) in dated(file, COLUMNS):
        home, away, scorers = (names.on(day, team) for team in teams)
        if home and away and scorers in (home, away):
            sides = minutes.setdefault((day.isoformat(), home, away), ([], []))
            sides[scorers == away].append(minute(when))
        else:
            file.leave_out(line, f"the scoring team, {scorers[:40]!r}, is not one of two sides")
    rows = [(*meeting, json.dumps(sides)) for meeting, sides in minutes.items()]
    keep(into, "goal_minutes", "lists of goals", rows)
    revisit(into, minutes)
