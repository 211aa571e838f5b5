"""`dokhae predict`, `score` and `eval`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import dokhae
from dokhae.cli import options
from dokhae.reading.answer import MAX_ANSWER_LENGTH

app = typer.Typer()

DatasetFile = Annotated[
    Path, typer.Argument(help="KorQuAD, SQuAD, KLUE-MRC, JSON Lines or CSV.", show_default=False)
]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Write {id: answer} here.")]
Limit = Annotated[int | None, typer.Option(help="Read only the first N questions.")]
Metric = Annotated[
    str | None, typer.Option(help="korquad, korquad2, klue or squad; by default the dataset's own.")
]


@app.command()
def predict(
    context: typer.Context,
    dataset: DatasetFile,
    output: Output,
    limit: Limit = None,
    always_answer: options.AlwaysAnswer = False,
    max_answer_length: options.MaxAnswerLength = MAX_ANSWER_LENGTH,
    model: options.Model = None,
    precision: options.Precision = None,
    device: options.Device = "cpu",
    threads: options.Threads = None,
    window: options.Window = None,
    overlap: options.Overlap = None,
    skim: options.Skim = None,
) -> None:
    """Answer a dataset's questions, in the form that the official scorers take."""
    dokhae.predict(**context.params)


@app.command()
def score(
    dataset: DatasetFile,
    predictions: Annotated[Path, typer.Argument(help="JSON of {id: answer}.", show_default=False)],
    metric: Metric = None,
    as_json: options.Json = False,
) -> None:
    """Score predictions with the benchmark's official rules."""
    _print(dokhae.score(dataset, predictions, metric=metric).to_dict(), as_json)


@app.command("eval")
def evaluate(
    context: typer.Context,
    dataset: DatasetFile,
    output: Output = None,
    metric: Metric = None,
    as_json: options.Json = False,
    limit: Limit = None,
    always_answer: options.AlwaysAnswer = False,
    max_answer_length: options.MaxAnswerLength = MAX_ANSWER_LENGTH,
    model: options.Model = None,
    precision: options.Precision = None,
    device: options.Device = "cpu",
    threads: options.Threads = None,
    window: options.Window = None,
    overlap: options.Overlap = None,
    skim: options.Skim = None,
) -> None:
    """Predict, then score."""
    arguments = {name: value for name, value in context.params.items() if name != "as_json"}
    _print(dokhae.evaluate(**arguments).to_dict(), as_json)


def _print(result: dict[str, Any], as_json: bool) -> None:
    if as_json:
        options.print_json(result)
        return
    for name, value in result.items():
        print(f"{name:<12} {value:.2f}" if isinstance(value, float) else f"{name:<12} {value}")
