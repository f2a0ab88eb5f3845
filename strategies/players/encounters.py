"""Duels and shots, reduced to the positions and formations that they involved."""

from typing import NamedTuple

from strategies.players.positions import OUTFIELD

DUEL = "duel"
SHOT = "shot"


class Encounter(NamedTuple):
    kind: str
    attacking: str  # the formations, or "" where unknown
    defending: str
    attacker: str  # his position in a duel; "" for a shot
    involved: str  # the position of the defender in a duel, or of the shooter
    on_pitch: str  # the outfield positions of that player's side, with spaces between


class Shape(NamedTuple):
    """How one side stands at one moment."""

    formation: str
    positions: dict[int, str]  # of each player on the pitch

    def outfield(self) -> str:
        return " ".join(sorted(each for each in self.positions.values() if each in OUTFIELD))


def duel(attack: Shape, attacker: int, defence: Shape, defender: int) -> Encounter | None:
    """None unless both are outfield players."""
    ours, theirs = attack.positions.get(attacker, ""), defence.positions.get(defender, "")
    if ours not in OUTFIELD or theirs not in OUTFIELD:
        return None
    return Encounter(DUEL, attack.formation, defence.formation, ours, theirs, defence.outfield())


def shot(attack: Shape, shooter: int, defence: Shape) -> Encounter | None:
    position = attack.positions.get(shooter, "")
    if position not in OUTFIELD:
        return None
    return Encounter(SHOT, attack.formation, defence.formation, "", position, attack.outfield())
