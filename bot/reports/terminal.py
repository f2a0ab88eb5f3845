"""The report and the list of bets in the terminal."""

from typing import TYPE_CHECKING

from bot.cli.output import print_table, say
from bot.reports import formats, tables
from bot.reports.figures import AccountReport, Report
from bot.reports.listing import Page
from bot.reports.records import notices

if TYPE_CHECKING:
    from bot.config.web import Web


def print_report(report: Report, *, breakdowns: bool = False) -> None:
    for notice in report.notices:
        say(f"{notice}\n")
    if not report.accounts:
        say("No bets yet. Start `teamsheet run`, or try `teamsheet demo`.")
        return
    for account in report.accounts:
        say(f"{tables.title(account)}: {account.verdict.sentence}")
    for account in report.accounts:
        if account.figures.bets or account.unverified:
            _print_account(account, breakdowns)
    if report.reaction:
        say("\nShare of the predicted move still on offer after the lineups\n")
        print_table(*tables.reaction_grid(report))
    say()
    for note in tables.footnotes(report):
        say(note)


def _print_account(account: AccountReport, breakdowns: bool) -> None:
    say(f"\n== {tables.title(account)}, on {account.model} ==\n{tables.money_line(account)}\n")
    header, rows = tables.account_grid(account)
    # A table drops the spaces that a cell starts with.
    print_table(header, [[name.replace("  ", "- "), *rest] for name, *rest in rows])
    if not breakdowns:
        return
    for by, slices in account.breakdowns.items():
        say()
        print_table(*tables.slice_grid(by, slices))
    if account.thresholds.steps:
        say()
        print_table(*tables.threshold_grid(account))
        say(tables.threshold_warning(account))


def print_bets(found: Page, labels: list[str], web: "Web") -> None:
    for notice in notices(labels):
        say(f"{notice}\n")
    words = ["Kick-off", "Account", "Match", "Bet", "Book", "Status"]
    rows = [
        [
            *(formats.moment(bet.kickoff, web.timezone), bet.account, f"{bet.home} v {bet.away}"),
            *(bet.backing, bet.bookmaker, f"{bet.status} {bet.caveat}"),
            *(formats.odds(bet.odds, web.odds_format), formats.money(bet.stake)),
            *(formats.signed(bet.edge), formats.gain(bet.profit), bet.clv_text),
        ]
        for bet in found.bets
    ]
    if rows:
        print_table([*words, "Odds", "Stake", "Edge", "Profit", "CLV"], rows, left=len(words))
        say()
    say(f"Bets found: {found.total:,}. Page {found.page:,} of {found.pages:,}.")
    if any(bet.clv_basis == "own" for bet in found.bets):
        say(tables.PROVISIONAL)
