"""The one training loop. A `Task` supplies batches, a loss and validation; this does the rest."""

import logging
import time
from contextlib import nullcontext
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch

from dokhae.errors import InputError
from dokhae.storage import is_finished
from dokhae.terminal import progress
from dokhae.training.checkpoints import load_checkpoint, save_checkpoint
from dokhae.training.schedule import Schedule
from dokhae.training.stepper import Stepper
from dokhae.training.task import History, Task

log = logging.getLogger(__name__)

CHECKPOINT = "checkpoint.safetensors"
_REPORT_SECONDS = 30
_NO_BAR = nullcontext(lambda amount: None)


def fit(task: Task[Any], schedule: Schedule, folder: Path, *, resume: bool = False) -> History:
    """Train and save into `folder`, which is already claimed. Return each epoch's measures.

    Under torchrun or `accelerate launch` every process calls this, and the first one writes.
    """
    stepper = Stepper(task, schedule)
    accelerator, checkpoint = stepper.accelerator, folder / CHECKPOINT
    run = _start(task, schedule, stepper.optimizer, checkpoint, resume)

    def save() -> None:
        if accelerator.is_main_process:
            save_checkpoint(checkpoint, task.model, stepper.optimizer, run)

    per_epoch = len(task.batches(0))
    steps, first = schedule.epochs * per_epoch, run["step"]
    began = saved = reported = time.monotonic()
    with progress("training", steps - first) if accelerator.is_main_process else _NO_BAR as advance:
        for epoch in range(len(run["history"]), schedule.epochs):
            batches = task.batches(epoch)
            task.model.train()
            for index in range(run["step"] - epoch * per_epoch, per_epoch):
                run["loss_sum"] += stepper.step(batches[index], run["step"], steps)
                run["step"] += 1
                advance(1)
                now = time.monotonic()
                if now - saved >= schedule.checkpoint_seconds:
                    save()
                    saved = time.monotonic()
                if now - reported >= _REPORT_SECONDS:
                    left = (now - began) / (run["step"] - first) * (steps - run["step"])
                    loss, clock = run["loss_sum"] / (index + 1), timedelta(seconds=round(left))
                    log.info("step %d/%d  loss %.3f  %s left", run["step"], steps, loss, clock)
                    reported = now

            task.model.eval()
            with torch.no_grad():
                measures = {
                    "loss": run["loss_sum"] / per_epoch,
                    **task.validate(accelerator.device),
                }
            shown = "  ".join(f"{name} {value:.3f}" for name, value in measures.items())
            log.info("epoch %d/%d  %s", epoch + 1, schedule.epochs, shown)
            run["history"].append(measures)
            run["loss_sum"] = 0.0
            save()

    history: History = run["history"]
    task.model.eval()
    accelerator.wait_for_everyone()
    if accelerator.is_main_process:
        task.save(folder, history)
        checkpoint.unlink()
    accelerator.wait_for_everyone()
    return history


def _start(
    task: Task[Any], schedule: Schedule, optimizer: torch.optim.Optimizer, file: Path, resume: bool
) -> dict[str, Any]:
    """The state of a new run, or of the one in the checkpoint `file`."""
    settings = {**task.settings, **asdict(schedule)}
    del settings["checkpoint_seconds"]
    if not file.exists():
        if resume and is_finished(file.parent):
            raise InputError(f"{file.parent}: its run has finished; drop --resume to train again")
        if resume:
            log.warning("%s: has no checkpoint, so training starts from the beginning", file.parent)
        return {"settings": settings, "step": 0, "loss_sum": 0.0, "history": []}
    if not resume:
        raise InputError(
            f"{file.parent}: holds an unfinished run; add --resume or delete {file.name}"
        )
    run = load_checkpoint(file, task.model, optimizer, settings)
    log.info("resuming after step %d", run["step"])
    return run
