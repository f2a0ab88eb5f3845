"""The dashboard, and how times and odds are shown."""

from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from bot.config.section import Section

TOKEN_VARIABLE = "TEAMSHEET_WEB_TOKEN"


class Web(Section):
    enabled: bool = True
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8642, ge=0, le=65535)  # 0 takes any that is free
    refresh_seconds: float = Field(default=10, ge=0.5, le=86400)
    timezone: ZoneInfo | None = None  # None is the computer's own
    odds_format: Literal["decimal", "fractional", "american"] = "decimal"
