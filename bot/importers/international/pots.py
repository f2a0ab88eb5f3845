"""The pots of World Cup draws."""

from bot.importers.cells import count, number
from bot.importers.files import File
from bot.importers.intake import Intake
from bot.importers.international.rows import cells, keep
from storage.nations import nation

COLUMNS = ("year", "pot", "team")


def recognises(file: File) -> bool:
    return bool(file.tables(*COLUMNS))


def load(file: File, into: Intake) -> None:
    rows = []
    for line, (when, pot, team) in cells(file, COLUMNS):
        year = number(when)
        if year and year in range(1900, 2200) and count(pot) and team:
            rows.append((int(year), nation(team), count(pot)))
        else:
            file.leave_out(line, "it needs a year, the number of a pot and a team")
    keep(into, "pots", "places in pots", rows)
