"""How a price will move from its anchor to the close: regressions that each league refines.

They come in three stages. The first needs no lineup. The second adds what the announcement
says. The third starts from the last price before the lineups, and learns only from watched odds.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from strategies.market.beliefs import Regressions, Store
from strategies.market.coefficients import Prior
from strategies.market.scales import DRAW, GOALS, SCALES, SUPREMACY, position
from strategies.market.student import SIDES, Lesson, Reading, lead
from strategies.vocabulary.leagues import TOP_FIVE
from strategies.vocabulary.tables import Fixtures, Flags, Floats, Ints, Played
from strategies.vocabulary.times import DAY, MINUTE, preclosing_time

LATE = 30 * MINUTE  # after the pre-closing time: beyond this an anchor may hold the move already
NOISE = {"supremacy": 0.03, "draw": 0.002, "goals": 0.001, "lineup": 0.02, "eve": 0.01}

# Beyond these a gap says that the model is missing something, more than that the price is wrong.
_WIDEST_GAP = np.array([0.8, 0.15, 0.15])
_USUAL_DOUBT = 0.03
_TRAILS = ("move", "miss", "gap", "goals", "shots", "shots_on_target", "corners", "total_move")
_FADES = {"last": 0.0, "recent": 0.85, "season": 0.96}
_FADE = np.array(list(_FADES.values()))

Terms = dict[str, Floats]


class Fit(NamedTuple):
    """One regression's view of some fixtures."""

    terms: Floats  # (n, terms)
    value: Floats


class Prediction(NamedTuple):
    fits: dict[str, Fit]
    timely: Flags  # whether the anchor is as old as those that the first two stages know
    move: Floats  # (n, SCALES), from the anchor
    gap: Floats  # (n, SCALES): from the anchor to the student's price for the expected elevens
    watched: Flags  # whether the third stage applies
    eve: Floats  # the supremacy on the eve of the lineups
    eve_move: Floats  # and its move from there


class Moves:
    def __init__(self, priors: Mapping[str, Prior]) -> None:
        self._priors = priors
        self._regressions = {
            name: Regressions(*np.array(list(prior.values())).T) for name, prior in priors.items()
        }
        self._trails = Store(np.zeros((len(_TRAILS), len(_FADES))))

    def predict(self, fixtures: Fixtures, reading: Reading, anchor: Floats) -> Prediction:
        due = np.array([preclosing_time(kickoff) for kickoff in fixtures.kickoff.tolist()], int)
        timely = np.isfinite(anchor[:, SUPREMACY]) & (fixtures.anchor.at <= due + LATE)
        usual = reading.place - reading.news[:, None] * (np.arange(len(SCALES)) == SUPREMACY)
        gap, league = _gap(usual, anchor, reading), reading.situation.league
        context = _Context(
            supremacy=np.nan_to_num(anchor[:, SUPREMACY]),
            wait=np.sqrt((fixtures.kickoff - due) / DAY) - 1,
            major=np.array([code in TOP_FIVE for code in fixtures.league.tolist()], float),
            trust=_USUAL_DOUBT / (_USUAL_DOUBT + reading.outlooks[SUPREMACY].doubt),
        )
        stages = _early_terms(reading, gap, context, self._trails[reading.situation.teams])
        usable = timely[:, None] & reading.informed & np.isfinite(anchor)
        fits = {
            name: self._fit(name, league, stages[name], usable[:, scale])
            for scale, name in enumerate(SCALES)
        }
        move = np.column_stack([fits[name].value for name in SCALES])
        compared = np.isfinite(reading.surprise).any(axis=1)
        if compared.any():
            terms = _lineup_terms(reading, move[:, SUPREMACY], context)
            fits["lineup"] = self._fit("lineup", league, terms, timely & compared)
            move[:, SUPREMACY] += fits["lineup"].value
        eve = eve_move = np.full(len(fixtures), np.nan)
        watched = compared & np.isfinite(fixtures.eve.outcome[:, 0])
        if watched.any():
            place = position(fixtures.eve)
            eve = place[:, SUPREMACY]
            carried = unspent(move[:, SUPREMACY], eve - anchor[:, SUPREMACY])
            fresh = _gap(usual, place, reading)[:, SUPREMACY] * context.trust
            terms = {"carried": carried, "news": reading.news, "gap": fresh}
            fits["eve"] = self._fit("eve", league, terms, watched)
            eve_move = carried + fits["eve"].value
        return Prediction(fits, timely, move, gap, watched, eve, eve_move)

    def learn(self, played: Played, reading: Reading, lesson: Lesson) -> None:
        predicted = self.predict(played, reading, lesson.anchor)
        moved = np.where(predicted.timely[:, None], lesson.move, np.nan)
        errors = {name: moved[:, i] - predicted.fits[name].value for i, name in enumerate(SCALES)}
        errors["lineup"] = moved[:, SUPREMACY] - predicted.move[:, SUPREMACY]
        if "eve" in predicted.fits:
            close = position(played.close)[:, SUPREMACY]
            errors["eve"] = close - predicted.eve - predicted.eve_move
        for name, fit in predicted.fits.items():
            self.refine(name, reading.situation.league, fit, errors[name])
        leads = {"move": moved[:, SUPREMACY], "miss": errors["lineup"]} | lesson.leads
        leads["gap"] = predicted.gap[:, SUPREMACY]
        signals = {name: values[:, None] * SIDES for name, values in leads.items()}
        signals["total_move"] = moved[:, GOALS, None] * abs(SIDES)
        today = np.nan_to_num(np.stack([signals[name] for name in _TRAILS], axis=-1))
        teams = reading.situation.teams
        self._trails[teams] = self._trails[teams] * _FADE + today[..., None] * (1 - _FADE)

    def refine(self, name: str, league: Ints, fit: Fit, error: Floats) -> None:
        rows = np.isfinite(error) & fit.terms.any(axis=1)
        if rows.any():
            # Student's t, so that a mistyped price cannot teach much.
            noise = NOISE[name] + error[rows] ** 2 / 8
            self._regressions[name].learn(league[rows], fit.terms[rows], error[rows], noise)

    def _fit(self, name: str, league: Ints, terms: Terms, usable: Flags) -> Fit:
        table = np.array([terms[term] for term in self._priors[name]]).T
        table = np.where(usable[:, None], table, 0).copy(order="C")
        return Fit(table, (table * self._regressions[name].coefficients(league)).sum(axis=1))


