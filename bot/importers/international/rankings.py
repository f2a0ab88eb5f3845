"""FIFA's ranking of men's teams: a row for each team and date of publication."""

from bot.importers.cells import count
from bot.importers.files import File
from bot.importers.intake import Intake
from bot.importers.international.rows import Names, dated, keep
from storage.nations import CONFEDERATIONS

COLUMNS = ("rank_date|date", "country_full|team|country", "rank")

_BODIES = set(CONFEDERATIONS.values())
_DISSOLVED = ("Czechoslovakia", "Yugoslavia")


def recognises(file: File) -> bool:
    return bool(file.tables(*COLUMNS))


def load(file: File, into: Intake) -> None:
    names = Names(into.db)
    rows: dict[tuple[str, str], tuple[int, str]] = {}
    strangers: dict[str, int] = {}
    for line, day, (team, place, body) in dated(file, COLUMNS, "confederation"):
        name, rank = names.on(day, team), count(place)
        if not (name and rank):
            file.leave_out(line, f"{name[:40] or 'the row'} has no rank")
            continue
        body = body.upper() if body.upper() in _BODIES else CONFEDERATIONS.get(name, "")
        rows[name, day.isoformat()] = rank, body
        if name not in CONFEDERATIONS and name not in _DISSOLVED:
            strangers.setdefault(name, line)
    for name, line in strangers.items():
        file.drop(line, f"{name[:40]!r} is no known nation: its rank counts only under that name")
    keep(into, "rankings", "rankings", [(*key, *values) for key, values in rows.items()])
