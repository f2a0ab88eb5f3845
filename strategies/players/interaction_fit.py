"""Fitting the two multinomial logits to duels and shots, and checking them on other matches."""

import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from strategies.players.encounters import DUEL, SHOT, Encounter
from strategies.players.interactions import Interactions, Logit
from strategies.players.positions import OUTFIELD
from strategies.vocabulary.errors import DataError
from strategies.vocabulary.tables import Flags, Floats, Ints

FEWEST_MATCHES = 10
_FOLDS = 5
_SIZE = len(OUTFIELD)
_BASELINE = OUTFIELD.index("CAM")

# Each pair of positions is drawn toward its mirror image, and that toward a sum of line and lane
# effects, which is all that a position never seen has. The numbers are ridge penalties.
_OWN = {"line": 0.5, "position": 10.0}
_PAIRS = {"lines": 1.0, "lanes": 1.0, "mirrored": 15.0, "pair": 60.0}
_FORMATION_PENALTIES = (30.0, 100.0, 300.0, 1000.0)


class Check(NamedTuple):
    """Mean log loss on held-out matches, in nats: lower is better."""

    kind: str
    events: int
    held_out: int
    uniform: float
    position_only: float  # from the position of the player involved, and nothing else
    no_formations: float  # for a duel, from the attacker's position too
    fitted: float
    gain: float  # over `position_only`
    gain_error: float  # its standard error, by match


class _Choices:
    """Events as choices among the players on the pitch."""

    def __init__(self, events: Sequence[tuple[str, Encounter, int]]) -> None:
        self.formations = sorted(
            {name for _, e, _ in events for name in (e.attacking, e.defending)}
        )
        index = {name: i for i, name in enumerate(self.formations)}
        situations: dict[tuple[int, int, int, str], int] = {}
        keys = [
            (
                OUTFIELD.index(e.attacker or "CAM"),
                index[e.attacking],
                index[e.defending],
                e.on_pitch,
            )
            for _, e, _ in events
        ]
        self.situation = np.array([situations.setdefault(key, len(situations)) for key in keys])
        self.chosen = np.array([OUTFIELD.index(event.involved) for _, event, _ in events])
        self.count = np.array([count for *_, count in events], float)
        self.match = np.array([zlib.crc32(match.encode()) for match, *_ in events])
        self.attacker, self.attacking, self.defending = np.array([key[:3] for key in situations]).T
        self.present = np.array(
            [[key[3].split().count(position) for position in OUTFIELD] for key in situations]
        )

    def fit(self, rows: Flags, penalties: Mapping[str, float], formations: float | None) -> Logit:
        pairs, ridge = _pair_design(penalties)
        shape = (2, len(self.formations), _SIZE)
        ridge = np.concatenate([ridge, np.full(np.prod(shape), formations or 1)])
        counts = np.zeros(self.present.shape)
        np.add.at(counts, (self.situation[rows], self.chosen[rows]), self.count[rows])
        totals = counts.sum(axis=1, keepdims=True)
        by_attacker = _one_hot(self.attacker, _SIZE).T
        by_side = [_one_hot(side, shape[1]).T for side in (self.attacking, self.defending)]

        def unpack(point: Floats) -> tuple[Floats, Floats]:
            base = (pairs @ point[: pairs.shape[1]]).reshape(_SIZE, _SIZE)
            return base, point[pairs.shape[1] :].reshape(shape) * bool(formations)

        def loss(point: Floats) -> tuple[float, Floats]:
            logs = self._logs(*unpack(point))
            excess = totals * self.present * np.exp(logs) - counts
            effects = [(side @ excess).ravel() * bool(formations) for side in by_side]
            slope = np.concatenate([pairs.T @ (by_attacker @ excess).ravel(), *effects])
            return float(ridge @ point**2 / 2 - np.vdot(counts, logs)), slope + ridge * point

        best = minimize(loss, np.zeros(len(ridge)), jac=True, method="L-BFGS-B", tol=1e-7)
        base, effects = (part - part[..., _BASELINE, None] for part in unpack(best.x))
        return Logit(base, *(dict(zip(self.formations, side, strict=True)) for side in effects))

    def losses(self, logit: Logit) -> Floats:
        effects = np.array([list(side.values()) for side in (logit.attacking, logit.defending)])
        losses: Floats = -self._logs(logit.base, effects)[self.situation, self.chosen]
        return losses

    def mean(self, losses: Floats, rows: Flags) -> float:
        return float(np.average(losses[rows], weights=self.count[rows]))

    def _logs(self, base: Floats, effects: Floats) -> Floats:
        logits = base[self.attacker] + effects[0, self.attacking] + effects[1, self.defending]
        logs: Floats = logits - np.log((self.present * np.exp(logits)).sum(1, keepdims=True))
        return logs


