"""Where live data comes from."""

from bot.config.section import Section


class Feeds(Section):
    pass
