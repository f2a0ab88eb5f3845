"""An organiser's table of which third-placed team meets which group winner."""

import re

from bot.importers.files import File
from bot.importers.intake import Intake
from bot.importers.international.rows import keep

QUALIFIED = "qualified_thirds"


def recognises(file: File) -> bool:
    return bool(file.tables(QUALIFIED))


def load(file: File, into: Intake) -> None:
    rows = []
    for table in file.tables(QUALIFIED):
        slots = [name for name in table.columns if re.fullmatch(r"slot\d[a-z]", name)]
        for line, record in table.records():
            qualified = "".join(sorted(re.findall("[A-Z]", record["qualifiedthirds"].upper())))
            thirds = {slot[4:].upper(): record[slot].upper().removeprefix("3") for slot in slots}
            if thirds and sorted(thirds.values()) == sorted(set(qualified)):
                rows += [(qualified, opponent, third) for opponent, third in thirds.items()]
            else:
                file.leave_out(line, "columns such as slot_1A must name each qualified group once")
    keep(into, "third_places", "seats for third-placed teams", rows)
