"""Where an importer puts what it has read, and the tally of what came of it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.importers.files import File
from storage.database import Database
from storage.recording import Recorded, record
from strategies.vocabulary.observations import Sighting


@dataclass
class Tally:
    added: int = 0
    updated: int = 0
    known: int = 0

    def add(self, other: "Tally") -> None:
        self.added += other.added
        self.updated += other.updated
        self.known += other.known


class Intake:
    """Serves one file, inside that file's transaction."""

    def __init__(self, db: Database, now: int, file: File) -> None:
        self.db, self.now, self._file = db, now, file
        self.tallies: dict[str, Tally] = defaultdict(Tally)

    def record(self, sightings: Iterable[Sighting], lines: Iterable[int] | None = None) -> Recorded:
        """Store sightings. `lines` says where each came from, for those that are left out."""
        recorded = record(self.db, sightings, self.now, self._file.name)
        places: Sequence[int | None] = list(lines) if lines else [None] * len(recorded.match_ids)
        for index, reason in recorded.left_out:
            self._file.leave_out(places[index], reason)
        for index, reason in recorded.dropped:
            self._file.drop(places[index], reason)
        self.tallies["matches"].add(Tally(recorded.added, recorded.updated, recorded.known))
        return recorded

    def count(self, noun: str, added: int = 0, known: int = 0) -> None:
        """Tally things other than matches, under a plural such as "rankings"."""
        self.tallies[noun].add(Tally(added, 0, known))
