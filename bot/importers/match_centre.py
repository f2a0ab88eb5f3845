"""WhoScored's `matchCentreData`, read into teamsheets, box scores and a result."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from strategies.players.positions import formation_name, position_of
from strategies.vocabulary.observations import Named, Performance, Pick, Result, Teamsheet

_FINISHED = 6
_SHOOT_OUT = 5
_SENDINGS_OFF = ("Red", "SecondYellow")
_COUNTED = {
    "shots": "shotsTotal",
    "shots_on_target": "shotsOnTarget",
    "fouls_committed": "foulsCommited",
    "offsides": "offsidesCaught",
    "saves": "totalSaves",
    "key_passes": "passesKey",
}

ByMinute = dict[int, float]


class _Wire(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False)


class _Label(_Wire):
    value: int = 0
    display_name: str = ""


class _Incident(_Wire):
    type: _Label
    period: _Label
    expanded_minute: int = 0
    player_id: int | None = None
    related_player_id: int | None = None
    card_type: _Label = _Label()
    is_own_goal: bool = False


class _Formation(_Wire):
    formation_name: str | int
    player_ids: list[int]
    formation_slots: list[int]


class _Player(_Wire):
    player_id: int
    name: str
    position: str = ""
    is_first_eleven: bool = False
    subbed_in_expanded_minute: int | None = None
    subbed_out_expanded_minute: int | None = None
    stats: dict[str, ByMinute] = Field(default={})

    @property
    def named(self) -> Named:
        return Named(" ".join(self.name.split()), str(self.player_id))


class Side(_Wire):
    team_id: int
    name: str = Field(min_length=1)
    country_name: str = ""
    players: list[_Player] = Field(default=[])
    formations: list[_Formation] = Field(default=[])
    incident_events: list[_Incident] = Field(default=[])
    stats: dict[str, ByMinute | list[int]] = Field(default={})

    @property
    def named(self) -> Named:
        return Named(self.name.strip(), str(self.team_id))

    def teamsheet(self) -> Teamsheet:
        shape = self.formations[0] if self.formations else None
        formation = formation_name(str(shape.formation_name)) if shape else ""
        slots = dict(zip(shape.player_ids, shape.formation_slots, strict=False)) if shape else {}
        starters = tuple(
            Pick(each.named, position_of(each.position, formation, slots.get(each.player_id, 0)))
            for each in self.players
            if each.is_first_eleven
        )
        bench = tuple(Pick(each.named) for each in self.players if not each.is_first_eleven)
        return Teamsheet(starters, bench, formation)

    def total(self, statistic: str) -> int:
        counts = self.stats.get(statistic)
        return int(sum(counts.values())) if isinstance(counts, dict) else 0


class MatchCentre(_Wire):
    start_time: datetime  # on the clock of whichever edition of the site was open
    status_code: int = 0
    score: str = ""
    et_score: str = ""
    pk_score: str = ""
    expanded_max_minute: int = 0
    url: str = ""
    home: Side
    away: Side

    def result(self) -> Result | None:
        final, shoot_out = _score(self.score), _score(self.pk_score)
        if self.status_code != _FINISHED or final is None:
            return None
        shots, on_target, corners = (
            (self.home.total(name), self.away.total(name)) if self.home.stats else None
            for name in ("shotsTotal", "shotsOnTarget", "cornersTotal")
        )
        winner = shoot_out and ("home" if shoot_out[0] > shoot_out[1] else "away")
        goals = None if _score(self.et_score) else final
        return Result(goals, final, shots, on_target, corners, shootout_winner=winner)

    def performances(self) -> Iterator[Performance]:
        """A line for everyone who played."""
        incidents = [
            each
            for side in (self.home, self.away)
            for each in side.incident_events
            if each.period.value != _SHOOT_OUT
        ]
        goals = [each for each in incidents if each.type.display_name == "Goal"]
        scorers = Counter(each.player_id for each in goals if not each.is_own_goal)
        providers = Counter(each.related_player_id for each in goals if not each.is_own_goal)
        cards = Counter((each.player_id, each.card_type.display_name) for each in incidents)
        sent_off = {
            each.player_id: each.expanded_minute
            for each in incidents
            if each.card_type.display_name in _SENDINGS_OFF
        }
        for player in (*self.home.players, *self.away.players):
            if player.is_first_eleven or player.subbed_in_expanded_minute is not None:
                id, ratings = player.player_id, player.stats.get("ratings")
                yield Performance(
                    player.named,
                    minutes=self._minutes(player, sent_off.get(id)),
                    rating=ratings[max(ratings)] if ratings else None,
                    goals=scorers[id],
                    assists=providers[id],
                    yellow=cards[id, "Yellow"],
                    red=id in sent_off,
                    **{
                        ours: sum(player.stats.get(theirs, {}).values())
                        for ours, theirs in _COUNTED.items()
                    },
                )

    def _minutes(self, player: _Player, sent_off: int | None) -> float | None:
        """The site's clock counts stoppage time, so it is scaled to a match of 90 minutes."""
        end = self.expanded_max_minute
        if end <= 0:
            return None
        left = min(m for m in (end, player.subbed_out_expanded_minute, sent_off) if m is not None)
        share = (left - (player.subbed_in_expanded_minute or 0)) / end
        return max(1, round(share * (120 if _score(self.et_score) else 90)))


def _score(text: str) -> tuple[int, int] | None:
    found = re.fullmatch(r"\D*(\d\d?)\D+(\d\d?)\D*", text)
    return (int(found[1]), int(found[2])) if found else None
