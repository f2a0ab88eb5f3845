from pathlib import Path
from typing import Annotated

import typer

from bot.cli.context import opened
from bot.cli.options import AsJson
from bot.cli.output import print_json, print_table, say
from strategies.vocabulary.errors import ConfigError, DataError
from strategies.vocabulary.times import iso

commands = typer.Typer()

SHOWN = 50


@commands.command()
def responses(
    context: typer.Context,
    text: Annotated[str, typer.Argument(help="A part of the feed's name or the address.")] = "",
    number: Annotated[
        int | None, typer.Option("--id", min=1, max=2**62, help="The response to take out.")
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="A new file for it.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the raw responses that the feeds have kept, or save one as it came."""
    from storage.responses import response_body, stored_responses

    db = opened(context).db
    if (number is None) != (save is None):
        raise ConfigError("Give --id and --save together: which response, and where to put it.")
    if number and save:
        if (body := response_body(db, number)) is None:
            raise DataError(f"No response {number} is kept. `teamsheet responses` lists them.")
        with save.open("xb") as file:
            file.write(body)
        print_json({"path": save, "bytes": len(body)}) if as_json else say(f"Saved to {save}")
        return
    found = stored_responses(db, text, SHOWN)
    if as_json:
        print_json({"responses": [r._asdict() | {"fetched_at": iso(r.fetched_at)} for r in found]})
    elif found:
        rows = ((r.id, iso(r.fetched_at), r.feed, r.url, r.status, r.size) for r in found)
        print_table(("Id", "Fetched", "Feed", "Address", "HTTP", "Bytes"), rows, left=4)
    else:
        say("No such response is kept.")
