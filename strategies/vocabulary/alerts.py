"""The kinds of alert that a target can choose from."""

from enum import StrEnum


class Kind(StrEnum):
    BET = "bet"
    SURPRISE = "surprise"
    SETTLEMENT = "settlement"
    DAILY = "daily"
    WEEKLY = "weekly"
    FEED = "feed"
    LIMIT = "limit"
