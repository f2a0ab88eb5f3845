import typer

from bot.cli.context import opened
from bot.cli.options import AsJson
from bot.cli.output import print_json, print_table
from strategies.vocabulary.errors import ConfigError, TeamsheetError

commands = typer.Typer()


@commands.command()
def doctor(context: typer.Context, as_json: AsJson = False) -> None:
    """Check the config, ask each feed once and send each alert target a test."""
    from bot.feeds.doctor import Finding, examine

    here = opened(context)
    try:
        config = here.config
    except ConfigError as error:
        findings = [Finding("config", "fault", line) for line in str(error).splitlines()]
    else:
        summary = f"{', '.join(config.leagues)}; accounts {', '.join(config.enabled_accounts)}."
        findings = [
            Finding("config", "ok", f"Leagues {summary}"),
            Finding("database", "ok", str(here.db_path)),  # `examine` fails if it cannot open it
            *examine(config, here.db_path),
        ]
    faults = dict.fromkeys(finding.subject for finding in findings if finding.verdict == "fault")
    if as_json:
        print_json({"ok": not faults, "checks": findings})
    else:
        print_table(("Check", "Verdict", "Detail"), findings, left=3)
    if faults:
        raise TeamsheetError(f"At fault: {', '.join(faults)}. Its line above says what to do.")