def unspent(move: Floats, since: Floats) -> Floats:
    """What is left of a predicted move once the price has moved by `since`.

    A move our way has used it up. A move the other way is news that the model has not had.
    """
    return np.asarray(np.sign(move) * np.fmax(abs(move) - abs(since), 0))


class _Context(NamedTuple):
    supremacy: Floats
    wait: Floats  # from the pre-closing time to kick-off; 0 for a day
    major: Floats  # the five big leagues, whose early prices are the sharpest
    trust: Floats  # near 0 for teams that the student hardly knows


def _gap(expected: Floats, price: Floats, reading: Reading) -> Floats:
    gap = np.where(reading.informed & np.isfinite(price), expected - price, 0)
    return np.asarray(gap / np.hypot(1, gap / _WIDEST_GAP))


def _early_terms(
    reading: Reading, gaps: Floats, context: _Context, trails: Floats
) -> dict[str, Terms]:
    gap, run_in = gaps[:, SUPREMACY] * context.trust, reading.situation.run_in
    leads, sums = trails[:, 0] - trails[:, 1], trails.sum(axis=1)
    supremacy = {
        "gap": gap,
        "gap_trusted": gap * context.trust,
        "gap_major": gap * context.major,
        "gap_wait": gap * context.wait,
        "gap_run_in": gap * run_in,
        "gap_early": gap * np.exp(-reading.situation.played.min(axis=1) / 3),
        "gap_draw": gaps[:, DRAW] * context.supremacy,
        "gap_goals": gaps[:, GOALS] * context.supremacy,
        "favourite": context.supremacy,
        "favourite_major": context.supremacy * context.major,
        "favourite_run_in": context.supremacy * run_in,
        "home": np.ones(len(gap)),
        **{
            f"{name}_{span}": leads[:, i, j]
            for i, name in enumerate(_TRAILS[:-1])
            for j, span in enumerate(_FADES)
        },
    }
    tempo = {
        "draw_gap": gaps[:, DRAW] * ~run_in,
        "goals_gap": gaps[:, GOALS] * ~run_in,
        "draw_gap_major": gaps[:, DRAW] * ~run_in * context.major,
        "goals_gap_major": gaps[:, GOALS] * ~run_in * context.major,
        "total_move": sums[:, -1, -1],
    }
    return {"supremacy": supremacy, "draw": tempo, "goals": tempo}


def _lineup_terms(reading: Reading, early: Floats, context: _Context) -> Terms:
    assert reading.elevens
    named, expected = reading.elevens.named, reading.elevens.expected
    return {
        "news": reading.news,
        "news_run_in": reading.news * reading.situation.run_in,
        "news_wait": reading.news * context.wait,
        "news_early": reading.news * np.exp(-reading.situation.played.min(axis=1) / 3),
        "value": lead(named.value - expected.value),
        "early": early,
        **{name: lead(named.terms[name] - expected.terms[name]) for name in named.terms},
        **{name + "_expected": lead(expected.terms[name]) for name in named.terms},
    }
