"""A competition's code, from the code in any case, its name, or its country if it has only one."""

from functools import lru_cache

from storage.identity.words import squeezed
from strategies.vocabulary.leagues import LEAGUES

_ALSO_CALLED = {
    "E0": ("EPL", "English Premier League"),
    "E1": ("EFL Championship",),
    "E2": ("League 1", "EFL League One"),
    "E3": ("League 2", "EFL League Two"),
    "EC": ("Conference",),
    "SC0": ("Premiership",),
    "SP1": ("Primera División",),
    "SP2": ("La Liga 2",),
    "B1": ("Jupiler Pro League", "Pro League", "First Division A"),
    "P1": ("Liga Portugal", "Liga NOS"),
    "G1": ("Super League",),
    "USA": ("Major League Soccer",),
}


def _names(code: str) -> set[str]:
    league = LEAGUES[code]
    names = (league.name, *_ALSO_CALLED.get(code, ()))
    return {squeezed(name) for name in names}


@lru_cache(maxsize=1024)
def known_league(spelling: str, country: str | None = None) -> str | None:
    """Many countries have a Premier League, so a country, where one is given, must agree."""
    wanted = squeezed(spelling)
    codes = [
        code
        for code, league in LEAGUES.items()
        if country is None or squeezed(league.country) == squeezed(country)
    ]
    named = [code for code in codes if wanted == code.lower() or wanted in _names(code)]
    found = named or [code for code in codes if wanted == squeezed(LEAGUES[code].country)]
    return found[0] if len(found) == 1 else None


@lru_cache(maxsize=1024)
def league_code(spelling: str) -> str:
    """A league that is not listed keeps its own code."""
    return known_league(spelling) or " ".join(spelling.split()).upper()
