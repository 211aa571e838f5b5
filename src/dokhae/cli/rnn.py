"""`dokhae rnn`: train a recurrent language model, sample from it, and analyse its gradients."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from dokhae.cli.options import print_json
from dokhae.errors import require_extra
from dokhae.terminal import printable

app = typer.Typer(name="rnn", help="Train, sample and analyse recurrent language models.")


@app.command()
def train(
    corpus: Annotated[list[Path], Argument(help="Text or JSON Lines files, or folders.")],
    output: Annotated[Path, Option("--output", "-o", help="The model's folder.")],
    validation: Annotated[
        list[Path] | None, Option(help="Held-out text. Default: the last 5% of the corpus.")
    ] = None,
    tokenizer: Annotated[str | None, Option(help="A tokenizer.json. Default: characters.")] = None,
    cell: Annotated[Literal["rnn", "lstm", "gru"], Option(help="rnn is the tanh cell.")] = "lstm",
    embedding_size: Annotated[int, Option(help="Numbers in a token's vector.")] = 128,
    hidden_size: Annotated[int, Option(help="Units in a layer.")] = 256,
    layers: Annotated[int, Option(help="Recurrent layers.")] = 1,
    dropout: Annotated[float, Option(help="Before, between and after the layers.")] = 0.0,
    chunk: Annotated[int, Option(help="Steps that a gradient travels back.")] = 32,
    batch_size: Annotated[int, Option(help="Streams read side by side.")] = 16,
    epochs: Annotated[int, Option(help="Passes over the corpus.")] = 1,
    learning_rate: Annotated[
        float | None, Option(help="The peak rate. Default: 0.01; 0.003 for the rnn cell.")
    ] = None,
    clip: Annotated[float, Option(help="The largest gradient norm.")] = 1.0,
    seed: Annotated[int, Option(help="Seed of the weights and dropout.")] = 0,
    resume: Annotated[bool, Option("--resume", help="Go on from the checkpoint.")] = False,
) -> None:
    """Train a language model by truncated backpropagation through time."""
    options = dict(locals())
    require_extra("train", "training a recurrent model")
    from dokhae.training.language_model import train_rnn

    print(f"validation perplexity {train_rnn(**options).history[-1]['perplexity']:.2f}")


@app.command()
def sample(
    model: Annotated[Path, Argument(help="A trained model's folder.")],
    prompt: Annotated[str, Argument(help="Text to continue.")] = "",
    length: Annotated[int, Option(help="Tokens to add.")] = 200,
    temperature: Annotated[float, Option(help="0 takes the likeliest token.")] = 1.0,
    top_k: Annotated[int | None, Option(help="Draw among this many of the likeliest.")] = None,
    seed: Annotated[int | None, Option(help="Makes the text repeatable.")] = None,
) -> None:
    """Write text with a trained model."""
    from dokhae.recurrent import LanguageModel

    text = LanguageModel.load(model).sample(
        prompt, length=length, temperature=temperature, top_k=top_k, seed=seed
    )
    print(*map(printable, text.split("\n")), sep="\n")


@app.command()
def gradients(
    model: Annotated[Path | None, Argument(help="A trained model's folder.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The plot: a .png, .svg or .pdf file.")
    ] = None,
    corpus: Annotated[
        list[Path] | None, Option(help="Text for the model to read. Default: its own samples.")
    ] = None,
    layer: Annotated[int | None, Option(help="From 1. Default: the top one.")] = None,
    spectral_radius: Annotated[
        float | None, Option(help="In place of MODEL: a random one whose W_hh has this radius.")
    ] = None,
    cell: Annotated[
        Literal["linear", "rnn", "lstm", "gru"] | None,
        Option(help="The random model's cell. Default: rnn, the tanh cell."),
    ] = None,
    hidden_size: Annotated[
        int | None, Option(help="The random model's units. Default: 64.")
    ] = None,
    lags: Annotated[int, Option(help="Steps to follow the gradient back.")] = 100,
    seed: Annotated[int, Option(help="Seed of every random choice.")] = 0,
    eigenvectors: Annotated[bool, Option("--eigenvectors", help="Print V too.")] = False,
) -> None:
    """Measure whether gradients vanish or explode, beside what W_hh predicts. Prints JSON."""
    options = {name: value for name, value in locals().items() if name != "eigenvectors"}
    from dokhae.recurrent import analyze_gradients

    print_json(analyze_gradients(**options).as_dict(eigenvectors))
