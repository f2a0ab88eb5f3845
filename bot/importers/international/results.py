"""results.csv of martj42/international_results. Its scores include extra time."""

from collections import Counter

from bot.importers.cells import count, flag
from bot.importers.files import File
from bot.importers.intake import Intake
from bot.importers.international.endings import Endings, Meeting, key_of, sighting
from bot.importers.international.rows import AWAY, HOME, Names, dated
from strategies.vocabulary.leagues import FRIENDLY, INTERNATIONAL
from strategies.vocabulary.observations import Sighting

COLUMNS = ("date", HOME, AWAY, "home_score", "away_score", "tournament", "neutral")

_TO_BE_PLAYED = ("", "na", "n/a", "nan", "null", "-")


def recognises(file: File) -> bool:
    return bool(file.tables(*COLUMNS))


def load(file: File, into: Intake) -> None:
    names, endings = Names(into.db), Endings(into.db)
    sightings: dict[int, Sighting] = {}
    seen: set[tuple[object, ...]] = set()
    meetings: Counter[Meeting] = Counter()
    for line, day, (home, away, *score, tournament, ground) in dated(file, COLUMNS):
        meeting = day.isoformat(), names.on(day, home), names.on(day, away)
        home_goals, away_goals = map(count, score)
        final = None if home_goals is None or away_goals is None else (home_goals, away_goals)
        neutral = flag(ground)
        if not (home and away and tournament):
            file.leave_out(line, "it lacks a team or the tournament")
        elif not final and any(cell.lower() not in _TO_BE_PLAYED for cell in score):
            file.leave_out(line, f"{score[0][:12]!r} to {score[1][:12]!r} is not a score")
        elif neutral is None:
            file.leave_out(line, f"neutral is {ground[:12]!r}, not TRUE or FALSE")
        elif (meeting, final) in seen:
            file.leave_out(line, "it repeats an earlier row")
        else:
            # The same sides have sometimes played twice in a day.
            key = key_of(meeting) + "+" * meetings[meeting]
            seen.add((meeting, final))
            meetings[meeting] += 1
            league = FRIENDLY if tournament.lower() == "friendly" else INTERNATIONAL
            result = endings.result(meeting, league, final) if final else None
            sightings[line] = sighting(meeting, key, league, tournament, neutral, result)
    into.record(sightings.values(), sightings)
