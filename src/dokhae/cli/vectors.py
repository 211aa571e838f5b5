"""`dokhae vectors`: train, query, score and plot Word2Vec vectors."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from dokhae.cli.options import Json, print_json
from dokhae.terminal import printable

if TYPE_CHECKING:
    from dokhae.vectors import Neighbor

app = typer.Typer(name="vectors", help="Train, query, score and plot Word2Vec vectors.")

Vectors = Annotated[Path, Argument(help="A word2vec text or binary file.")]
TopK = Annotated[int, Option(help="How many words.")]
Limit = Annotated[int | None, Option(help="Read only this many of the most frequent words.")]


@app.command()
def train(
    corpus: Annotated[list[Path], Argument(help="Text or JSON Lines files, or folders.")],
    output: Annotated[Path, Option("--output", "-o", help="Binary if named .bin, else text.")],
    method: Annotated[Literal["skipgram", "cbow"], Option(help="The model.")] = "skipgram",
    context: Annotated[Literal["mean", "sum"], Option(help="How CBOW combines words.")] = "mean",
    objective: Annotated[
        Literal["negative", "softmax"], Option(help="Negative sampling, or the exact softmax.")
    ] = "negative",
    dim: Annotated[int, Option(help="Numbers in a vector.")] = 100,
    window: Annotated[int, Option(help="Most words of context on each side.")] = 5,
    negative: Annotated[int, Option(help="Negatives for each prediction.")] = 5,
    epochs: Annotated[int, Option(help="Passes over the corpus.")] = 5,
    min_count: Annotated[int, Option(help="Drop words rarer than this.")] = 5,
    sample: Annotated[float, Option(help="Subsample words past this frequency; 0: none.")] = 1e-3,
    learning_rate: Annotated[
        float | None, Option(help="The first rate. Default: 0.025; 0.05 for a CBOW mean.")
    ] = None,
    morphemes: Annotated[bool, Option("--morphemes", help="Words are Kiwi's morphemes.")] = False,
    tokenizer: Annotated[str | None, Option(help="Words are this tokenizer's tokens.")] = None,
    lowercase: Annotated[bool, Option("--lowercase", help="Lower-case the corpus.")] = False,
    threads: Annotated[int | None, Option(help="Default: every core. 1 is repeatable.")] = None,
    seed: Annotated[int, Option(help="Seed of every random choice.")] = 0,
) -> None:
    """Train vectors on a corpus."""
    options = dict(locals())
    from dokhae.vectors import train_vectors

    train_vectors(**options)


@app.command()
def similar(
    vectors: Vectors, word: str, top_k: TopK = 10, limit: Limit = None, as_json: Json = False
) -> None:
    """List the words nearest to WORD."""
    from dokhae.vectors import WordVectors

    _print_neighbors(WordVectors.load(vectors, limit).similar(word, top_k), as_json)


@app.command()
def analogy(
    vectors: Vectors,
    a: str,
    b: str,
    c: str,
    top_k: TopK = 10,
    limit: Limit = None,
    as_json: Json = False,
) -> None:
    """A is to B as C is to what?"""
    from dokhae.vectors import WordVectors

    _print_neighbors(WordVectors.load(vectors, limit).analogy(a, b, c, top_k), as_json)


@app.command("eval")
def evaluate(
    vectors: Vectors,
    files: Annotated[list[Path], Argument(help="Rows of two words and a score, or four words.")],
    limit: Limit = None,
    as_json: Json = False,
) -> None:
    """Score on word-similarity and analogy files."""
    from dokhae.vectors import WordVectors, evaluate_vectors

    loaded = WordVectors.load(vectors, limit)
    scores = [(str(file), evaluate_vectors(loaded, file)) for file in files]
    if as_json:
        rows = [{"file": file, **asdict(s), "coverage": s.coverage} for file, s in scores]
        print_json({"scores": rows})
        return
    for file, score in scores:
        value = "undefined" if score.value is None else f"{score.value:.4f}"
        print(
            f"{printable(file)}: {score.metric} {value}, "
            f"coverage {score.coverage:.1%} ({score.covered:,} of {score.total:,})"
        )


@app.command()
def plot(
    vectors: Vectors,
    output: Annotated[Path, Option("--output", "-o", help="A .png, .svg or .pdf file.")],
    words: Annotated[list[str] | None, Argument(help="Default: the most frequent.")] = None,
    neighbors: Annotated[int, Option(help="Add this many nearest words of each.")] = 0,
    top_k: Annotated[int, Option(help="How many words, if none is named.")] = 60,
    limit: Limit = None,
) -> None:
    """Draw words on their two principal components."""
    from dokhae.vectors import WordVectors, plot_vectors

    loaded = WordVectors.load(vectors, limit)
    plot_vectors(loaded, output, words or (), neighbors=neighbors, top_k=top_k)


def _print_neighbors(neighbors: Sequence["Neighbor"], as_json: bool) -> None:
    if as_json:
        print_json({"neighbors": list(map(asdict, neighbors))})
        return
    for neighbor in neighbors:
        print(f"{printable(neighbor.word)}\t{neighbor.similarity:.4f}")
