"""The columns that say what kind of match it is, alike for lessons and for fixtures."""

from typing import Any

import numpy as np

from bot.config.trading import EVERY_LEAGUE, Trading
from storage.database import Database
from storage.internationals import standing
from strategies.vocabulary.leagues import FRIENDLY, INTERNATIONAL
from strategies.vocabulary.tables import Flags, Ints, Texts
from strategies.vocabulary.times import span


def occasion(
    db: Database, trading: Trading, league: Texts, kickoff: Ints, teams: Ints
) -> dict[str, Any]:
    columns = {"league": league, "kickoff": kickoff, "teams": teams}
    columns["closed_doors"] = _closed_doors(trading, league, kickoff)
    if not {INTERNATIONAL, FRIENDLY}.isdisjoint(league.tolist()):
        columns["rank"], columns["confederation"] = standing(db, teams, kickoff)
    return columns


def _closed_doors(trading: Trading, league: Texts, kickoff: Ints) -> Flags:
    closed = np.zeros(len(league), bool)
    # A league's own dates replace the general ones.
    for code in sorted(trading.closed_doors, key=lambda code: code != EVERY_LEAGUE):
        start, end = span(*trading.closed_doors[code])
        during = (kickoff >= start) & (kickoff < end)
        closed = during if code == EVERY_LEAGUE else np.where(league == code, during, closed)
    return closed
