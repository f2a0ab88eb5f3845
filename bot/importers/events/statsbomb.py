"""StatsBomb's open data: an events file gives duels and shots, with no need of the other files."""

from collections.abc import Iterator

from bot.importers.events.keeping import Json, keep
from bot.importers.files import File
from bot.importers.intake import Intake
from strategies.players.encounters import Encounter, Shape, duel, shot
from strategies.players.positions import formation_name, from_code

SOURCE = "statsbomb"
SHOOTOUT = 5  # its period
_DEFENDING = {"Duel", "Dribbled Past", "Block", "Interception"}
SENDINGS_OFF = {"Red Card", "Second Yellow"}


def lists(file: File, *keys: str) -> bool:
    """Whether it is a JSON list whose first item has these keys."""
    first = file.json[0] if isinstance(file.json, list) and file.json else None
    return isinstance(first, dict) and first.keys() >= set(keys)


def recognises(file: File) -> bool:
    return lists(file, "id", "index", "type", "possession_team")


def load(file: File, into: Intake) -> None:
    keep(into, SOURCE, str(file.json[0]["id"]), encounters(file.json))


def card(event: Json) -> str:
    offence = event.get("foul_committed") or event.get("bad_behaviour") or {}
    return str(offence.get("card", {}).get("name", ""))


def encounters(events: list[Json]) -> Iterator[Encounter | None]:
    """None stands for an event that involved a keeper, or someone who cannot be placed."""
    by_id = {event["id"]: event for event in events}
    shapes: dict[int, Shape] = {}
    for event in events:
        kind, team = event["type"]["name"], event["team"]["id"]
        _rearrange(shapes, event)
        if kind == "Shot" and event["period"] < SHOOTOUT:
            (theirs,) = (shape for each, shape in shapes.items() if each != team)
            yield shot(shapes[team], event["player"]["id"], theirs)
        elif kind in _DEFENDING and (other := _opponent(event, by_id)):
            # Whoever loses a header is recorded as duelling, even if his side has the ball.
            header = event.get("duel", {}).get("type", {}).get("name") == "Aerial Lost"
            attacking = header and event["possession_team"]["id"] == team
            attack, defence = (event, other) if attacking else (other, event)
            yield duel(
                *(shapes[attack["team"]["id"]], attack["player"]["id"]),
                *(shapes[defence["team"]["id"]], defence["player"]["id"]),
            )


def _opponent(event: Json, by_id: dict[str, Json]) -> Json | None:
    related = (by_id[key] for key in event.get("related_events", ()) if key in by_id)
    opposed = [each for each in related if each["team"] != event["team"] and "player" in each]
    return max(opposed, key=lambda each: each["index"], default=None)


def _rearrange(shapes: dict[int, Shape], event: Json) -> None:
    team = event["team"]["id"]
    if tactics := event.get("tactics"):
        placed = {p["player"]["id"]: from_code(p["position"]["name"]) for p in tactics["lineup"]}
        # A change of shape still lists whoever has been sent off.
        playing = shapes[team].positions if team in shapes else placed
        positions = {player: placed[player] for player in placed if player in playing}
        shapes[team] = Shape(formation_name(str(tactics["formation"])), positions)
    elif change := event.get("substitution"):
        positions = shapes[team].positions
        positions[change["replacement"]["id"]] = positions.pop(event["player"]["id"], "")
    elif card(event) in SENDINGS_OFF:
        shapes[team].positions.pop(event["player"]["id"], None)
