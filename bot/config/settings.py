"""The whole config. `Config()` is the built-in defaults."""

from pathlib import Path
from typing import Any

from platformdirs import user_data_path
from pydantic import Field, FilePath, field_validator

from bot.config.accounts import DEFAULT_ACCOUNTS, Account, ModelName
from bot.config.alerts import Alerts
from bot.config.feeds import Feeds
from bot.config.polling import Polling
from bot.config.section import Section
from bot.config.trading import Trading
from bot.config.web import Web
from strategies.vocabulary.leagues import TOP_FIVE


class Coefficients(Section):
    """Files written by `teamsheet refit`, to use in place of the shipped ones."""

    house: FilePath | None = None
    interactions: FilePath | None = None


class Config(Section):
    database: Path = Field(
        default_factory=lambda: user_data_path("teamsheet", appauthor=False) / "teamsheet.db"
    )
    leagues: tuple[str, ...] = Field(default=TOP_FIVE, min_length=1)
    accounts: dict[str, Account] = Field(default={}, validate_default=True)
    models: dict[ModelName, dict[str, Any]] = Field(default={})
    coefficients: Coefficients = Coefficients()
    trading: Trading = Trading()
    feeds: Feeds = Feeds()
    polling: Polling = Polling()
    alerts: Alerts = Alerts()
    web: Web = Web()

    @field_validator("accounts", mode="before")
    @classmethod
    def _over_the_defaults(cls, given: Any) -> Any:
        """Naming one setting of a default account leaves its others as they were."""
        if not isinstance(given, dict):
            return given
        return DEFAULT_ACCOUNTS | {
            name: DEFAULT_ACCOUNTS.get(name, {}) | rules if isinstance(rules, dict) else rules
            for name, rules in given.items()
        }

    @property
    def enabled_accounts(self) -> dict[str, Account]:
        return {name: account for name, account in self.accounts.items() if account.enabled}
