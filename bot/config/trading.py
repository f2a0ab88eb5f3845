"""Rules of the trade that hold for every account."""

from datetime import date
from typing import Annotated

from pydantic import AfterValidator, Field

from bot.config.accounts import Book
from bot.config.section import Section
from strategies.vocabulary.books import EXCHANGE

EVERY_LEAGUE = "all"


def _in_order(dates: tuple[date, date]) -> tuple[date, date]:
    if dates[0] > dates[1]:
        raise ValueError("the first date is after the last. Swap them")
    return dates


class Trading(Section):
    max_price_age_minutes: float = Field(default=30, gt=0)
    void_after_hours: float = Field(default=72, gt=0)
    commission: dict[Book, Annotated[float, Field(ge=0, lt=1)]] = Field(
        default={EXCHANGE: 0.02, "matchbook": 0.02, "smarkets": 0.02}
    )
    closed_doors: dict[str, Annotated[tuple[date, date], AfterValidator(_in_order)]] = Field(
        default={EVERY_LEAGUE: (date(2020, 3, 8), date(2021, 6, 30))}
    )
