"""`dokhae tokenizer`: train, encode, decode and compare."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

import typer

from dokhae.cli.options import print_json
from dokhae.errors import InputError
from dokhae.terminal import printable

app = typer.Typer(name="tokenizer", help="Train, apply and compare tokenizers.")

Source = Annotated[
    str, typer.Argument(metavar="TOKENIZER", help="A tokenizer.json, its folder, or a hub name.")
]


@app.command()
def train(
    corpus: Annotated[list[Path], typer.Argument(help="Text or JSON Lines files, or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The tokenizer.json to write.")],
    kind: Annotated[
        Literal["word", "char", "bpe", "wordpiece", "sentencepiece"],
        typer.Option(help="The kind of vocabulary."),
    ] = "bpe",
    vocab_size: Annotated[int, typer.Option(help="Tokens, the special ones included.")] = 16_000,
    encoding: Annotated[
        Literal["merge-order", "longest-match"] | None,
        typer.Option(help="How the bpe kind encodes.", show_default="merge-order"),
    ] = None,
    algorithm: Annotated[
        Literal["unigram", "bpe"] | None,
        typer.Option(help="What the sentencepiece kind learns.", show_default="unigram"),
    ] = None,
    lowercase: Annotated[bool, typer.Option("--lowercase", help="Ignore letter case.")] = False,
    morphemes: Annotated[
        bool, typer.Option("--morphemes", help="Split on Korean morphemes first, with Kiwi.")
    ] = False,
    jamo: Annotated[
        bool, typer.Option("--jamo", help="Build tokens from Hangul letters, not syllables.")
    ] = False,
) -> None:
    """Learn a vocabulary from a corpus and write it as a tokenizer.json."""
    from dokhae.tokenization import train_tokenizer

    train_tokenizer(
        corpus,
        output,
        kind=kind,
        vocab_size=vocab_size,
        encoding=encoding,
        algorithm=algorithm,
        lowercase=lowercase,
        morphemes=morphemes,
        jamo=jamo,
    )


@app.command()
def encode(
    source: Source,
    texts: Annotated[
        list[str] | None, typer.Argument(help="Texts; without any, the lines of standard input.")
    ] = None,
    pair: Annotated[str | None, typer.Option(help="A second text, paired with each.")] = None,
    special_tokens: Annotated[
        bool, typer.Option("--special-tokens", help="Add [CLS] and [SEP]; a pair always has them.")
    ] = False,
    ids: Annotated[bool, typer.Option("--ids", help="Print ids in place of tokens.")] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show offsets, code points and UTF-8 bytes.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object a text.")] = False,
) -> None:
    """Split texts into tokens, and print one line for each text."""
    from dokhae.tokenization import explain_tokens, load_tokenizer

    tokenizer = load_tokenizer(source)
    lines = iter(texts) if texts else _standard_input("texts")
    while batch := list(islice(lines, 1000)):
        pairs = None if pair is None else [pair] * len(batch)
        encodings = tokenizer.encode_batch(
            batch, pairs, special_tokens=special_tokens or bool(pairs)
        )
        for text, encoding in zip(batch, encodings, strict=True):
            details = explain_tokens(encoding, text, pair) if explain else []
            if as_json:
                names = ("tokens", "ids", "offsets", "type_ids", "attention_mask")
                record = {name: getattr(encoding, name) for name in names}
                print_json(record | ({"explain": list(map(asdict, details))} if explain else {}))
            elif explain:
                _print_table(
                    ["token", "id", "offsets", "text", "code points", "UTF-8"],
                    (
                        (
                            _shown(d.token),
                            d.id,
                            f"{d.start}-{d.end}",
                            _shown(d.text),
                            d.code_points,
                            d.utf8,
                        )
                        for d in details
                    ),
                )
            else:
                print(*(encoding.ids if ids else map(_shown, encoding.tokens)), sep=" ")


@app.command()
def decode(
    source: Source,
    ids: Annotated[
        list[str] | None, typer.Argument(help="Ids; without any, the lines of standard input.")
    ] = None,
    special_tokens: Annotated[
        bool, typer.Option("--special-tokens", help="Keep [CLS], [SEP] and their like.")
    ] = False,
) -> None:
    """Turn ids back into text. A line of `encode --ids` or `encode --json` is one text."""
    from dokhae.tokenization import load_tokenizer

    tokenizer = load_tokenizer(source)
    for line in [" ".join(ids)] if ids else _standard_input("ids"):
        text = tokenizer.decode(_parse_ids(line), special_tokens=special_tokens)
        # A pipe gets the exact text, so that a round trip can be checked.
        print(printable(text) if sys.stdout.isatty() else text)


@app.command()
def compare(
    tokenizers: Annotated[list[str], typer.Argument(help="tokenizer.json files or hub names.")],
    corpus: Annotated[
        list[Path] | None, typer.Option(help="A file or folder of text to measure on; repeatable.")
    ] = None,
    dataset: Annotated[
        Path | None, typer.Option(help="A QA dataset: its answers, and its passages as the text.")
    ] = None,
    limit: Annotated[int, typer.Option(help="Measure on at most this many texts.")] = 10_000,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Measure tokenizers on the same texts, and print one table."""
    from dokhae.tokenization import compare_tokenizers

    rows = compare_tokenizers(tokenizers, corpus=corpus, dataset=dataset, limit=limit)
    if as_json:
        print_json(list(map(asdict, rows)))
        return
    header = ["tokenizer", "vocabulary", "tokens/word", "unknown", "round trip", "words/s"]
    _print_table(
        header + ["answer boundaries"] * bool(dataset),
        (
            [
                *(row.tokenizer, f"{row.vocab_size:,}", f"{row.tokens_per_word:.3f}"),
                *(f"{row.unknown_rate:.2%}", f"{row.round_trip_rate:.1%}"),
                f"{row.words_per_second:,.0f}",
                *([] if row.boundary_rate is None else [f"{row.boundary_rate:.1%}"]),
            ]
            for row in rows
        ),
    )


def _standard_input(what: str) -> Iterator[str]:
    from dokhae.text.corpus import read_lines

    if sys.stdin.isatty():
        raise InputError(f"no {what} given; give them as arguments or on standard input")
    return read_lines(sys.stdin.buffer, "standard input")


def _parse_ids(line: str) -> list[int]:
    try:
        if line.lstrip().startswith("{"):
            line = str(json.loads(line)["ids"])
        return [int(number) for number in line.replace(",", " ").strip("[] ").split()]
    except (ValueError, KeyError, RecursionError):
        raise InputError(f"{line[:40]!r} is not a list of ids; give whole numbers") from None


def _shown(token: str) -> str:
    """Write white space inside a token visibly, since spaces separate the tokens."""
    if token.isprintable():
        return token.replace(" ", "␣")
    return "".join(_shown(c) if c.isprintable() else ascii(c)[1:-1] for c in token)


def _print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len

    table = [header, *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = zip(row, widths, strict=True)
        print("  ".join(cell + " " * (width - cell_len(cell)) for cell, width in cells).rstrip())
