"""Every bet of the ledger as columns, for scoring."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from storage.database import Database
from strategies.scoring.bets import SHARES, Bets
from strategies.vocabulary.bets import MINOR_UNITS, BetStatus, Freshness
from strategies.vocabulary.observations import SELECTIONS, Market
from strategies.vocabulary.tables import Flags, Ints
from strategies.vocabulary.times import DAY, DAY_STARTS

_CONSENSUS = " ".join(
    f"WHEN '{selection}' THEN '$.consensus[{place}]'"
    for place, selection in enumerate(SELECTIONS[Market.MATCH_ODDS])
)
_FRACTIONS = {
    **{name: name for name in ("odds", "probability", "edge")},
    "clv": "coalesce(clv, 0)",
    "shopping": f"""coalesce(CASE WHEN market = '{Market.MATCH_ODDS}' AND json_valid(reasons)
        THEN odds * json_extract(reasons, CASE selection {_CONSENSUS} END) - 1 END, 0)""",
}
# SQLite writes a whole number several times faster than a fraction.
_SCALE = 10**12
_NUMBERS = {
    "account": "account_id",
    "day": f"(kickoff - {DAY_STARTS}) / {DAY} * {DAY} + {DAY_STARTS}",
    "stake": "stake",
    **{name: f"coalesce({name}, 0)" for name in ("profit", "settled_at")},
    **{name: f"CAST(round({sql} * {_SCALE}) AS INTEGER)" for name, sql in _FRACTIONS.items()},
}
# Few of their combinations occur, so a bet's words travel as one text and are taken apart once.
_WORDS = {
    "status": "bet.status",
    "valued": "clv IS NOT NULL",
    "basis": "clv_basis",
    **{name: name for name in ("freshness", "market", "book", "league")},
}
_APART = "|"
# One row. Row by row, each step would queue for the interpreter behind the daemon.
_QUERY = f"""SELECT
    json_group_array(printf('{_APART.join("%s" for _ in _WORDS)}', {", ".join(_WORDS.values())})),
    {", ".join(f"group_concat({sql})" for sql in _NUMBERS.values())}
FROM standing_bets AS bet CROSS JOIN matches ON matches.id = match_id"""


@dataclass(frozen=True, eq=False)
class LedgerBets(Bets):
    account: Ints
    unverified: Flags
    upper_bound: Flags
    league: Ints  # a place in `Ledger.names["league"]`, and so for the next two
    market: Ints
    book: Ints


class Ledger(NamedTuple):
    bets: LedgerBets
    names: dict[str, list[str]]


def read_ledger(db: Database) -> Ledger:
    texts, *lists = db.execute(_QUERY).fetchone()
    parsed = (np.fromstring(each or "", np.int64, sep=",") for each in lists)
    number: dict[str, Any] = dict(zip(_NUMBERS, parsed, strict=True))
    number |= {name: number[name] / _SCALE for name in _FRACTIONS}
    kinds, kind = _coded(json.loads(texts))
    parts = [each.split(_APART, len(_WORDS) - 1) for each in kinds]
    words = {name: [each[place] for each in parts] for place, name in enumerate(_WORDS)}

    def having(name: str, word: str) -> Flags:
        return np.asarray(np.array([each == word for each in words[name]], bool)[kind])

    void, valued = having("status", BetStatus.VOID), having("valued", "1")
    shares = np.array([SHARES.get(each, (0, 0)) for each in words["status"]]).reshape(-1, 2)[kind]
    unsettled = void | having("status", BetStatus.OPEN)
    number["stake"] = number["stake"] / MINOR_UNITS
    number["profit"] = np.where(unsettled, np.nan, number["profit"] / MINOR_UNITS)
    number["clv"] = np.where(valued & ~void, number["clv"], np.nan)
    coded = {name: _coded(words[name]) for name in ("league", "market", "book")}
    bets = LedgerBets(
        **number,
        **{name: places[kind] for name, (_, places) in coded.items()},
        void=void,
        won=shares[:, 0],
        lost=shares[:, 1],
        at_close=~(having("basis", "") | valued | void),
        provisional=having("basis", "own"),
        unverified=having("freshness", Freshness.UNVERIFIED),
        upper_bound=having("freshness", Freshness.UPPER_BOUND),
    )
    return Ledger(bets, {name: names for name, (names, _) in coded.items()})


def _coded(texts: list[Any]) -> tuple[list[Any], Any]:
    names = sorted(set(texts))
    place = {name: index for index, name in enumerate(names)}
    return names, np.fromiter(map(place.__getitem__, texts), np.intp, len(texts))
