"""Every bet of the ledger as columns, for scoring."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from storage.database import Database
from strategies.scoring.bets import SHARES, Bets
from strategies.vocabulary.bets import MINOR_UNITS, BetStatus, Freshness
from strategies.vocabulary.observations import SELECTIONS
from strategies.vocabulary.tables import Flags, Ints
from strategies.vocabulary.times import DAY, DAY_STARTS

# SQLite writes a whole number several times faster than a fraction.
_SCALE = 10**12
_PLACE = " ".join(
    f"WHEN '{name}' THEN '$.consensus[{n}]'" for n, name in enumerate(SELECTIONS["1x2"])
)
_FRACTIONS = {
    **{name: name for name in ("odds", "probability", "edge", "clv")},
    "shopping": f"""coalesce(CASE WHEN market = '1x2' AND clv IS NOT NULL AND json_valid(reasons)
        THEN odds * json_extract(reasons, CASE selection {_PLACE} END) - 1 END, 0)""",
}
_COLUMNS = {
    "account": "account_id",
    "day": f"(kickoff - {DAY_STARTS}) / {DAY} * {DAY} + {DAY_STARTS}",
    "status": "bet.status",
    "settled_at": "coalesce(settled_at, 0)",
    **{name: name for name in ("league", "market", "book", "freshness", "clv_basis")},
    **{name: name for name in ("stake", "profit")},
    **{name: f"CAST(round({sql} * {_SCALE}) AS INTEGER)" for name, sql in _FRACTIONS.items()},
}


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
    raw = _read_columns(db)
    names, codes = {}, {}
    for column in ("league", "market", "book"):
        names[column], codes[column] = _coded(raw[column])
    statuses, status = _coded(raw["status"])
    shares = np.array([SHARES.get(each, (0, 0)) for each in statuses]).reshape(-1, 2)[status]
    void = np.array([each == BetStatus.VOID for each in statuses], bool)[status]
    freshness, basis = (np.array(raw[name], object) for name in ("freshness", "clv_basis"))
    fractions = {name: np.array(raw[name], float) / _SCALE for name in _FRACTIONS}
    clv = fractions.pop("clv")
    bets = LedgerBets(
        account=np.array(raw["account"], np.int64),
        day=np.array(raw["day"], np.int64),
        settled_at=np.array(raw["settled_at"], np.int64),
        **codes,
        **fractions,
        stake=np.array(raw["stake"], float) / MINOR_UNITS,
        void=void,
        won=shares[:, 0],
        lost=shares[:, 1],
        profit=np.where(void, np.nan, np.array(raw["profit"], float) / MINOR_UNITS),
        clv=np.where(void, np.nan, clv),
        at_close=basis.astype(bool) & np.isnan(clv) & ~void,
        provisional=basis == "own",
        unverified=freshness == Freshness.UNVERIFIED.value,
        upper_bound=freshness == Freshness.UPPER_BOUND.value,
    )
    return Ledger(bets, names)


def _read_columns(db: Database) -> dict[str, list[Any]]:
    # One row of arrays. Row by row, each step would queue for the interpreter behind the daemon.
    arrays = ", ".join(f"json_group_array({sql})" for sql in _COLUMNS.values())
    row = db.execute(
        f"SELECT {arrays} FROM standing_bets AS bet CROSS JOIN matches ON matches.id = match_id"
    ).fetchone()
    return dict(zip(_COLUMNS, map(json.loads, row), strict=True))


def _coded(texts: list[Any]) -> tuple[list[Any], Any]:
    names = sorted(set(texts))
    place = {name: index for index, name in enumerate(names)}
    return names, np.fromiter(map(place.__getitem__, texts), np.intp, len(texts))
