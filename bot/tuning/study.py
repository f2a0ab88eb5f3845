"""What a search runs on: the matches, their periods and the machines."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from strategies.vocabulary.errors import ConfigError


class Period(NamedTuple):
    first: date
    last: date


@dataclass(frozen=True)
class Study:
    """Everything before `validation` is for training. Nothing in `test` affects a choice."""

    db_path: Path
    leagues: tuple[str, ...]
    validation: Period
    test: Period
    lineups: str | None = None
    jobs: int | None = None
    dask: str | None = None


def periods(first: date, test_from: date | None, last: date) -> tuple[Period, Period]:
    """Validation and test. With no date given, the test is the last third."""
    test_from = test_from or last - (last - first) // 3
    if not first < test_from <= last:
        raise ConfigError(
            f"Validation starts on {first} (--from), the test on {test_from} (--test-from), and "
            f"it ends on {last} (--to). Give dates in that order."
        )
    return Period(first, test_from - timedelta(days=1)), Period(test_from, last)
