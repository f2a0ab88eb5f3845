"""Every bet of the ledger as columns, for scoring."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from storage.database import Database
from strategies.scoring.bets import SHARES, Bets
from strategies.vocabulary.bets import MINOR_UNITS, BetStatus, Freshness
from strategies.vocabulary.tables import Flags, Ints
from strategies.vocabulary.times import DAY, DAY_STARTS

# SQLite writes a whole number several times faster than a fraction.
_SCALE = 10**12
_FRACTIONS = ("odds", "probability", "edge", "clv")
_COLUMNS = {
    "account": "account_id",
    "day": f"(kickoff - {DAY_STARTS}) / {DAY} * {DAY} + {DAY_STARTS}",
    "status": "bet.status",
    "settled_at": "coalesce(settled_at, 0)",
    **{name: name for name in ("league", "market", "book", "freshness", "clv_basis")},
    **{name: name for name in ("stake", "profit")},
    **{name: f"CAST(round({name} * {_SCALE}) AS INTEGER)" for name in _FRACTIONS},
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
    odds, probability, edge, clv = (np.array(raw[name], float) / _SCALE for name in _FRACTIONS)
    bets = LedgerBets(
        **{name: np.array(raw[name], np.int64) for name in ("account", "day", "settled_at")},
        **codes,
        odds=odds,
        probability=probability,
        edge=edge,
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
