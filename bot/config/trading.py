"""Rules of the trade that hold for every account."""

from datetime import date
from difflib import get_close_matches
from typing import Annotated

from pydantic import AfterValidator, Field

from bot.config.accounts import Book
from bot.config.section import Section
from strategies.vocabulary.books import EXCHANGE
from strategies.vocabulary.leagues import LEAGUES

EVERY_LEAGUE = "all"


def league_code(given: str) -> str:
    if (code := given.strip().upper()) not in LEAGUES:
        codes = {league.name.upper(): league.code for league in LEAGUES.values()}
        near = [codes.get(each, each) for each in get_close_matches(code, [*codes, *LEAGUES], n=1)]
        cure = f"Did you mean {near[0]!r}?" if near else f"Choose from {', '.join(LEAGUES)}."
        raise ValueError(f"there is no league {given!r}. {cure}")
    return code


def _league_or_all(given: str) -> str:
    return EVERY_LEAGUE if given.lower() == EVERY_LEAGUE else league_code(given)


def _in_order(dates: tuple[date, date]) -> tuple[date, date]:
    if dates[0] > dates[1]:
        raise ValueError("the first date is after the last. Swap them")
    if not 1850 <= dates[0].year <= dates[1].year <= 2200:
        raise ValueError("dates should be between 1850 and 2200")
    return dates


Period = Annotated[tuple[date, date], AfterValidator(_in_order)]


class Trading(Section):
    max_price_age_minutes: float = Field(default=30, gt=0, le=10_080)
    void_after_hours: float = Field(default=72, gt=0, le=8760)
    commission: dict[Book, Annotated[float, Field(ge=0, lt=1)]] = Field(
        default={EXCHANGE: 0.02, "matchbook": 0.02, "smarkets": 0.02}
    )
    closed_doors: dict[Annotated[str, AfterValidator(_league_or_all)], Period] = Field(
        default={EVERY_LEAGUE: (date(2020, 3, 8), date(2021, 6, 30))}
    )
