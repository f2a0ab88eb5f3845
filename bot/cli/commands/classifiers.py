from enum import StrEnum
from typing import Annotated

import typer

from bot.cli.context import opened
from bot.cli.options import AsJson, Dask, Html, Jobs, Leagues, Seed, Since, Until, league_codes
from bot.cli.output import print_json, say

commands = typer.Typer()


class Features(StrEnum):
    PAPER = "paper"
    RATINGS = "ratings"


@commands.command()
def classifiers(
    context: typer.Context,
    leagues: Leagues = "INT",
    first: Since = None,
    last: Until = None,
    features: Annotated[Features, typer.Option(help="The paper's, or ours.")] = Features.PAPER,
    time_order: Annotated[
        bool, typer.Option("--time-order", help="Hold out the latest fifth, not a random one.")
    ] = False,
    folds: Annotated[int, typer.Option(min=2, max=20, metavar="N", help="The paper has 10.")] = 3,
    repeats: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="It has 10.")] = 1,
    seed: Seed = 0,
    html: Html = None,
    jobs: Jobs = None,
    dask: Dask = None,
    as_json: AsJson = False,
) -> None:
    """Compare the eight classifiers and the stack by cross-validation."""
    from bot.cups import comparison_views
    from bot.cups.comparison import Protocol, compare_classifiers

    here = opened(context)
    protocol = Protocol(
        league_codes(leagues), first, last, features.value, time_order, folds, repeats, seed
    )
    comparison = compare_classifiers(here.db, here.config, protocol, jobs, dask)
    if as_json:
        print_json(comparison)
    else:
        comparison_views.show(comparison)
    if html:
        comparison_views.write(comparison, html)
        say(f"Wrote {html}", err=True)
