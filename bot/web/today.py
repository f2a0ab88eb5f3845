"""The Today page: is it healthy, what is it about to do, and is it any good?"""

import json

from starlette.requests import Request
from starlette.responses import Response

from bot.daemon.health import health
from bot.reports.listing import BetFilter, page_of_bets
from bot.reports.tables import clv_of
from bot.web.decisions import fixtures
from bot.web.site import Site
from storage.database import Database
from strategies.vocabulary.times import DAY, HOUR

MOST_MATCHES = 60
LATEST_BETS = 6
_NEAR = """
SELECT json_group_array(id) FROM (
    SELECT id FROM matches
    WHERE kickoff BETWEEN ? AND ? AND league IN (SELECT value FROM json_each(?))
    ORDER BY kickoff)
"""


def page(site: Site, db: Database, request: Request) -> Response:
    now = site.now()
    window = (now - 3 * HOUR, now + 14 * DAY, json.dumps(site.config.leagues))
    ids = json.loads(db.execute(_NEAR, window).fetchone()[0])
    near = fixtures(db, ids[:MOST_MATCHES])
    return site.page(
        db,
        "today",
        health=health(db, site.config, now),
        report=site.report(db),
        clv_of=clv_of,
        leagues=site.config.leagues,
        fixtures=near,
        later=len(ids) - len(near),
        upcoming=next((each for each in near if each.state(now) in ("waiting", "announced")), None),
        latest=page_of_bets(db, BetFilter(), size=LATEST_BETS).bets,
    )
