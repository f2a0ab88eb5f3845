"""former_names.csv of martj42/international_results."""

from bot.importers.files import File
from bot.importers.intake import Intake
from bot.importers.international.rows import dated, dates, keep
from storage.nations import nation

COLUMNS = ("start_date", "end_date", "former", "current")


def recognises(file: File) -> bool:
    return bool(file.tables(*COLUMNS))


def load(file: File, into: Intake) -> None:
    last_days, rows = dates(file, COLUMNS, "end_date"), []
    for line, first, (last, former, current) in dated(file, COLUMNS):
        if last in last_days and former and current:
            rows.append((former, first.isoformat(), last_days[last].isoformat(), nation(current)))
        else:
            file.leave_out(line, "it lacks a name or the last date")
    keep(into, "former_names", "former names", rows)
