"""How often the daemon asks."""

from bot.config.section import Section


class Polling(Section):
    pass
