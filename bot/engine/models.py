"""Models, set up as the config says."""

from bot.config.settings import Config
from strategies.model import Model
from strategies.registry import create


def configured_model(config: Config, name: str, **overrides: object) -> Model:
    settings = config.models.get(name, {}) | overrides
    if name == "skellam-full" and (path := config.coefficients.interactions):
        from strategies.players.interactions import Interactions

        settings["interactions"] = Interactions.from_json(path.read_text("utf-8"))
    return create(name, settings)
