"""`dokhae synthesize`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from dokhae.cli import options
from dokhae.synthesis import api

app = typer.Typer()


@app.command()
def synthesize(
    context: typer.Context,
    corpus: Annotated[
        list[Path], typer.Argument(help="Korean documents, folders of them, or JSON Lines.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The JSON Lines file to write.")],
    per_passage: Annotated[
        int, Option(help="The most answerable questions from one passage.")
    ] = api.PER_PASSAGE,
    unanswerable: Annotated[
        float, Option(help="The share of near misses that have no answer, up to 0.5.")
    ] = api.UNANSWERABLE,
    sentences: Annotated[
        int | None, Option(help="Cut passages to N sentences, which trains faster.")
    ] = None,
    vectors: Annotated[Path | None, Option(help="Word vectors, to reword questions.")] = None,
    teacher: Annotated[
        str | None, Option(help='Keep only questions that this model, or "built-in", answers.')
    ] = None,
    device: options.Device = "cpu",
    limit: Annotated[int | None, Option(help="Stop after N questions.")] = None,
    seed: Annotated[int, Option(help="Seeds every choice.")] = 0,
) -> None:
    """Make a training set from unlabelled Korean documents."""
    api.synthesize(**context.params)
