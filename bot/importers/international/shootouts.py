"""shootouts.csv of martj42/international_results."""

from bot.importers.files import File
from bot.importers.intake import Intake
from bot.importers.international.endings import Meeting, revisit
from bot.importers.international.rows import AWAY, HOME, Names, dated, keep

COLUMNS = ("date", HOME, AWAY, "winner")


def recognises(file: File) -> bool:
    # A table of results may name the winner too.
    return any(table.index("home_score|fthg") is None for table in file.tables(*COLUMNS))


def load(file: File, into: Intake) -> None:
    names = Names(into.db)
    winners: dict[Meeting, str] = {}
    for line, day, teams in dated(file, COLUMNS):
        home, away, winner = (names.on(day, team) for team in teams)
        if home and away and winner in (home, away):
            winners[day.isoformat(), home, away] = winner
        else:
            file.leave_out(line, f"the winner, {winner[:40]!r}, is not one of two sides")
    keep(into, "shootouts", "shoot-outs", [(*each, winner) for each, winner in winners.items()])
    revisit(into, winners)
