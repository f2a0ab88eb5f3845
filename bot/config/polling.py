"""How often the daemon asks, and its housekeeping."""

from pydantic import Field

from bot.config.section import Place, Section


class Polling(Section):
    fixtures_minutes: int = Field(default=60, ge=1, le=1440)
    far_odds_minutes: int = Field(default=60, ge=1, le=1440)
    watch_minutes: int = Field(default=90, ge=10, le=360)
    lineups_seconds: int = Field(default=20, ge=5, le=600)
    waiting_odds_seconds: int = Field(default=300, ge=5, le=3600)
    odds_seconds: int = Field(default=60, ge=5, le=3600)
    recheck_seconds: int = Field(default=300, ge=5, le=3600)

    sync: bool = True
    inbox: Place | None = None
    thin_after_days: int = Field(default=14, ge=4)
