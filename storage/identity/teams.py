"""Which stored team each name in a batch of sightings means."""

from collections.abc import Sequence

from storage.batches import Batch
from storage.identity.fixtures import NATIONS
from storage.nations import nation
from strategies.vocabulary.leagues import league_of
from strategies.vocabulary.observations import Sighting


def resolve_teams(batch: Batch, sightings: Sequence[Sighting]) -> list[tuple[int, int] | str]:
    """Each sighting's home and away ids, or the reason why it has none."""
    known: dict[tuple[str, str], int] = {}

    def team(league: str, name: str) -> int:
        if (league, name) not in known:
            country = league_of(league).country
            row = (country, nation(name) if country == NATIONS else name)
            batch.sql.execute("INSERT OR IGNORE INTO teams (country, name) VALUES (?, ?)", row)
            query = "SELECT id FROM teams WHERE country = ? AND name = ?"
            known[league, name] = batch.sql.execute(query, row).fetchone()[0]
        return known[league, name]

    return [(team(s.league, s.home.name), team(s.league, s.away.name)) for s in sightings]
