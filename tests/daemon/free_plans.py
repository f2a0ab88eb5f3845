"""The keyed feeds as their free plans behave, in front of the sites that have no limits."""

from collections import Counter, deque
from datetime import UTC, date, datetime

from bot.demo.server import Reply, as_json
from bot.demo.sites.api_football import envelope


def utc_day(moment):
    return datetime.fromtimestamp(moment, UTC).date()


class FreeApiFootball:
    def __init__(self, site):
        self.site, self.used, self.refusals, self.recent = site, Counter(), [], deque(maxlen=11)

    def __call__(self, request):
        today = utc_day(request.now)
        if request.path == ["status"]:
            return envelope({"requests": {"current": self.used[today], "limit_day": 100}}, {})
        self.used[today] += 1
        self.recent.append(request.now)
        headers = {
            "x-ratelimit-requests-limit": 100,
            "x-ratelimit-requests-remaining": max(100 - self.used[today], 0),
            "X-RateLimit-Limit": 10,
        }
        if errors := self._refusal(request.query, today):
            self.refusals.append((request, errors))
            return envelope([], headers, errors)
        return self.site(request)._replace(headers=headers)

    def _refusal(self, query, today):
        if self.used[today] > 100:
            return {"requests": "You have reached the request limit for the day"}
        if len(self.recent) > 10 and self.recent[-1] - self.recent[0] < 60:
            return {"rateLimit": "Too many requests"}
        far = "date" in query and abs(date.fromisoformat(query["date"]) - today).days > 1
        old = not 2022 <= int(query.get("season", 2024)) <= 2024
        if far or old or query.keys() & {"ids", "last"}:
            return {"plan": "Free plans do not have access to this"}
        return None


class FreeOddsApi:
    def __init__(self, site):
        self.site, self.used, self.refusals = site, Counter(), []

    def __call__(self, request):
        month = utc_day(request.now).replace(day=1)
        if self.used[month] >= 500:
            self.refusals.append(request)
            return Reply(as_json({"error_code": "OUT_OF_USAGE_CREDITS"}).body, 401)
        markets, regions = (request.query[name].split(",") for name in ("markets", "regions"))
        self.used[month] += len(markets) * len(regions)
        used = self.used[month]
        headers = {"x-requests-used": used, "x-requests-remaining": 500 - used}
        return self.site(request)._replace(headers=headers)
