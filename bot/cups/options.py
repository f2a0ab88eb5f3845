"""Options that the commands for cups and classifiers share."""

from pathlib import Path
from typing import Annotated

import typer

Seed = Annotated[
    int, typer.Option(min=0, metavar="N", help="The same seed gives the same figures.")
]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write one HTML page.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Processes. By default, one a core.")]
Dask = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on.")]
