"""Models, set up as the config says."""

from collections.abc import Iterable
from datetime import date

from bot.config.settings import Config
from strategies.model import Model
from strategies.registry import create, model_class


def configured_model(config: Config, name: str, **overrides: object) -> Model:
    settings = config.models.get(name, {}) | overrides
    if name == "skellam-full" and (path := config.coefficients.interactions):
        from strategies.players.interactions import Interactions

        settings["interactions"] = Interactions.from_json(path.read_text("utf-8"))
    return create(name, settings)


def in_sample(models: Iterable[str], first: date) -> bool:
    """Whether a period from this date helped to choose any of these models' shipped numbers."""
    return any(first < model_class(name).chosen_before for name in models)
