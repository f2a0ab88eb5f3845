"""What the event importers share."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from bot.importers.intake import Intake
from storage.encounters import store_encounters
from strategies.players.encounters import Encounter
from strategies.vocabulary.errors import DataError

Json = dict[str, Any]


def keep(into: Intake, source: str, key: str, encounters: Iterable[Encounter | None]) -> None:
    with well_formed(source):
        counts: Counter[tuple[str, ...]] = Counter(filter(None, encounters))
    if counts:
        added = store_encounters(into.db, source, key, counts)
        into.count("duels and shots", added, counts.total() - added)


@contextmanager
def well_formed(source: str) -> Iterator[None]:
    """Thousands of events are read as they come, since checking each first would cost as much."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise DataError(
            f"It is not laid out as {source} publishes it ({type(error).__name__}: {error}). "
            "Download it again."
        ) from None
