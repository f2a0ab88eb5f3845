"""Walk-forward forecasts of finished matches, with the bookmaker's beside them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Protocol

import numpy as np

from bot.config.settings import Config
from bot.engine import snapshots
from bot.engine.lessons import load_played
from bot.engine.period import matches_in
from bot.engine.sources import choose_lineups
from bot.engine.tutor import Tutor
from storage.database import Database, reading
from storage.history.horizon import Horizon
from strategies.forecast import Forecasts
from strategies.market.consensus import consensus
from strategies.model import Model
from strategies.registry import model_class
from strategies.scoring.forecasts import outcomes
from strategies.vocabulary.books import AVERAGE, BET365
from strategies.vocabulary.errors import DataError
from strategies.vocabulary.leagues import FRIENDLY, INTERNATIONAL
from strategies.vocabulary.tables import Consensus, Fixtures, Floats, Ints, Played, Texts
from strategies.vocabulary.times import LINEUP_LEAD, day_start, preclosing_time, span

CLOSE = "reference close"


class Forecaster(Protocol):
    """A model, and whatever teaches it up to the time of each forecast."""

    model: Model

    def forecast(self, fixtures: Fixtures, now: int) -> Forecasts: ...


@dataclass(frozen=True)
class Walk:
    """One model's forecasts, in step with `Evaluation.played`."""

    outcome: Floats
    reason: Texts
    notes: Texts
    at_announcement: int  # how many were made with the lineups


@dataclass(frozen=True)
class Evaluation:
    played: Played
    outcome: Ints  # what happened, with extra time for internationals
    models: dict[str, Walk]
    market: dict[str, Floats]  # the pre-closing price first, where there is one
    lineups: str | None
    moved: tuple[Floats, Floats] | None  # the average book's pre-closing price, and the close


def evaluate(
    db: Database,
    config: Config,
    models: Sequence[str],
    leagues: Sequence[str],
    first: date,
    last: date,
    lineups: str | None = None,
) -> Evaluation:
    kinds = [model_class(name) for name in models]
    start, end = span(first, last)
    with reading(db):
        matches_in(db, leagues, first, last)
        source = None
        if any(kind.uses_lineups for kind in kinds):
            source = choose_lineups(db, leagues, start, end, lineups)
        odds = any(kind.uses_odds for kind in kinds)
        played = load_played(
            db, config, leagues, lineups=source, odds=odds, start=start, end=end, related=False
        )
        if not len(played):
            raise DataError("None of those matches has a result yet. Choose earlier dates.")
        played = played[np.argsort(played.kickoff, kind="stable")]
        walks = {
            name: walk(Tutor(db, config, name, leagues, source, end), played) for name in models
        }
        slots = snapshots.Slots(db, Horizon(), played.id, played.kickoff)
        close = (played.close if odds else snapshots.reference_close(slots)).outcome
        moved = (_preclosing(slots, AVERAGE), close) if odds else None
        return Evaluation(
            played, outcomes(played.final), walks, _market(slots, close), source, moved
        )


def walk(tutor: Forecaster, played: Played) -> Walk:
    """Forecast at the announcement if the model uses lineups, else at the pre-closing time."""
    announced = played.announced & tutor.model.uses_lineups
    early = np.array([preclosing_time(kickoff) for kickoff in played.kickoff.tolist()])
    # Internationals have no weekly round of prices, and are forecast on the day.
    on_the_day = announced | np.isin(played.league, (INTERNATIONAL, FRIENDLY))
    times = np.where(on_the_day, played.kickoff - LINEUP_LEAD, early)
    fixtures = _as_known(played.before_kickoff(), times)
    outcome = np.full((len(played), 3), np.nan)
    reason, notes = np.full(len(played), "", object), np.full(len(played), "", object)
    days = np.array([day_start(time) for time in times.tolist()])
    order = np.argsort(days, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(days[order])) + 1):
        forecasts = tutor.forecast(fixtures[rows], int(days[rows[0]]))
        outcome[rows], reason[rows], notes[rows] = (
            forecasts.outcome,
            forecasts.reason,
            forecasts.note,
        )
    return Walk(outcome, reason, notes, int(announced.sum()))


def _as_known(fixtures: Fixtures, times: Ints) -> Fixtures:
    if not fixtures.anchor.at.any():
        return fixtures
    size = len(fixtures)
    rows = np.arange(size)
    both = Consensus.joined([fixtures.anchor, fixtures.eve, Consensus.of(1)])
    anchor = np.where(fixtures.anchor.at <= times, rows, 2 * size)
    watched = (fixtures.eve.at > 0) & (fixtures.eve.at <= times)
    return replace(
        fixtures,
        anchor=both[anchor],
        eve=both[np.where(watched, size + rows, 2 * size)],
        latest=both[np.where(watched, size + rows, anchor)],
    )


def _market(slots: snapshots.Slots, close: Floats) -> dict[str, Floats]:
    name, early = "Bet365", _preclosing(slots, BET365)
    if np.isnan(early).all():
        name, early = "consensus", _preclosing(slots, None)
    found = {f"{name} pre-closing": early, CLOSE: close}
    return {name: outcome for name, outcome in found.items() if np.isfinite(outcome).any()}


def _preclosing(slots: snapshots.Slots, book: str | None) -> Floats:
    prices = slots.prices(slots.preclosing(), snapshots.BEFORE_CLOSE, book)
    return consensus(prices, len(slots.ids)).outcome
