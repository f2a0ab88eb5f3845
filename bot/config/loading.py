"""Reading config.toml."""

import tomllib
from pathlib import Path

from bot.config.settings import Config


def load(path: Path | None) -> Config:
    return Config.model_validate(tomllib.loads(path.read_text("utf-8-sig"))) if path else Config()
