"""How matches ended. Results, shoot-outs and goal minutes come in three files, in any order."""

import json
from collections.abc import Collection
from datetime import date

from bot.importers.intake import Intake
from bot.importers.international.extra_time import ninety_minutes
from storage.database import Database
from strategies.vocabulary.leagues import FRIENDLY
from strategies.vocabulary.observations import Named, Result, Sighting, Status
from strategies.vocabulary.times import uk_time

SOURCE = "international-results"

Meeting = tuple[str, str, str]  # the ISO date, and the home and away sides


def key_of(meeting: Meeting) -> str:
    return "|".join(meeting)


class Endings:
    def __init__(self, db: Database) -> None:
        self._winners = {row[:3]: row[3] for row in db.execute("SELECT * FROM shootouts")}
        self._minutes = {row[:3]: row[3] for row in db.execute("SELECT * FROM goal_minutes")}

    def result(self, meeting: Meeting, league: str, final: tuple[int, int]) -> Result:
        """A competitive match may have had extra time, so its 90-minute score is never assumed."""
        winner = self._winners.get(meeting)
        minutes = json.loads(self._minutes[meeting]) if meeting in self._minutes else ((), ())
        goals = ninety_minutes(final, minutes, shootout=bool(winner))
        side = winner and ("home" if winner == meeting[1] else "away")
        return Result(final if league == FRIENDLY else goals, final, shootout_winner=side)


def revisit(into: Intake, meetings: Collection[Meeting]) -> None:
    """Bring what has just been learned of these meetings to their results, if those are stored."""
    rows = into.db.execute(
        """SELECT match_keys.key, league, neutral, tournament, name, home_final, away_final,
            max(batch)
        FROM json_each(?) wanted
        CROSS JOIN match_keys ON match_keys.source = ? AND match_keys.key = wanted.value
        JOIN matches ON matches.id = match_keys.match_id JOIN teams ON teams.id = home_id
        JOIN results ON results.match_id = matches.id GROUP BY matches.id""",
        [json.dumps(list(map(key_of, meetings))), SOURCE],
    ).fetchall()
    if not rows:
        return
    endings, by_key, sightings = Endings(into.db), {key_of(each): each for each in meetings}, []
    for key, league, neutral, tournament, stored_home, first, second, _ in rows:
        meeting = by_key[key]
        final = (first, second) if stored_home == meeting[1] else (second, first)
        result = endings.result(meeting, league, final)
        sightings.append(sighting(meeting, key, league, tournament, bool(neutral), result))
    into.record(sightings)


def sighting(
    meeting: Meeting, key: str, league: str, tournament: str, neutral: bool, result: Result | None
) -> Sighting:
    day, home, away = meeting
    return Sighting(
        SOURCE,
        league,
        uk_time(date.fromisoformat(day)),
        Named(home),
        Named(away),
        key=key,
        timed=False,
        status=Status.FINISHED if result else Status.SCHEDULED,
        neutral=neutral,
        tournament=tournament,
        result=result,
    )
