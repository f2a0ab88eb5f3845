"""Polymarket's catalogue and order books, under one address."""

import json
from collections.abc import Mapping
from typing import Any

from bot.demo.server import NOT_FOUND, Reply, Request, as_json
from bot.demo.world import Match, World
from strategies.vocabulary.books import POLYMARKET
from strategies.vocabulary.times import iso

FEE_RATE = 0.05
SPREAD = 0.01
SHARES = 5000


class PolymarketSite:
    def __init__(self, world: World, series: Mapping[str, str]) -> None:
        self._world = world
        self._leagues = {id: league for league, id in series.items()}

    def __call__(self, request: Request) -> Reply:
        query = request.query
        match request.path:
            case ["events"] if query["series_id"] in self._leagues:
                offered = self._world.on_offer(self._leagues[query["series_id"]], request.now)
                page = offered[int(query["offset"]) :][: int(query["limit"])]
                return as_json([_event(match) for match, _ in page])
            case ["book"]:
                id, selection = divmod(int(query["token_id"]), 10)
                return as_json(_book(self._world.matches[id], selection, request.now))
        return NOT_FOUND


def _event(match: Match) -> dict[str, Any]:
    titles = (match.home.name, f"Draw ({match.home.name} vs. {match.away.name})", match.away.name)
    return {
        "slug": f"match-{match.id}",
        "gameId": match.id,
        "startTime": iso(match.kickoff),
        "teams": [
            {"id": team.key, "name": team.name, "ordering": side}
            for side, team in (("home", match.home), ("away", match.away))
        ],
        "markets": [
            {
                "sportsMarketType": "moneyline",
                "groupItemTitle": title,
                "outcomes": json.dumps(["Yes", "No"]),
                "clobTokenIds": json.dumps([f"{match.id}{selection}", "0"]),
                "feeSchedule": {"rate": FEE_RATE},
            }
            for selection, title in enumerate(titles)
        ],
    }


def _book(match: Match, selection: int, now: int) -> dict[str, Any]:
    if not (odds := match.odds(POLYMARKET, now)):
        return {"error": "No orderbook exists for the requested token id"}
    ask = 1 / odds[selection] + SPREAD / 2
    return {
        "timestamp": str(now * 1000),
        "bids": [{"price": f"{max(ask - SPREAD, 0.001):.3f}", "size": str(SHARES)}],
        "asks": [{"price": f"{min(ask, 0.999):.3f}", "size": str(SHARES)}],
    }
