from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.context import opened
from bot.cli.options import AsJson
from bot.cli.output import print_json, print_table, say
from strategies.vocabulary.times import iso

if TYPE_CHECKING:
    from bot.daemon.health import FeedHealth, Health

commands = typer.Typer()

MOST_LISTED = 20


@commands.command()
def status(
    context: typer.Context,
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 unless all is well.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the daemon's health, the feeds, and what waits for you."""
    import time

    from bot.daemon.health import health

    here = opened(context)
    found = health(here.db, here.config, int(time.time()))
    if as_json:
        print_json(found)
    else:
        _print(found)
    if check and not found.ok:
        raise typer.Exit(1)


def _print(health: "Health") -> None:
    if health.labels:
        say(f"This is no live record: {', '.join(health.labels)}.")
    if health.running and health.started_at:
        say(f"Running since {iso(health.started_at)}.{' All is well.' * health.ok}")
    for problem in health.problems:
        say(problem)
    say(
        f"{health.matches:,} matches, {health.teams:,} teams, {health.lineups:,} with lineups; "
        f"{health.bets:,} bets, {health.open_bets:,} open; {health.database_bytes / 1e6:,.1f} MB."
    )
    if health.alerts_waiting:
        say(f"{health.alerts_waiting:,} alerts wait to be sent. `teamsheet doctor` says why.")
    say()
    print_table(("Feed", "State", "Last answer", "Quota"), map(_row, health.feeds), left=4)
    _list(
        "Faults",
        (f"{f.name}: {f.fault} Next try {iso(f.retry_at)}." for f in health.feeds if f.retry_at),
    )
    _list("Left out", (f"{f.name}: {f.left_out}" for f in health.feeds if f.left_out))
    _list("Warming up", (f"{account} {what}" for account, what in health.warming_up.items()))
    _list("Backfill", health.backfill)
    _list(
        "Unknown names, whose matches are not traded",
        (
            f"{each.name} ({each.source}, {each.league}): {each.command}"
            for each in health.unresolved
        ),
    )


def _row(feed: "FeedHealth") -> tuple[str, ...]:
    quota = "" if feed.quota_limit is None else f"{feed.quota_left:,} of {feed.quota_limit:,} left"
    until = f" until {iso(feed.quota_resets_at)}" if feed.quota_resets_at else ""
    return feed.name, feed.state, iso(feed.answered_at) if feed.answered_at else "", quota + until


def _list(heading: str, items: Iterable[str]) -> None:
    if lines := [" ".join(item.split()) for item in items]:
        say(f"\n{heading}")
        for line in lines[:MOST_LISTED]:
            say(f"  {line}")
        if len(lines) > MOST_LISTED:
            say(f"  and {len(lines) - MOST_LISTED:,} more, which --json lists")
