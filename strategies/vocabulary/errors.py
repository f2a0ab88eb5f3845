"""The faults that a user can do something about. Each message names the cause and the cure."""

from collections.abc import Collection
from difflib import get_close_matches


class TeamsheetError(Exception):
    """Shown to the user as it is, without a traceback."""


class ConfigError(TeamsheetError, ValueError):
    """A setting or an option is wrong. As a ValueError, pydantic files it under its key."""


class DataError(TeamsheetError):
    """A file or a table cannot be read, or holds too little for the job."""


class StorageError(TeamsheetError):
    """The database cannot be used."""


class FeedError(TeamsheetError):
    """A live source failed or refused."""


def one_of(known: Collection[str], name: str, kind: str) -> str:
    """The name if it is known, and otherwise an error that suggests the nearest."""
    if name not in known:
        near = get_close_matches(name.lower(), known, n=1)
        cure = f"Did you mean {near[0]!r}?" if near else f"Choose from {', '.join(known)}."
        raise ConfigError(f"There is no {kind} {name!r}. {cure}")
    return name
