from pathlib import Path
from typing import Annotated

import typer

from bot.cli.context import opened
from bot.cli.options import AsJson
from bot.cli.output import print_json, say

commands = typer.Typer()


@commands.command()
def report(
    context: typer.Context,
    account: Annotated[str | None, typer.Option(metavar="NAME", help="Only this account.")] = None,
    breakdowns: Annotated[
        bool, typer.Option("--breakdowns", help="Add league, market, book, odds and month.")
    ] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write one self-contained page.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """How each account is doing, and whether that is more than luck."""
    from bot.reports.figures import build_report
    from bot.reports.terminal import print_report

    here = opened(context)
    found = build_report(here.db, account)
    if html:
        from bot.reports.page import write_html

        write_html(found, html, here.config.web)
    if as_json:
        print_json(found)
    else:
        print_report(found, breakdowns=breakdowns)
    if html:
        say(f"Wrote {html}", err=True)
