"""The matches that a backtest or an evaluation was asked about."""

from collections.abc import Sequence
from datetime import date

from storage.database import Database
from storage.history.matches import between, stored_periods
from strategies.vocabulary.errors import ConfigError, DataError
from strategies.vocabulary.times import match_date, span


def matches_in(db: Database, leagues: Sequence[str], first: date, last: date) -> list[int]:
    if first > last:
        raise ConfigError(f"--from {first} is after --to {last}. Swap them.")
    periods = stored_periods(db, leagues)
    if unknown := [league for league in leagues if league not in periods]:
        stored = ", ".join(stored_periods(db))
        cure = (
            f"The database has {stored}." if stored else "Run `teamsheet import` or `sync` first."
        )
        raise DataError(f"No match of {', '.join(unknown)} is stored. {cure}")
    if not (ids := between(db, leagues, *span(first, last))):
        spans = (f"{c} from {match_date(a)} to {match_date(b)}" for c, (a, b) in periods.items())
        raise DataError(f"No match falls between those dates. There is {'; '.join(spans)}.")
    return ids