def fit_interactions(
    events: Sequence[tuple[str, Encounter, int]], credit: str
) -> tuple[Interactions, list[Check]]:
    """`events` are a match's label, an encounter and how often it happened in that match."""
    duels, duel_check = _fit(DUEL, events, _OWN | _PAIRS)
    shots, shot_check = _fit(SHOT, events, _OWN)
    shots = Logit(shots.base[_BASELINE], shots.attacking, shots.defending)
    return Interactions(credit, duels, shots), [duel_check, shot_check]


def _fit(
    kind: str, events: Sequence[tuple[str, Encounter, int]], penalties: Mapping[str, float]
) -> tuple[Logit, Check]:
    """A fifth of the matches choose the formations' penalty, and another fifth is the check."""
    events = [event for event in events if event[1].kind == kind]
    if len({match for match, *_ in events}) < FEWEST_MATCHES:
        raise DataError(
            f"Fitting needs the {kind}s of at least {FEWEST_MATCHES} matches. "
            "Import WhoScored match-centre files or StatsBomb events first."
        )
    choices = _Choices(events)
    fold = np.unique(choices.match, return_inverse=True)[1] % _FOLDS

    def validation(penalty: float) -> float:
        return choices.mean(choices.losses(choices.fit(fold > 1, penalties, penalty)), fold == 1)

    penalty, held = min(_FORMATION_PENALTIES, key=validation), fold == 0
    variants = ((_OWN, None), (penalties, None), (penalties, penalty))
    uniform = np.log(choices.present.sum(axis=1))[choices.situation]
    losses = [uniform, *(choices.losses(choices.fit(~held, *variant)) for variant in variants)]
    gain = choices.mean(losses[1] - losses[3], held)
    surplus = (choices.count * (losses[1] - losses[3] - gain))[held]
    by_match = np.bincount(np.unique(choices.match[held], return_inverse=True)[1], surplus)
    tested = int(choices.count[held].sum())
    blind, alone, paired, fitted = (choices.mean(each, held) for each in losses)
    error = float(np.linalg.norm(by_match)) / tested
    check = Check(kind, int(choices.count.sum()), tested, blind, alone, paired, fitted, gain, error)
    return choices.fit(fold >= 0, penalties, penalty), check


def _pair_design(penalties: Mapping[str, float]) -> tuple[csr_array, Floats]:
    """The 625 pairs of positions against the terms named, and each term's penalty."""
    attacker, other = np.divmod(np.arange(_SIZE**2), _SIZE)
    (line, lane), (other_line, other_lane) = np.divmod(attacker, 5), np.divmod(other, 5)
    mirrored = (5 * line + 4 - lane) * _SIZE + 5 * other_line + 4 - other_lane
    terms = {
        "line": other_line,
        "position": other,
        "lines": 5 * line + other_line,
        "lanes": 5 * lane + other_lane,
        "mirrored": np.minimum(np.arange(_SIZE**2), mirrored),
        "pair": np.arange(_SIZE**2),
    }
    blocks = [_one_hot(terms[name], terms[name].max() + 1).toarray() for name in penalties]
    ridge = np.repeat(list(penalties.values()), [block.shape[1] for block in blocks])
    return csr_array(np.hstack(blocks)), ridge


def _one_hot(index: Ints, size: int) -> csr_array:
    return csr_array((np.ones(len(index)), (np.arange(len(index)), index)), (len(index), size))
