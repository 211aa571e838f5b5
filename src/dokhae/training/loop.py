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
            done = run["step"] - epoch * per_epoch
            task.model.train()
            for index, parts in enumerate(stepper.feed(task.batches(epoch)[done:]), done):
                run["loss_sum"] += stepper.step(parts, run["step"], steps)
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
                every = schedule.validate_steps
                if every and run["step"] % every == 0 and index + 1 < per_epoch:
                    shown = _shown(_validate(task, accelerator.device))
                    log.info("step %d/%d  %s", run["step"], steps, shown)

            measures = {"loss": run["loss_sum"] / per_epoch, **_validate(task, accelerator.device)}
            log.info("epoch %d/%d  %s", epoch + 1, schedule.epochs, _shown(measures))
            run["history"].append(measures)
            run["loss_sum"] = 0.0
            if epoch + 1 < schedule.epochs:  # after the last, the model itself is saved
                save()

    history: History = run["history"]
    task.model.eval()
    accelerator.wait_for_everyone()
    if accelerator.is_main_process:
        task.save(folder, history)
        checkpoint.unlink(missing_ok=True)
    accelerator.wait_for_everyone()
    return history


def check_start(folder: Path, resume: bool) -> None:
    """Refuse to start over an unfinished run, or to resume a finished one."""
    if (folder / CHECKPOINT).exists():
        if not resume:
            raise InputError(
                f"{folder}: holds an unfinished run; add --resume or delete {CHECKPOINT}"
            )
    elif resume and is_finished(folder):
        raise InputError(f"{folder}: its run has finished; drop --resume to train again")


def _start(
    task: Task[Any], schedule: Schedule, optimizer: torch.optim.Optimizer, file: Path, resume: bool
) -> dict[str, Any]:
    """The state of a new run, or of the one in the checkpoint `file`."""
    settings = {**task.settings, **asdict(schedule)}
    del settings["checkpoint_seconds"], settings["validate_steps"]
    check_start(file.parent, resume)
    if not file.exists():
        if resume:
            log.warning("%s: has no checkpoint, so training starts from the beginning", file.parent)
        return {"settings": settings, "step": 0, "loss_sum": 0.0, "history": []}
    run = load_checkpoint(file, task.model, optimizer, settings)
    log.info("resuming after step %d", run["step"])
    return run


def _validate(task: Task[Any], device: torch.device) -> dict[str, float]:
    task.model.eval()
    with torch.no_grad():
        measures = task.validate(device)
    task.model.train()
    return measures


def _shown(measures: dict[str, float]) -> str:
    return "  ".join(f"{name} {value:.3f}" for name, value in measures.items())
