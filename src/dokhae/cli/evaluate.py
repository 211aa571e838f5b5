"""`dokhae predict`, `score`, `eval` and `tune`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import dokhae
from dokhae.cli import options
from dokhae.reading.answer import MAX_ANSWER_LENGTH
from dokhae.reading.generative.decoding import BUDGET, LENGTH_PENALTY

app = typer.Typer()

_RAY_ADDRESS = re.compile(r"auto|local|ray://.+|.+:\d+")

DatasetFile = Annotated[
    Path, typer.Argument(help="A benchmark's own file, JSON Lines or CSV.", show_default=False)
]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Write {id: answer} here.")]
Limit = Annotated[int | None, typer.Option(help="Read only the first N questions.")]
Metric = Annotated[
    str | None,
    typer.Option(
        help="korquad, korquad2, klue, squad, choice, hotpotqa, quoref or msmarco; by default the "
        "dataset's own. rouge-l and bleu add to it, as in rouge-l,bleu."
    ),
]
Unit = Annotated[
    str | None,
    typer.Option(help="char, word or morpheme, for ROUGE-L and BLEU; char if Korean, else word."),
]


class _BareRay(TyperCommand):
    """Lets `--ray` stand without an address, which typer has no option for."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for at in (at for at, argument in enumerate(args) if argument == "--ray"):
            if not _RAY_ADDRESS.fullmatch("".join(args[at + 1 : at + 2])):
                args[at] = "--ray=local"
        return super().parse_args(ctx, args)


@app.command(cls=_BareRay)
def predict(
    context: typer.Context,
    dataset: DatasetFile,
    output: Output,
    ray: Annotated[
        str | None,
        typer.Option(
            metavar="[ADDRESS]",
            help="Read on Ray: on this machine, or at HOST:PORT, or auto for a running cluster.",
        ),
    ] = None,
    limit: Limit = None,
    hops: options.Hops = 1,
    always_answer: options.AlwaysAnswer = False,
    max_answer_length: options.MaxAnswerLength = MAX_ANSWER_LENGTH,
    vectors: options.Vectors = None,
    model: options.Model = None,
    precision: options.Precision = None,
    device: options.Device = "cpu",
    threads: options.Threads = None,
    window: options.Window = None,
    overlap: options.Overlap = None,
    skim: options.Skim = None,
    threshold: options.Threshold = None,
    beams: options.Beams = 1,
    length_penalty: options.LengthPenalty = LENGTH_PENALTY,
    exhaustive: options.Exhaustive = False,
    search_budget: options.SearchBudget = BUDGET,
    spans_only: options.SpansOnly = False,
) -> None:
    """Answer a dataset's questions, in the form that the official scorers take."""
    dokhae.predict(**context.params)


@app.command()
def score(
    dataset: DatasetFile,
    predictions: Annotated[Path, typer.Argument(help="JSON of {id: answer}.", show_default=False)],
    metric: Metric = None,
    unit: Unit = None,
    as_json: options.Json = False,
) -> None:
    """Score predictions with the benchmark's official rules."""
    _print(dokhae.score(dataset, predictions, metric=metric, unit=unit).to_dict(), as_json)


@app.command("eval")
def evaluate(
    context: typer.Context,
    dataset: DatasetFile,
    output: Output = None,
    report: Annotated[
        Path | None, typer.Option(help="Write an HTML page that shows where the reader fails.")
    ] = None,
    metric: Metric = None,
    unit: Unit = None,
    as_json: options.Json = False,
    limit: Limit = None,
    hops: options.Hops = 1,
    always_answer: options.AlwaysAnswer = False,
    max_answer_length: options.MaxAnswerLength = MAX_ANSWER_LENGTH,
    vectors: options.Vectors = None,
    model: options.Model = None,
    precision: options.Precision = None,
    device: options.Device = "cpu",
    threads: options.Threads = None,
    window: options.Window = None,
    overlap: options.Overlap = None,
    skim: options.Skim = None,
    threshold: options.Threshold = None,
    beams: options.Beams = 1,
    length_penalty: options.LengthPenalty = LENGTH_PENALTY,
    exhaustive: options.Exhaustive = False,
    search_budget: options.SearchBudget = BUDGET,
    spans_only: options.SpansOnly = False,
) -> None:
    """Predict, then score."""
    _print(dokhae.evaluate(**_arguments(context)).to_dict(), as_json)


@app.command()
def tune(
    context: typer.Context,
    dataset: DatasetFile,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder for the tuned model; may be --model.")
    ],
    metric: Metric = None,
    as_json: options.Json = False,
    limit: Limit = None,
    max_answer_length: options.MaxAnswerLength = MAX_ANSWER_LENGTH,
    model: options.Model = None,
    precision: options.Precision = None,
    device: options.Device = "cpu",
    threads: options.Threads = None,
    window: options.Window = None,
    overlap: options.Overlap = None,
    skim: options.Skim = None,
) -> None:
    """Fit the "no answer" threshold to your questions, and store it with the model."""
    from dokhae.reading.tuning import tune

    _print(tune(**_arguments(context)).to_dict(), as_json)


def _arguments(context: typer.Context) -> dict[str, Any]:
    return {name: value for name, value in context.params.items() if name != "as_json"}


def _print(result: dict[str, Any], as_json: bool) -> None:
    if as_json:
        options.print_json(result)
        return
    width = max(12, *map(len, result))
    for name, value in result.items():
        print(f"{name:<{width}} {value:{'.2f' if isinstance(value, float) else ''}}")
