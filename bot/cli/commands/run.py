import typer

from bot.cli.context import opened

commands = typer.Typer()


@commands.command()
def run(context: typer.Context) -> None:
    """Paper-trade live, with the dashboard, until Ctrl-C."""
    from bot.daemon import service

    here = opened(context)
    service.run(here.db_path, here.config)
