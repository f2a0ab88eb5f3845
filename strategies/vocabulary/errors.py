"""The faults that a user can do something about. Each message names the cause and the cure."""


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
