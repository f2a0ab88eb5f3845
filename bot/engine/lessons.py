"""Finished matches, gathered into the table that models learn from."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bot.config.settings import Config
from bot.engine import snapshots
from bot.engine.occasion import occasion
from bot.engine.sources import RatingSource
from storage.database import Database, reading
from storage.history import matches, teamsheets
from storage.history.horizon import Horizon
from strategies.players import house
from strategies.vocabulary.leagues import same_country
from strategies.vocabulary.tables import Consensus, Flags, Floats, Ints, Played
from strategies.vocabulary.times import DAY, DAY_STARTS, FOREVER, NEWS_LEAD

_PAIRS = ("goals", "final", "shots", "shots_on_target", "corners", "xg")
# Prices are read for this many matches at a time, which keeps memory flat.
_CHUNK = 5000


def load_played(
    db: Database,
    config: Config,
    leagues: Sequence[str],
    *,
    lineups: str | None,
    odds: bool,
    start: int = -FOREVER,
    end: int = FOREVER,
    until: int = FOREVER,
    after: int = -FOREVER,
    batch: int = FOREVER,
    related: bool = True,
) -> Played:
    """The matches that kicked off from `start` to `end`, as they were known before `until`.

    `related` adds the other leagues of the same countries, and all else that `lineups` covers.
    `after` leaves out what was already taught by the start of that trading day.
    """
    horizon = Horizon(until - 1, batch)
    source = RatingSource.parse(lineups) if lineups else None
    with reading(db):
        codes = same_country(tuple(leagues)) if related else leagues
        others = source.name if source and related else None
        rows = matches.finished(db, codes, others, start, after, horizon)
        rows = rows[rows["kickoff"] < end]
        taught = (rows["first_seen"] - DAY_STARTS) // DAY * DAY + DAY_STARTS + DAY
        order = np.argsort(taught, kind="stable")
        rows = rows[order]
        teams = np.column_stack((rows["home"], rows["away"]))
        columns = occasion(db, config.trading, rows["league"].astype(str), rows["kickoff"], teams)
        columns |= {name: rows[name] for name in ("id", "neutral", "tournament")}
        columns |= {p: np.column_stack((rows[f"home_{p}"], rows[f"away_{p}"])) for p in _PAIRS}
        if source and len(rows):
            columns |= _players(db, config, rows["id"].tolist(), columns["goals"], source, horizon)
        if odds and len(rows):
            columns |= _prices(snapshots.Slots(db, horizon, rows["id"], rows["kickoff"]))
    return Played.of(len(rows), taught=taught[order], **columns)


def _players(
    db: Database,
    config: Config,
    ids: list[int],
    goals: Ints,
    source: RatingSource,
    horizon: Horizon,
) -> dict[str, Any]:
    sheets = teamsheets.teamsheets(db, ids, source.name, horizon)
    if not sheets.seen_at.any():
        return {}
    ratings, minutes = np.full((2, *sheets.players.shape), np.nan, np.float32)

    def box(rows: Flags, statistics: Sequence[str]) -> dict[str, Floats]:
        some = np.array(ids)[rows].tolist()
        found = teamsheets.box_scores(
            db, some, sheets.players[rows], source.name, horizon, statistics
        )
        minutes[rows] = found["minutes"]
        return found

    rated = teamsheets.rated(db, ids, source.name, horizon) & (not source.house)
    ratings[rated] = box(rated, ("minutes", "rating"))["rating"]
    if (unrated := ~rated & (sheets.seen_at != 0)).any():
        path = config.coefficients.house
        ratings[unrated] = house.house_rating(
            box(unrated, house.STATISTICS),
            sheets.positions[unrated],
            goals[unrated],
            house.HouseCoefficients.from_json(path.read_text("utf-8")) if path else None,
        )
    return sheets.lineup_columns() | {"ratings": ratings, "minutes": minutes}


def _prices(slots: snapshots.Slots) -> dict[str, Consensus]:
    parts: dict[str, list[Consensus]] = {"anchor": [], "eve": [], "close": []}
    for first in range(0, len(slots.ids), _CHUNK):
        some = slots.only(slice(first, first + _CHUNK))
        news_at = some.kickoff - NEWS_LEAD
        parts["anchor"].append(snapshots.anchor(some, news_at))
        parts["eve"].append(snapshots.eve(some, news_at))
        parts["close"].append(snapshots.reference_close(some))
    return {name: Consensus.joined(chunks) for name, chunks in parts.items()}
