"""`dokhae ask`."""

import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

import dokhae
from dokhae.cli import options
from dokhae.reading.answer import MAX_ANSWER_LENGTH
from dokhae.terminal import printable

app = typer.Typer()


@app.command()
def ask(
    question: Annotated[str, typer.Argument(help="In Korean or English.")],
    paths: Annotated[list[Path] | None, typer.Argument(help="Text files.")] = None,
    text: Annotated[str | None, typer.Option(help="Ask this text instead of files.")] = None,
    top_k: Annotated[int, typer.Option(help="How many different answers to give.")] = 1,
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
) -> None:
    """Answer a question from files, --text or standard input."""
    from dokhae.text.files import decode, read_text

    if paths and text is not None:
        raise dokhae.InputError("both files and --text were given; give one of them")
    if not paths and text is None:
        if sys.stdin.isatty():
            raise dokhae.InputError("there is nothing to read; give files, --text or a pipe")
        text = decode(sys.stdin.buffer.read(), "standard input")
    texts = {str(path): read_text(path) for path in paths} if paths else {None: text or ""}
    reader = dokhae.Reader(
        model,
        precision=precision,
        device=device,
        threads=threads,
        window=window,
        overlap=overlap,
        skim=skim,
    )
    found = reader.ask_many(
        [(question, each) for each in texts.values()],
        top_k=top_k,
        always_answer=always_answer,
        max_answer_length=max_answer_length,
    )
    answers = [
        replace(a, source=source) for source, each in zip(texts, found, strict=True) for a in each
    ]
    answers = sorted(answers, key=lambda answer: -answer.score)[:top_k]
    if as_json:
        options.print_json({"question": question, "answers": [asdict(a) for a in answers]})
        return
    for answer in answers:
        print(printable(f"{answer.text}  ({answer.score:.0%}, {answer.source})"))
        print(printable(f"  {answer.evidence}"))
    if not answers:
        print("no answer")
