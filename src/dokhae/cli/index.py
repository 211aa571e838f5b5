"""dokhae index"""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def index(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The index's folder.")
    ],
) -> None:
    """Store a search index of exactly these documents; an earlier one loses any others."""
    from dokhae.search import Index

    Index.build(paths, output)
