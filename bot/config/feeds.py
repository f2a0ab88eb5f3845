"""Where live data comes from. Keys are no settings: they come from the environment."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from bot.config.section import Section


def _web_address(text: str) -> str:
    parts = urlsplit(text.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("expected an address that starts with http:// or https://")
    if parts.username or parts.password:
        raise ValueError("an address is shown in messages, so it cannot hold a password")
    return parts.geturl()


Address = Annotated[str, AfterValidator(_web_address)]
BaseUrl = Annotated[Address, AfterValidator(lambda text: text.rstrip("/"))]
League = Annotated[str, AfterValidator(str.upper)]


class Source(Section):
    variable: ClassVar[str] = ""  # the environment variable that holds its key

    enabled: bool = True

    def key(self, keys: Mapping[str, str]) -> str:
        return keys.get(self.variable, "").strip().strip("\"'")


class Espn(Source):
    base_url: BaseUrl = "https://site.api.espn.com/apis/site/v2/sports/soccer"
    competitions: dict[League, str] = Field(default={})
    requests_per_minute: int = Field(default=240, ge=1)


class Polymarket(Source):
    base_url: BaseUrl = "https://gamma-api.polymarket.com"
    book_url: BaseUrl = "https://clob.polymarket.com"
    competitions: dict[League, int | str] = Field(default={})


class FootballData(Source):
    base_url: BaseUrl = "https://www.football-data.co.uk"
    seasons: int = Field(default=6, ge=1, le=40)
    requests_per_minute: int = Field(default=60, ge=1)


class ApiFootball(Source):
    variable: ClassVar = "API_FOOTBALL_KEY"

    base_url: BaseUrl = "https://v3.football.api-sports.io"
    competitions: dict[League, int] = Field(default={})


class OddsApi(Source):
    variable: ClassVar = "ODDS_API_KEY"

    base_url: BaseUrl = "https://api.the-odds-api.com/v4"
    competitions: dict[League, str] = Field(default={})
    regions: tuple[Literal["eu", "uk", "us", "us2", "au"], ...] = Field(("eu",), min_length=1)
    bookmakers: tuple[str, ...] = ()
    markets: tuple[Literal["h2h", "totals", "spreads"], ...] = Field(("h2h",), min_length=1)


class Internationals(Source):
    base_url: BaseUrl = "https://raw.githubusercontent.com/martj42/international_results/master"
    tournament: str = Field(default="FIFA World Cup", min_length=1)
    hosts: tuple[str, ...] = ()


class Feeds(Section):
    timeout_seconds: float = Field(default=30, gt=0, le=600)
    retries: int = Field(default=2, ge=0, le=10)
    keep_responses_hours: float = Field(default=72, ge=0)
    backfill_days: int = Field(default=730, ge=0, le=7300)

    espn: Espn = Espn()
    polymarket: Polymarket = Polymarket()
    football_data: FootballData = FootballData()
    api_football: ApiFootball = ApiFootball()
    odds_api: OddsApi = OddsApi()
    internationals: Internationals = Internationals()

    def sources(self) -> dict[str, Source]:
        """Every feed by name, best first: the later stands in where an earlier one fails."""
        return {
            "api-football": self.api_football,
            "espn": self.espn,
            "the-odds-api": self.odds_api,
            "polymarket": self.polymarket,
            "football-data": self.football_data,
        }

    def enabled(self, keys: Mapping[str, str]) -> dict[str, Source]:
        """Those that are switched on and have the key that they need."""
        return {
            name: source
            for name, source in self.sources().items()
            if source.enabled and (not source.variable or source.key(keys))
        }
