"""Who is told what."""

from bot.config.section import Section


class Alerts(Section):
    pass
