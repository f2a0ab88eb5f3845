from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.context import Context, opened
from bot.cli.options import AsJson, First, Last, Leagues, league_codes
from bot.cli.output import print_json, print_table, say
from strategies.vocabulary.books import AVERAGE, book_name
from strategies.vocabulary.errors import DataError

if TYPE_CHECKING:
    from strategies.market.efficiency import Efficiency
    from strategies.vocabulary.tables import Floats, Ints

commands = typer.Typer()

_HEADER = ("League", "Finding", "Matches", "Margin", "Slope (95%)", "p", "Favourites", "Longshots")


@commands.command()
def efficiency(
    context: typer.Context,
    leagues: Leagues,
    first: First,
    last: Last,
    book: Annotated[str, typer.Option(help="Whose match odds to test.")] = AVERAGE,
    closing: Annotated[bool, typer.Option("--closing", help="Test the closing odds.")] = False,
    margin: Annotated[str, typer.Option(help="How to remove the margin.")] = "proportional",
    as_json: AsJson = False,
) -> None:
    """Test whether each league's odds are biased toward favourites or longshots."""
    from bot.engine.period import matches_in
    from bot.reports.records import notices
    from storage.journal import labels
    from strategies.market.efficiency import efficiency as regress

    here, codes, book = opened(context), league_codes(leagues), book_name(book)
    matches_in(here.db, codes, first, last)
    samples = {code: _sample(here, code, first, last, book, closing) for code in codes}
    stage = "closing" if closing else "pre-closing"
    if not any(len(odds) for odds, _ in samples.values()):
        raise DataError(
            f"None of those matches has a result and {stage} match odds from {book!r}. "
            f"Try another --book, such as bet365, or {'leave out' if closing else 'add'} --closing."
        )
    found = regress(samples, margin)
    if as_json:
        rows = [each._asdict() | {"finding": each.finding} for each in found]
        print_json({"book": book, "stage": stage, "leagues": rows, "labels": labels(here.db)})
        return
    for notice in notices(labels(here.db)):
        say(notice)
    say(f"Results regressed on the {stage} odds of {book}. In an efficient market the slope is 1.")
    print_table(_HEADER, map(_cells, found), left=2)
    say("p allows for the number of leagues. The last two columns are returns on level stakes.")


def _sample(
    here: Context, league: str, first: date, last: date, book: str, closing: bool
) -> tuple["Floats", "Ints"]:
    """One book's match odds for each finished match that has them, and what happened."""
    import numpy as np

    from bot.engine import snapshots
    from bot.engine.lessons import load_played
    from storage.history.horizon import Horizon
    from strategies.market.consensus import is_sane
    from strategies.scoring.forecasts import outcomes
    from strategies.vocabulary.observations import Market
    from strategies.vocabulary.prices import MARKETS
    from strategies.vocabulary.times import span

    start, end = span(first, last)
    played = load_played(
        here.db,
        here.config,
        [league],
        lineups=None,
        odds=False,
        start=start,
        end=end,
        related=False,
    )
    slots = snapshots.Slots(here.db, Horizon(), played.id, played.kickoff)
    if closing:
        prices = slots.prices(played.kickoff - 1, snapshots.AT_CLOSE, book)
        prices = prices[prices.priced_at >= played.kickoff[prices.row] - snapshots.PRICED_WITHIN]
    else:
        prices = slots.prices(slots.preclosing(), snapshots.BEFORE_CLOSE, book)
    prices = prices[prices.market == MARKETS.index(Market.MATCH_ODDS)]
    prices = prices[is_sane(np.sum(1 / prices.odds, axis=1))]
    return prices.odds, outcomes(played.goals)[prices.row]


def _cells(each: "Efficiency") -> tuple[str, ...]:
    named = (each.league, each.finding, f"{each.matches:,}")
    if not each.tested:
        return (*named, *[""] * (len(_HEADER) - len(named)))
    slope = f"{each.slope:.2f} ({each.low:.2f}, {each.high:.2f})"
    returns = (f"{each.favourites:+.1%}", f"{each.longshots:+.1%}")
    return (*named, f"{each.margin:.1%}", slope, f"{each.p_value:.3f}", *returns)
