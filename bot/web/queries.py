"""What a page's address asks for."""

from datetime import date
from urllib.parse import urlencode

from starlette.requests import Request

from strategies.vocabulary.errors import ConfigError


def asked(request: Request, *names: str) -> dict[str, str]:
    """Those of these fields that are filled in."""
    return {name: text for name in names if (text := request.query_params.get(name, "").strip())}


def whole_number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 16 else None


def page_number(request: Request) -> int:
    if not (number := whole_number(request.query_params.get("page") or "1")):
        raise ConfigError("The page must be a whole number, from 1.")
    return number


def day(text: str | None) -> date | None:
    try:
        found = date.fromisoformat(text) if text else None
    except ValueError:
        raise ConfigError(f"{text!r} is not a date like 2024-08-01.") from None
    if found and not 1850 <= found.year <= 2200:
        raise ConfigError(f"{text!r} is not between 1850 and 2200.")
    return found


def query(fields: dict[str, str], **others: object) -> str:
    return "?" + urlencode(fields | others)
