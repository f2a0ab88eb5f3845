"""Small sightings for tests of recording and identity, and a way to compare two databases."""

from datetime import date, time

from storage.recording import record
from strategies.vocabulary.observations import (
    Lineup,
    Market,
    Named,
    Pick,
    Quote,
    Result,
    Sighting,
    Status,
    Teamsheet,
)
from strategies.vocabulary.times import DAY, uk_time

SATURDAY = date(2024, 9, 14)
KICKOFF = uk_time(SATURDAY, time(15))
NOON = uk_time(SATURDAY)
LATER = KICKOFF + 1000 * DAY


def seen(source, home="Arsenal", away="Leeds", kickoff=KICKOFF, league="E0", score=None, **more):
    home, away = (side if isinstance(side, Named) else Named(side) for side in (home, away))
    if score:
        more = {"result": Result.full_time(*score), "status": Status.FINISHED} | more
    return Sighting(source, league, kickoff, home, away, **more)


def filed(*about, score=(1, 0), **more):
    return seen("football-data", *about, score=score, **more)


def live(source, at, *about, status=Status.SCHEDULED, **more):
    return seen(source, *about, seen_at=at, status=status, **more)


def store(db, *sightings, origin="test", at=None):
    """Live sightings are stored when they are seen, and history long afterwards."""
    at = at or sightings[0].seen_at or LATER
    return record(db, sightings, at, origin, live=sightings[0].seen_at is not None)


def price(home=2.0, book="bet365", **more):
    return Quote(book, Market.MATCH_ODDS, 0.0, (home, 3.5, 4.0), **more)


def sheet(names, bench=()):
    def picks(people):
        return tuple(Pick(each if isinstance(each, Named) else Named(each)) for each in people)

    return Teamsheet(picks(names), picks(bench))


def eleven(prefix):
    return [f"{prefix} {letter * 5}" for letter in "bcdfgjlmprs"]


def lineup(home=None, away=None):
    return Lineup(sheet(home or eleven("Home")), sheet(away or eleven("Away")), True)


def rows(db, query, *values):
    return db.conn.execute(query, values).fetchall()


def column(db, query):
    return [row[0] for row in rows(db, query)]


def fixtures(db):
    query = """SELECT home.name, away.name FROM matches
               JOIN teams AS home ON home.id = home_id JOIN teams AS away ON away.id = away_id"""
    return sorted(rows(db, query))


def content(db):
    """All that stands in the history, without the ids, which depend on the order of files."""
    match = """JOIN (SELECT matches.id AS match, kickoff AS day, home.name || away.name AS tie
                     FROM matches JOIN teams AS home ON home.id = home_id
                     JOIN teams AS away ON away.id = away_id) ON match = match_id"""
    queries = {
        "teams": "SELECT country, name FROM teams",
        "matches": f"""SELECT tie, league, kickoff, timed, status, neutral, tournament
                       FROM (SELECT *, id AS match_id FROM matches) {match}""",
        "schedules": f"SELECT tie, seen_at, kickoff, timed, status FROM schedules {match}",
        "results": f"""SELECT tie, day, max(batch) * 0, seen_at, source, home_goals, away_goals,
                       home_final, away_final, home_shots FROM results {match} GROUP BY match""",
        "quotes": f"""SELECT tie, market, book, line, seen_at, stage, odds_1, odds_2, odds_3
                      FROM quotes {match}""",
        "picks": f"""SELECT tie, seen_at, l.source, side, place, name, position FROM lineups AS l
                     {match} JOIN picks ON lineup_id = l.id JOIN players p ON p.id = player_id""",
        "box_scores": f"SELECT tie, seen_at, source FROM box_scores {match}",
        "links": """SELECT a.source, a.name, b.source, b.name FROM player_links
                    JOIN players AS a ON a.id = player_id JOIN players AS b ON b.id = linked_id""",
    }
    return {name: sorted(rows(db, query), key=repr) for name, query in queries.items()}
