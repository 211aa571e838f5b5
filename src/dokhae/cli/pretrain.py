"""`dokhae pretrain`."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dokhae.errors import InputError, require_positive
from dokhae.terminal import printable
from dokhae.training import pretrain as api
from dokhae.training.noise import Noise

app = typer.Typer()


def _noise(text: str) -> object:
    return Option(help=text, rich_help_panel="Noise")


@app.command()
def pretrain(
    context: typer.Context,
    corpus: Annotated[list[Path], Argument(help="Text or JSON Lines files, or folders.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="A new or empty folder, or one of ours.")
    ] = None,
    tokenizer: Annotated[str | None, Option(help="A tokenizer.json, for a new model.")] = None,
    size: Annotated[
        str | None, Option(help="Of a new model: tiny, small (the default), base or large.")
    ] = None,
    model: Annotated[str | None, Option(help="A BART to continue: a hub name or a folder.")] = None,
    preview: Annotated[
        int | None, Option(help="Print so many blocks with their noised form, and do not train.")
    ] = None,
    window: Annotated[int, Option(help="Most tokens in a block.")] = api.WINDOW,
    limit: Annotated[int | None, Option(help="Use only the first so many blocks.")] = None,
    epochs: Annotated[int, Option(help="Passes over the corpus.")] = 1,
    batch_size: Annotated[int, Option(help="Blocks in one step.")] = api.BATCH_SIZE,
    learning_rate: Annotated[
        float | None, Option(help="The peak rate; by default from the model's width.")
    ] = None,
    dropout: Annotated[float, Option(help="Worth raising for many epochs.")] = 0.0,
    seed: Annotated[int, Option(help="Seeds new weights, order and noise.")] = 0,
    resume: Annotated[bool, Option("--resume", help="Go on from the last checkpoint.")] = False,
    mask: Annotated[float, _noise("Share of tokens masked one by one.")] = Noise.mask,
    delete: Annotated[float, _noise("Share of tokens deleted.")] = Noise.delete,
    infill: Annotated[float, _noise("Share of tokens in spans that get one mask.")] = Noise.infill,
    span: Annotated[float, _noise("Mean of those spans' Poisson lengths.")] = Noise.span,
    permute: Annotated[float, _noise("Share of sentences shuffled.")] = Noise.permute,
    rotate: Annotated[float, _noise("Share of blocks rotated.")] = Noise.rotate,
) -> None:
    """Pre-train a BART by denoising text, from scratch or from a checkpoint."""
    options = dict(context.params)
    del options["preview"]
    noise = Noise(**{field.name: options.pop(field.name) for field in fields(Noise)})
    if preview is not None:
        require_positive(preview=preview)
        shared = {name: options[name] for name in ("tokenizer", "model", "window", "seed")}
        for original, noised in api.preview_noise(corpus, preview, noise=noise, **shared):
            print(f"original  {printable(original)}\nnoised    {printable(noised)}\n")
    elif output is None:
        raise InputError("no output folder; give -o DIR, or --preview N to see the noise")
    else:
        api.pretrain(**options, noise=noise)
