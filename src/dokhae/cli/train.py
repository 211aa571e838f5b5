"""`dokhae train`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import dokhae
from dokhae.cli import options
from dokhae.training import api

app = typer.Typer()


@app.command()
def train(
    context: typer.Context,
    datasets: Annotated[
        list[Path], typer.Argument(help="KorQuAD, SQuAD, KLUE-MRC, JSON Lines or CSV.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", help="A new or empty folder, or one of ours.")
    ],
    task: Annotated[
        str | None,
        Option(help="extractive, generative or choice; by default from the model and the data."),
    ] = None,
    head: Annotated[
        str, Option(help="char, or token for a model that transformers opens.")
    ] = "char",
    teacher: Annotated[
        list[str] | None,
        Option(help="A reader to imitate as well: a model, or built-in. Repeatable."),
    ] = None,
    validation: Annotated[Path | None, Option(help="A dataset; by default 5% is held out.")] = None,
    epochs: Annotated[int, Option(help="Passes over the data.")] = api.EPOCHS,
    batch_size: Annotated[int, Option(help="Windows in one step.")] = api.BATCH_SIZE,
    learning_rate: Annotated[
        float | None, Option(help="The peak rate; by default from the model's width.")
    ] = None,
    unanswerable: Annotated[
        float, Option(help="Unanswerable questions to make, as a share, if the data has none.")
    ] = api.UNANSWERABLE,
    seed: Annotated[int, Option(help="Seeds new weights, order and dropout.")] = 0,
    resume: Annotated[bool, Option("--resume", help="Go on from the last checkpoint.")] = False,
    model: options.Model = None,
    window: options.Window = None,
    overlap: options.Overlap = None,
) -> None:
    """Fine-tune the built-in reader, an encoder, a BART or a T5 on labelled questions."""
    dokhae.train(**context.params)
