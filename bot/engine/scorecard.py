"""An evaluation in figures."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from bot.engine.evaluation import Evaluation
from strategies.market.scales import supremacy
from strategies.scoring import forecasts as scoring
from strategies.scoring.forecasts import Bin, Difference
from strategies.vocabulary.tables import Floats
from strategies.vocabulary.times import DAY


@dataclass(frozen=True)
class Scores:
    matches: int
    brier: float
    rps: float
    log_loss: float
    accuracy: float
    calibration_error: float
    calibration: list[Bin]


@dataclass(frozen=True)
class ModelScores(Scores):
    priced: int
    at_announcement: int
    move_explained: float
    unpriced: dict[str, int]
    notes: dict[str, int]


@dataclass(frozen=True)
class Comparison:
    """`model` less `against`, on the matches that both priced."""

    model: str
    against: str
    matches: int
    brier: Difference
    rps: Difference
    log_loss: Difference


@dataclass(frozen=True)
class Scorecard:
    matches: int
    lineups: str | None
    models: dict[str, ModelScores]
    market: dict[str, Scores]
    differences: list[Comparison]


def scorecard(evaluation: Evaluation) -> Scorecard:
    """Everything is scored on the matches that every model priced."""
    walks, outcome = evaluation.models, evaluation.outcome
    priced = {name: np.isfinite(walk.outcome[:, 0]) for name, walk in walks.items()}
    # A model that priced nothing is reported as such, and does not blank the others.
    common = np.all([rows for rows in priced.values() if rows.any()] or [outcome >= 0], axis=0)
    views = {name: walk.outcome for name, walk in walks.items()} | evaluation.market
    views = {name: np.where(common[:, None], view, np.nan) for name, view in views.items()}
    losses = {name: scoring.losses(view, outcome) for name, view in views.items()}
    days = evaluation.played.kickoff // DAY

    def scores(name: str) -> Scores:
        bins = scoring.calibration(views[name], outcome)
        brier, rps, log_loss, accuracy = map(_mean, losses[name])
        count = int(np.isfinite(losses[name].brier).sum())
        return Scores(count, brier, rps, log_loss, accuracy, scoring.calibration_error(bins), bins)

    def compared(one: str, other: str) -> Comparison:
        count = int(np.isfinite(losses[one].brier + losses[other].brier).sum())
        gaps = (scoring.paired(losses[one][kind], losses[other][kind], days) for kind in range(3))
        return Comparison(one, other, count, *gaps)

    models = {
        name: ModelScores(
            **vars(scores(name)),
            priced=int(priced[name].sum()),
            at_announcement=walk.at_announcement,
            move_explained=_move_explained(views[name], evaluation.moved),
            unpriced=dict(Counter(walk.reason[~priced[name]].tolist())),
            notes=dict(Counter(filter(None, walk.notes.tolist())).most_common(5)),
        )
        for name, walk in walks.items()
    }
    pairs = [*product(walks, evaluation.market), *combinations(walks, 2)]
    market = {name: scores(name) for name in evaluation.market}
    differences = [compared(*pair) for pair in pairs]
    return Scorecard(len(outcome), evaluation.lineups, models, market, differences)


def _move_explained(view: Floats, moved: tuple[Floats, Floats] | None) -> float:
    """R² of the market's move in supremacy, against predicting that it stays where it was."""
    if moved is None:
        return np.nan
    before, close, ours = supremacy(moved[0]), supremacy(moved[1]), supremacy(view)
    known = np.isfinite(before + close + ours)
    moves = float(((close - before)[known] ** 2).sum())
    return 1 - float(((close - ours)[known] ** 2).sum()) / moves if moves else np.nan


def _mean(values: Floats) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else np.nan
