from pathlib import Path
from typing import Annotated

import typer

from bot.cli.context import opened
from bot.cli.options import AsJson
from bot.cli.output import print_json, say
from strategies.vocabulary.errors import StorageError

commands = typer.Typer()


@commands.command()
def backup(
    context: typer.Context,
    target: Annotated[Path | None, typer.Argument(help="A new file, or a folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """Copy the database safely, even while the daemon runs."""
    from datetime import UTC, datetime

    from storage.backups import back_up

    here = opened(context)
    if not here.db_path.exists():
        raise StorageError(f"There is no database at {here.db_path}. Check --db.")
    if target is None or target.is_dir():
        name = f"{here.db_path.stem}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.db"
        target = (target or here.db_path.parent / "backups") / name
    if target.exists():
        raise StorageError(f"{target} exists, and a backup overwrites nothing. Name a new file.")
    back_up(here.db, target)
    if as_json:
        print_json({"path": target, "bytes": target.stat().st_size})
    else:
        say(f"Backed up to {target}")
