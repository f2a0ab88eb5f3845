from pathlib import Path
from typing import Annotated

import typer

from bot.cli.context import opened
from bot.cli.options import AsJson, First, Last, Leagues, Lineups, league_codes, listed
from bot.cli.output import print_json

commands = typer.Typer()


@commands.command()
def evaluate(
    context: typer.Context,
    models: Annotated[str, typer.Option("--model", metavar="M[,M]", help="Models to score.")],
    leagues: Leagues,
    first: First,
    last: Last,
    lineups: Lineups = None,
    forecasts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each forecast to this CSV file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score models walk-forward, beside the bookmaker."""
    from bot.engine import evaluation
    from bot.engine.models import in_sample
    from bot.engine.scorecard import scorecard
    from bot.reports.scores import print_scorecard, write_forecasts
    from storage.journal import IN_SAMPLE, labels

    here = opened(context)
    found = evaluation.evaluate(
        here.db, here.config, listed(models), league_codes(leagues), first, last, lineups
    )
    if forecasts:
        write_forecasts(here.db, found, forecasts)
    card = scorecard(found)
    marks = labels(here.db) + [IN_SAMPLE] * in_sample(found.models, first)
    if as_json:
        print_json(vars(card) | {"labels": marks})
    else:
        print_scorecard(card, marks)
