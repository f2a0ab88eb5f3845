"""The Players page."""

from functools import partial

from starlette.requests import Request
from starlette.responses import Response

from bot.reports.listing import PAGE_SIZE
from bot.web.queries import asked, page_number, query
from bot.web.site import Site
from storage.database import Database
from storage.players import rated_sources
from strategies.vocabulary.errors import DataError


def page(site: Site, db: Database, request: Request) -> Response:
    fields, number = asked(request, "source", "league", "name"), page_number(request)
    show = partial(site.page, db, "players", fields=fields, sources=rated_sources(db))
    try:
        rated = site.ratings.at(db, site.now(), source=fields.get("source"))
    except DataError as error:
        return show(records=None, lacking=str(error))
    if rated is None:
        return show(records=None, lacking="")
    everyone = rated.leaders
    part = fields.get("name", "").casefold()
    ranked = [
        (rank, each)
        for rank, each in enumerate(everyone, 1)
        if fields.get("league", each.league) == each.league
        and (part in each.player.casefold() or part in each.team.casefold())
    ]
    return show(
        records=rated.records,
        leagues=sorted({each.league for each in everyone}),
        ranked=ranked[(number - 1) * PAGE_SIZE : number * PAGE_SIZE],
        page=number,
        pages=max(1, -(-len(ranked) // PAGE_SIZE)),
        query=partial(query, fields),
    )
