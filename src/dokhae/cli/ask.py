"""`dokhae ask`."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

import dokhae
from dokhae.cli import options
from dokhae.documents.limits import FILE_BYTES
from dokhae.reading.answer import MAX_ANSWER_LENGTH, Answer
from dokhae.reading.asking import Reply, as_json_object, open_paths
from dokhae.reading.generative.decoding import BUDGET, LENGTH_PENALTY
from dokhae.terminal import printable

app = typer.Typer()


@app.command()
def ask(
    question: Annotated[str, typer.Argument(help="In Korean or English.")],
    paths: Annotated[list[Path] | None, typer.Argument(help="Files, folders, or an index.")] = None,
    text: Annotated[str | None, typer.Option(help="Ask this text instead of files.")] = None,
    choices: Annotated[
        list[str] | None, typer.Option("--choice", help="A possible answer; give two or more.")
    ] = None,
    hops: options.Hops = 1,
    top_k: Annotated[
        int | None, typer.Option(help="How many answers to give; by default 1, or every choice.")
    ] = None,
    as_json: options.Json = False,
    always_answer: options.AlwaysAnswer = False,
    max_answer_length: options.MaxAnswerLength = MAX_ANSWER_LENGTH,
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
    spans_only: options.SpansOnly = False,
    search_budget: options.SearchBudget = BUDGET,
    vectors: options.Vectors = None,
) -> None:
    """Answer a question from files, folders, an index, --text or standard input."""
    if paths and text is not None:
        raise dokhae.InputError("both files and --text were given; give one of them")
    if os.path.isfile(question):  # noqa: PTH113 (Path raises for a long question)
        raise dokhae.InputError(f"{question}: is a file; give the question first, then the files")
    if paths and len(question.split()) == 1 and not (paths[0].suffix or os.path.exists(paths[0])):  # noqa: PTH110
        raise dokhae.InputError(
            f"{paths[0]}: No such file or directory; check the path, or put the question in quotes"
        )
    context = open_paths(paths) if paths else _standard_input() if text is None else text
    reader = dokhae.Reader(
        model,
        precision=precision,
        device=device,
        threads=threads,
        window=window,
        overlap=overlap,
        skim=skim,
        threshold=threshold,
        beams=beams,
        length_penalty=length_penalty,
        exhaustive=exhaustive,
        spans_only=spans_only,
        search_budget=search_budget,
        vectors=vectors,
    )
    answers = reader.ask(
        question,
        context,
        choices=choices,
        hops=hops,
        top_k=top_k,
        always_answer=always_answer,
        max_answer_length=max_answer_length,
    )
    if as_json:
        options.print_json(as_json_object(Reply(question, answers)))
    else:
        _show(answers)


def _standard_input() -> "str | dokhae.Document":
    from dokhae.documents.files import parse_document

    if sys.stdin is None or sys.stdin.isatty():
        raise dokhae.InputError("there is nothing to read; give files, --text or a pipe")
    data = sys.stdin.buffer.read(FILE_BYTES + 1)
    if len(data) > FILE_BYTES:
        raise dokhae.InputError(
            f"standard input: is over the limit of {FILE_BYTES >> 20} MiB; split it"
        )
    return parse_document(data, "standard input") if data.strip() else ""


def _show(answers: list[Answer]) -> None:
    """Print each answer with its confidence and place, over its evidence."""
    colour = _wants_colour()
    for answer in answers:
        words, evidence = printable(answer.text), printable(answer.evidence)
        place = [
            f"{answer.score:.0%}",
            _short(answer.source),
            answer.page and f"page {answer.page}",
        ]
        where = printable(", ".join(part for part in place if part))
        typer.echo(f"{typer.style(words, bold=True)}  ({where})", color=colour)
        # A 5 is not to be marked inside a 15.
        marks = re.split(f"(?<![0-9A-Za-z](?=[0-9A-Za-z])){re.escape(words)}", evidence)
        marked = typer.style(words, fg="black", bg="yellow")
        # The sentence behind a choice that it does not hold is shown once, not under each.
        if evidence not in ("", words) and (answer is answers[0] or answer.start is not None):
            typer.echo("  " + marked.join(marks), color=colour)
        for step, sentence in enumerate(answer.support, 1):
            source = f"  ({_short(sentence.source)})" if sentence.source else ""
            print(f"  {step}. {printable(sentence.text + source)}")
    if not answers:
        print("no answer")


def _wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def _short(source: str | None) -> str | None:
    """An index knows files by their whole path."""
    return source and source.removeprefix(f"{Path.cwd()}{os.sep}")
