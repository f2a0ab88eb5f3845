"""The daily and weekly digests."""

from bot.config.settings import Config
from bot.reports.figures import build_report
from bot.reports.formats import gain, money, signed
from storage import ledger, outbox
from storage.database import Database
from strategies.vocabulary.alerts import Kind
from strategies.vocabulary.bets import MINOR_UNITS
from strategies.vocabulary.times import DAY, day_start, match_date


def raise_digests(db: Database, config: Config, now: int) -> None:
    """Sum up the last whole day and week, once, if anything happened and anyone is listening."""
    wanted = {kind for target in config.alerts.targets.values() for kind in target.kinds}
    today = day_start(now)
    monday = today - match_date(today).weekday() * DAY
    for kind, start, end in (
        (Kind.DAILY, today - DAY, today),
        (Kind.WEEKLY, monday - 7 * DAY, monday),
    ):
        key = f"{kind}:{start}"
        if kind in wanted and not outbox.raised(db, key) and (lines := _lines(db, start, end)):
            period = "Day" if kind == Kind.DAILY else "Week"
            title = f"{period} of {match_date(start):%a %d %b}"
            outbox.raise_alert(db, key, kind, title, "\n".join(lines), now)


def _lines(db: Database, start: int, end: int) -> list[str]:
    if not (activity := ledger.activity(db, start, end)):
        return []
    lines = []
    for account in build_report(db).accounts:
        if account.name in activity:
            placed, settled, profit = activity[account.name]
            figures = account.figures
            lines += [
                f"{account.name}: {placed} placed, {settled} settled, {gain(profit / MINOR_UNITS)}",
                f"So far: bankroll {money(account.bankroll)}, ROI {signed(figures.roi)}, "
                f"CLV {signed(figures.clv)}. {account.verdict.sentence}",
            ]
    return lines
