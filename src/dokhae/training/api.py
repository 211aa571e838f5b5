"""`train`: check the request, then hand a task to the loop."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from dokhae.errors import InputError, require_extra, require_positive
from dokhae.storage import StrPath, claim_folder, listed
from dokhae.training.schedule import Schedule

if TYPE_CHECKING:
    from dokhae.datasets import Dataset
    from dokhae.reading.checkpoint import Checkpoint
    from dokhae.training.examples import Split
    from dokhae.training.task import Task

TASKS = ("extractive", "generative", "choice")
EPOCHS = 2
BATCH_SIZE = 16
UNANSWERABLE = 0.1


def train(
    datasets: "StrPath | Dataset | list[Any] | tuple[Any, ...]",
    output: StrPath,
    *,
    task: str | None = None,
    model: StrPath | None = None,
    head: str = "char",
    teacher: StrPath | Iterable[StrPath] | None = None,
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
    if task is not None and task not in TASKS:
        raise InputError(f'task is "{task}"; give one of {", ".join(TASKS)}')
    if head not in ("char", "token"):
        raise InputError(f'head is "{head}"; give char or token')
    if not 0 <= unanswerable <= 1:
        raise InputError(f"unanswerable is {unanswerable}; give a share from 0 to 1")
    require_positive(epochs=epochs, batch_size=batch_size, learning_rate=learning_rate)
    require_extra("train", "training")
    from dokhae.datasets import load_dataset
    from dokhae.reading import settings as reading
    from dokhae.reading.generative import template

    paths = datasets if isinstance(datasets, list | tuple) else [datasets]
    loaded = [load_dataset(path, split="train") for path in paths]
    held_out = None if validation is None else load_dataset(validation)
    checkpoint = open_start(model, output)
    task = task or _natural_task(checkpoint, loaded)
    names = listed(teacher or [])
    if names and task != "extractive":
        raise InputError(f"teacher is for the extractive task, not {task}; leave it out")
    split = _split(task, loaded, held_out, unanswerable, seed)
    schedule = Schedule(epochs, learning_rate or _usual_rate(task, checkpoint), seed % 2**32)

    job: Task[Any]
    if task == "generative":
        layout = template.template_of(checkpoint).resized(window, overlap)
        folder = claim_folder(output, template.KIND, template.FORMAT)
        from dokhae.training.generative import GenerativeTask

        job = GenerativeTask(checkpoint, layout, split, batch_size, seed)
    else:
        settings = checkpoint.settings(cast(reading.Head, head)).resized(window, overlap)
        teachers = [open_start(name, output, needs_head=True) for name in names]
        folder = claim_folder(output, reading.KIND, reading.FORMAT)
        if task == "choice":
            from dokhae.training.choice import ChoiceTask

            job = ChoiceTask(checkpoint, settings, split, batch_size, seed)
        elif teachers:
            from dokhae.training.distill import DistilledTask

            job = DistilledTask(checkpoint, settings, split, batch_size, seed, teachers)
        else:
            from dokhae.training.extractive import ExtractiveTask

            job = ExtractiveTask(checkpoint, settings, split, batch_size, seed)

    from dokhae.training.loop import fit

    return fit(job, schedule, folder, resume=resume)


def open_start(model: StrPath | None, output: StrPath, *, needs_head: bool = False) -> "Checkpoint":
    """Open a model that a run reads, and so must not write over."""
    from dokhae.reading.checkpoint import open_checkpoint

    checkpoint = open_checkpoint(model, needs_head=needs_head)
    if Path(output).resolve() == checkpoint.folder.resolve():
        raise InputError(f"{output}: is also the model to learn from; choose another folder")
    return checkpoint


def _natural_task(checkpoint: "Checkpoint", datasets: list["Dataset"]) -> str:
    if checkpoint.config.get("is_encoder_decoder") and not checkpoint.head():
        return "generative"
    examples = [example for dataset in datasets for example in dataset.examples]
    return "choice" if examples and all(example.choices for example in examples) else "extractive"


def _split(
    task: str, datasets: list["Dataset"], held_out: "Dataset | None", unanswerable: float, seed: int
) -> "Split":
    from dokhae.training.examples import split_examples

    if task == "choice":
        for dataset in datasets + ([held_out] if held_out else []):
            if lacking := next((e for e in dataset.examples if not e.choices), None):
                raise InputError(
                    f"{dataset.name}: question {lacking.id} has no choices; "
                    "give it some, or choose another task"
                )
    # Choices say nothing of a passage that has no answer.
    if any(example.choices for dataset in datasets for example in dataset.examples):
        unanswerable = 0
    return split_examples(datasets, held_out, unanswerable, seed, spans=task == "extractive")


def _usual_rate(task: str, checkpoint: "Checkpoint") -> float:
    """That of BERT-base, BART-base or T5. A narrower model hardly moves at it."""
    from dokhae.reading.generative.template import T5_FAMILY

    config = checkpoint.config
    if task != "generative":
        return round(3e-5 * float((768 / config.get("hidden_size", 768)) ** 1.5), 6)
    if config["model_type"] in T5_FAMILY:  # its weights are some ten times as large
        return 3e-4
    return min(round(5e-5 * float((768 / config.get("d_model", 768)) ** 1.5), 6), 1e-3)
