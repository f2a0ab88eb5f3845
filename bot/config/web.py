"""The dashboard."""

from bot.config.section import Section


class Web(Section):
    pass
