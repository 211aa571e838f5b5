"""`pretrain` and its preview: check the request, then hand the denoising task to the loop."""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

from dokhae.errors import InputError, require_extra, require_positive
from dokhae.storage import StrPath, claim_folder
from dokhae.text.corpus import corpus_files, read_corpus
from dokhae.training.api import open_start
from dokhae.training.noise import Noise
from dokhae.training.schedule import Schedule

if TYPE_CHECKING:
    from dokhae.training.plan import Plan

WINDOW = 256
BATCH_SIZE = 16
_VALIDATE_STEPS = 1000


def pretrain(
    corpus: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    tokenizer: StrPath | None = None,
    size: str | None = None,
    model: StrPath | None = None,
    noise: Noise | None = None,
    window: int = WINDOW,
    limit: int | None = None,
    epochs: int = 1,
    batch_size: int = BATCH_SIZE,
    learning_rate: float | None = None,
    dropout: float = 0.0,
    seed: int = 0,
    resume: bool = False,
) -> list[dict[str, float]]:
    """Teach a BART to denoise `corpus`, and save it in the folder `output`.

    It is a new one of `size` over `tokenizer`, or the checkpoint `model`. Returns each epoch's
    training loss and held-out `denoising_loss`. docs/pretraining.md describes the options.
    """
    require_positive(limit=limit, epochs=epochs, batch_size=batch_size, learning_rate=learning_rate)
    if not 0 <= dropout < 1:
        raise InputError(f"dropout is {dropout}; give a share from 0 to below 1")
    require_extra("train", "pre-training")
    from dokhae.reading.checkpoint import PRETRAINED
    from dokhae.training.blocks import stored_blocks
    from dokhae.training.plan import FORMAT, make_plan

    files = corpus_files(corpus)
    start = None if model is None else open_start(model, output)
    plan = make_plan(start, tokenizer, size, noise or Noise(), window)
    rate = learning_rate or _usual_rate(plan)
    schedule = Schedule(epochs, rate, seed % 2**32, validate_steps=_VALIDATE_STEPS)
    folder = claim_folder(output, PRETRAINED, FORMAT)

    from dokhae.training.denoising import DenoisingTask
    from dokhae.training.loop import check_start, fit

    check_start(folder, resume)
    task = DenoisingTask(
        plan,
        stored_blocks(files, plan.tokenizer, plan.width, limit, folder),
        batch_size,
        dropout,
        schedule.seed,
    )
    return fit(task, schedule, folder, resume=resume)


def preview_noise(
    corpus: StrPath | Iterable[StrPath],
    count: int = 3,
    *,
    tokenizer: StrPath | None = None,
    model: StrPath | None = None,
    noise: Noise | None = None,
    window: int = WINDOW,
    seed: int = 0,
) -> list[tuple[str, str]]:
    """The first `count` blocks of `corpus`, each as (original, noised) text."""
    require_positive(count=count)
    import numpy as np

    from dokhae.reading.checkpoint import open_checkpoint
    from dokhae.training.blocks import pack
    from dokhae.training.plan import make_plan

    start = None if model is None else open_checkpoint(model, needs_head=False)
    plan = make_plan(start, tokenizer, None, noise or Noise(), window)
    rng = np.random.default_rng(seed % 2**32)

    def text(ids: list[int]) -> str:
        return plan.tokenizer.decode(ids[1:-1], special_tokens=True).strip()

    rows = islice(pack(read_corpus(corpus), plan.tokenizer, plan.width), count)
    pairs = (plan.pair(row, rng) for row in rows)
    return [(text(original.tolist()), text(noised.tolist())) for noised, original in pairs]


def _usual_rate(plan: "Plan") -> float:
    """Inverse to the width. A checkpoint gets a fifth, so that it keeps what it knows."""
    from dokhae.training.plan import SIZES

    width: int = plan.start.config["d_model"] if plan.start else SIZES[plan.size][0]
    return round(min(0.25 / width, 2e-3) / (5 if plan.start else 1), 6)
