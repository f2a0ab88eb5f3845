"""Proof that a backtest did not peek: with the future removed, the past must come out the same."""

from collections.abc import Callable
from contextlib import closing
from typing import Any, NamedTuple

from storage.database import Database


class Rerun(NamedTuple):
    truncated_at: int
    bets: int
    forecasts: int
    differences: int


def check_lookahead(whole: Database, rerun: Callable[[int], Database]) -> list[Rerun]:
    """Cut at moments of decision, where the very next price or result would help the most."""
    cuts = set()
    for announced in (False, True):
        query = "SELECT made_at FROM forecasts WHERE announced = ? AND NOT latest ORDER BY 1"
        if times := [at for (at,) in whole.conn.execute(query, (announced,))]:
            cuts |= {times[len(times) // 3], times[2 * len(times) // 3]}
    reruns = []
    for cut in sorted(cuts):
        bets, forecasts = _decided(whole, cut)
        with closing(rerun(cut)) as truncated:
            bets_again, forecasts_again = _decided(truncated, cut)
        differences = len(bets ^ bets_again) + len(forecasts ^ forecasts_again)
        reruns.append(Rerun(cut, len(bets), len(forecasts), differences))
    return reruns


def _decided(db: Database, cut: int) -> tuple[set[Any], set[Any]]:
    bets = db.conn.execute(
        """SELECT account_id, match_id, market, selection, line, book, odds, stake, placed_at
           FROM bets WHERE placed_at <= ?""",
        (cut,),
    )
    forecasts = db.conn.execute(
        """SELECT account_id, match_id, made_at, round(p_home, 7), round(p_draw, 7)
           FROM forecasts WHERE made_at <= ? AND NOT latest""",
        (cut,),
    )
    return set(bets), set(forecasts)
