"""The known formats. A new one is a module with the functions of `Importer`, and a line here."""

from importlib import import_module
from typing import Protocol, cast

from bot.importers.files import File
from bot.importers.intake import Intake

# Each is asked in turn whether it recognises a file.
IMPORTERS = (
    "bot.importers.football_data",
    "bot.importers.lineup_table",
    "bot.importers.whoscored",
    "bot.importers.odds_snapshots",
    "bot.importers.international.results",
    "bot.importers.international.goalscorers",
    "bot.importers.international.shootouts",
    "bot.importers.international.former_names",
    "bot.importers.international.rankings",
    "bot.importers.international.pots",
    "bot.importers.international.third_places",
    "bot.importers.international.world_cup_odds",
    "bot.importers.international.openfootball",
    "bot.importers.events.statsbomb",
    "bot.importers.events.statsbomb_matches",
)


class Importer(Protocol):
    def recognises(self, file: File) -> bool:
        """Whether the content is of this format. The file's name is no guide."""

    def load(self, file: File, into: Intake) -> None:
        """Read it all. A `TeamsheetError` refuses the file, and undoes what was written."""


def importer_for(file: File) -> Importer | None:
    importers = (cast(Importer, import_module(name)) for name in IMPORTERS)
    return next((importer for importer in importers if importer.recognises(file)), None)
