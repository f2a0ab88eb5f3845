"""A club's name taken apart: the words that matter, and the tags such as FC and 04."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

LONGEST_NAME = 200

_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"}
)
# Ways to write one sound: Fürth and Fuerth, Olympiakos and Olympiacos, Espanyol and Espanol.
_SOUNDS = tuple(
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("borough$", "boro"),
        ("([aou])e", r"\1"),
        ("n[yh]", "n"),
        ("ph", "f"),
        ("k", "c"),
        ("y|(?<=..)ei", "i"),
        (r"([a-z])\1", r"\1"),
    )
)
_SYNONYMS = {
    other: word
    for word, *others in map(
        str.split,
        """fc afc cf fk club clube calcio football futbol futebol
        united utd
        rovers rvs
        wednesday weds wed
        athletic ath atl atletico athletico
        saint st sint sankt
        munich munchen muenchen
        koln cologne
        nurnberg nuremberg
        braunschweig brunswick
        milan milano
        napoli naples
        roma rome
        sevilla seville
        lisbon lisboa
        antwerp antwerpen
        brugge bruges
        gent ghent
        copenhagen kobenhavn
        vienna wien
        moscow moskva
        warsaw warszawa
        luzern lucerne
        mg mineiro
        pr paranaense""".splitlines(),
    )
    for other in others
}
_LINK = re.compile("and|of|the|de|del|da|do|di|la|le|les|el")
_TAG = re.compile(
    r"\w\w?|\d+|acf|bsc|cfc|fsv|kaa|krc|ksc|ksv|kvc|losc|nfc|ogc|rcd|rfc|rsc|sco|spvgg|ss[cdv]"
    r"|ts[gv]|vf[blr]|royale?"
)
_SQUADS = {
    "reserves": re.compile(
        r"b|ii|2|u[12]\d|res|reserves|youth|jong|castilla|mestalla|promesas|futuro|nextgen"
    ),
    "women": re.compile("w|wfc|womens?|ladies|femenino|feminines?|femminile|frauen"),
}


class Words(NamedTuple):
    core: tuple[str, ...]
    tags: frozenset[str]
    squad: frozenset[str]  # empty for a club's first team


@lru_cache(maxsize=65536)
def plain(text: str) -> str:
    """Lower case, without accents or apostrophes."""
    letters = unicodedata.normalize(
        "NFKD", re.sub("['’`´]", "", text.casefold()).translate(_LETTERS)
    )
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def squeezed(text: str) -> str:
    """Only the letters and digits: equal for names that differ in how they were typed."""
    return re.sub(r"[\W_]+", "", plain(text)) or text


@lru_cache(maxsize=16384)
def sound(word: str) -> str:
    for pattern, spelling in _SOUNDS:
        word = pattern.sub(spelling, word)
    return word


@lru_cache(maxsize=16384)
def words(name: str) -> Words:
    text = plain(name[:LONGEST_NAME]).replace("next gen", "nextgen")
    undotted = re.sub(r"\b([a-z])\.(?=[a-z]\b)", r"\1", text)
    typed = re.findall(r"[^\W_]+", undotted)
    parts = [_SYNONYMS.get(part, part) for part in typed]
    if set(parts) <= {"athletic", "fc"}:  # by itself, Atlético is not Athletic Club
        parts = ["fc" if part == "fc" else word for word, part in zip(typed, parts, strict=True)]
    squads = {part: _squad(part) for part in parts if _squad(part) and len(parts) > 1}
    parts = [part for part in parts if part not in squads and not _LINK.fullmatch(part)]
    tags = {part for part in parts if _TAG.fullmatch(part)}
    core = tuple(part for part in parts if part not in tags)
    if not core:
        core, tags = tuple(part for part in parts if part != "fc") or (text or "?",), tags & {"fc"}
    return Words(core, frozenset(tags), frozenset(squads.values()))


def _squad(word: str) -> str:
    return next((squad for squad, marks in _SQUADS.items() if marks.fullmatch(word)), "")
