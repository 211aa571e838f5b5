"""`train`: check the request, then hand a task to the loop."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from dokhae.errors import InputError, require_extra, require_positive
from dokhae.storage import StrPath, claim_folder
from dokhae.training.schedule import Schedule

if TYPE_CHECKING:
    from dokhae.datasets import Dataset

EPOCHS = 2
BATCH_SIZE = 16
UNANSWERABLE = 0.1


def train(
    datasets: "StrPath | Dataset | list[Any] | tuple[Any, ...]",
    output: StrPath,
    *,
    task: str = "extractive",
    model: StrPath | None = None,
    head: str = "char",
    validation: "StrPath | Dataset | None" = None,
    epochs: int = EPOCHS,
    batch_size: int = BATCH_SIZE,
    learning_rate: float | None = None,
    unanswerable: float = UNANSWERABLE,
    window: int | None = None,
    overlap: int | None = None,
    seed: int = 0,
    resume: bool = False,
) -> list[dict[str, float]]:
    """Fine-tune `model` (None is the built-in reader) into the folder `output`.

    Returns each epoch's training loss and, if there is validation data, its scores.
    docs/training.md describes the options.
    """
    if task != "extractive":
        raise InputError(f'task is "{task}"; give extractive')
    if head not in ("char", "token"):
        raise InputError(f'head is "{head}"; give char or token')
    if not 0 <= unanswerable <= 1:
        raise InputError(f"unanswerable is {unanswerable}; give a share from 0 to 1")
    require_positive(epochs=epochs, batch_size=batch_size, learning_rate=learning_rate)
    require_extra("train", "training")
    from dokhae.datasets import load_dataset
    from dokhae.reading.checkpoint import open_checkpoint
    from dokhae.reading.settings import FORMAT, KIND, Head
    from dokhae.training.examples import split_examples

    paths = datasets if isinstance(datasets, list | tuple) else [datasets]
    loaded = [load_dataset(path, split="train") for path in paths]
    held_out = None if validation is None else load_dataset(validation)
    split = split_examples(loaded, held_out, unanswerable, seed)
    checkpoint = open_checkpoint(model, needs_head=False)
    if Path(output).resolve() == checkpoint.folder.resolve():
        raise InputError(f"{output}: is also the model to start from; choose another folder")
    settings = checkpoint.settings(cast(Head, head)).resized(window, overlap)
    # BERT-base's usual rate; a narrower encoder hardly moves at it.
    width = checkpoint.config.get("hidden_size", 768)
    schedule = Schedule(
        epochs, learning_rate or round(3e-5 * (768 / width) ** 1.5, 6), seed % 2**32
    )

    from dokhae.training.extractive import ExtractiveTask
    from dokhae.training.loop import fit

    folder = claim_folder(output, KIND, FORMAT)
    job = ExtractiveTask(checkpoint, settings, split, batch_size, seed)
    return fit(job, schedule, folder, resume=resume)
