"""Telling the score after 90 minutes from the score after extra time."""

import re
from collections.abc import Sequence

from bot.importers.cells import count

Minutes = Sequence[int | None]

# Some sources write 90+3 as 93.
_LAST_OF_STOPPAGE = 96


def minute(cell: object) -> int | None:
    """The minute of a goal. One in stoppage time, such as 90+3, counts as the 90th."""
    return count(re.sub(r"(?<=\d)'?\s*(\+.*)?$", "", str(cell).strip()))


def ninety_minutes(
    final: tuple[int, int], minutes: Sequence[Minutes], *, shootout: bool
) -> tuple[int, int] | None:
    """None unless each side's minutes account for all of its goals."""
    home, away = ([each for each in side if each is not None] for side in minutes)
    if (len(home), len(away)) != final:
        return None
    by_ninety = sum(each <= 90 for each in home), sum(each <= 90 for each in away)
    # A second leg can go to extra time without being level.
    extra_time = shootout or by_ninety[0] == by_ninety[1]
    return by_ninety if extra_time or max(home + away) > _LAST_OF_STOPPAGE else final
