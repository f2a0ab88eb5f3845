"""The whole config. `Config()` is the built-in defaults."""

from typing import Annotated, Any

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from bot.config.accounts import DEFAULT_ACCOUNTS, Account, ModelName
from bot.config.alerts import Alerts
from bot.config.feeds import Feeds
from bot.config.models import checked
from bot.config.polling import Polling
from bot.config.section import Place, Section
from bot.config.trading import Trading, league_code
from bot.config.web import Web
from strategies.vocabulary.leagues import TOP_FIVE


class Coefficients(Section):
    """Files written by `teamsheet refit`, to use in place of the shipped ones."""

    house: Place | None = None
    interactions: Place | None = None


class Config(Section):
    database: Place = Field(
        default_factory=lambda: user_data_path("teamsheet", appauthor=False) / "teamsheet.db"
    )
    leagues: tuple[Annotated[str, AfterValidator(league_code)], ...] = Field(
        default=TOP_FIVE, min_length=1
    )
    feeds: Feeds = Feeds()
    accounts: dict[str, Account] = Field(default={}, validate_default=True)
    models: Annotated[dict[ModelName, dict[str, Any]], AfterValidator(checked)] = Field(default={})
    coefficients: Coefficients = Coefficients()
    trading: Trading = Trading()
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

    @field_validator("accounts")
    @classmethod
    def _on_a_live_source(
        cls, accounts: dict[str, Account], info: ValidationInfo
    ) -> dict[str, Account]:
        """With ESPN switched off, an account that names no source takes the other one."""
        if info.data.get("feeds", Feeds()).espn.enabled:
            return accounts
        return {
            name: Account.model_construct(
                rules.model_fields_set,
                **dict(rules) | {"lineups": "api-football"} | rules.model_dump(exclude_unset=True),
            )
            for name, rules in accounts.items()
        }

    @property
    def enabled_accounts(self) -> dict[str, Account]:
        return {name: account for name, account in self.accounts.items() if account.enabled}
