"""All that decides an account's bets. A change to any of it begins a new track record."""

from hashlib import sha256
from typing import Any

from bot.config.accounts import Account
from bot.config.settings import Config


def written_rules(config: Config, rules: Account, books: tuple[str, ...]) -> dict[str, Any]:
    written = rules.model_dump(mode="json", exclude={"enabled", "history_books"})
    written["books"] = sorted(books)
    written["models"] = [
        config.models.get(name or "", {}) for name in (rules.model, rules.fallback)
    ]
    for key, value in config.trading.model_dump(mode="json").items():
        written[f"trading.{key}"] = value
    for key, path in config.coefficients:
        written[f"coefficients.{key}"] = sha256(path.read_bytes()).hexdigest() if path else None
    return written
