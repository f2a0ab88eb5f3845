"""Who is told what."""

import os
from typing import Self

from pydantic import Field, SecretStr, model_validator

from bot.config.section import Section
from strategies.vocabulary.alerts import Kind


class Target(Section):
    url: SecretStr | None = None
    url_from: str | None = None  # the name of an environment variable
    kinds: tuple[Kind, ...] = tuple(Kind)

    @model_validator(mode="after")
    def _one_address(self) -> Self:
        if (self.url is None) == (self.url_from is None):
            raise ValueError("give either url, or url_from with the variable that holds it")
        return self

    @property
    def address(self) -> str:
        return self.url.get_secret_value() if self.url else os.environ.get(self.url_from or "", "")


class Alerts(Section):
    targets: dict[str, Target] = Field(default={})
    large_surprise: float = Field(default=0.6, gt=0)
