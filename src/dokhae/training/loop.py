"""The one training loop. A `Task` supplies batches, a loss and validation; this does the rest."""

import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from accelerate import Accelerator

from dokhae.errors import InputError
from dokhae.terminal import progress
from dokhae.training.checkpoints import load_checkpoint, save_checkpoint
from dokhae.training.schedule import Schedule

log = logging.getLogger(__name__)
Batch = TypeVar("Batch")
History = list[dict[str, float]]

CHECKPOINT = "checkpoint.safetensors"
_REPORT_SECONDS = 30


class Task(ABC, Generic[Batch]):
    """What is being learnt. State that must survive `--resume` belongs in the model's buffers."""

    model: torch.nn.Module
    #: JSON that identifies the data and the model. A run resumes only if it is unchanged.
    settings: dict[str, Any]

    @abstractmethod
    def batches(self, epoch: int) -> Sequence[Batch]:
        """An epoch's batches, or light descriptions of them: as many in every epoch, and the
        same ones whenever that epoch is asked for."""

    @abstractmethod
    def loss(self, model: torch.nn.Module, batch: Batch, device: torch.device) -> torch.Tensor:
        """The mean loss of one batch under `model`, which is `self.model` on `device`."""

    @abstractmethod
    def validate(self, device: torch.device) -> dict[str, float]:
        """Held-out measures. Called after each epoch, in evaluation mode, without gradients."""

    @abstractmethod
    def save(self, folder: Path, history: History) -> None:
        """Write the finished model."""

    def parts(self, batch: Batch, device: torch.device) -> list[tuple[Batch, float]]:
        """The pieces in which `batch` is run, to bound memory, and each one's share of the loss."""
        return [(batch, 1.0)]

    def rate_scale(self, name: str) -> float:
        """How many times the schedule's learning rate the parameter `name` gets."""
        return 1.0


def fit(task: Task[Any], schedule: Schedule, folder: Path, *, resume: bool = False) -> History:
    """Train and save into `folder`, which is already claimed. Return each epoch's measures."""
    accelerator = Accelerator()
    if accelerator.num_processes > 1:
        raise InputError("training runs in one process; start it without a launcher")
    device = accelerator.device
    optimizer = _optimizer(task, schedule, device)
    model, stepper = accelerator.prepare(task.model, optimizer)
    bf16 = has_bf16(device)

    checkpoint = folder / CHECKPOINT
    settings = {**task.settings, **asdict(schedule)}
    del settings["checkpoint_seconds"]
    run: dict[str, Any] = {"settings": settings, "step": 0, "loss_sum": 0.0, "history": []}
    if checkpoint.exists():
        if not resume:
            raise InputError(
                f"{folder}: holds an unfinished run; add --resume or delete {CHECKPOINT}"
            )
        run = load_checkpoint(checkpoint, task.model, optimizer, settings)
        log.info("resuming after step %d", run["step"])
    elif resume:
        log.warning("%s: has no checkpoint, so training starts from the beginning", folder)

    per_epoch = len(task.batches(0))
    steps, first = schedule.epochs * per_epoch, run["step"]
    began = saved = reported = time.monotonic()
    with progress("training", steps - first) as advance:
        for epoch in range(len(run["history"]), schedule.epochs):
            batches = task.batches(epoch)
            model.train()
            for index in range(run["step"] - epoch * per_epoch, per_epoch):
                # Seeding each step makes a resumed run draw the same dropout, with no stored state.
                _seed(device, schedule.seed * 1_000_003 + run["step"])
                for group in optimizer.param_groups:
                    group["lr"] = group["scale"] * schedule.rate(run["step"], steps)
                for part, share in task.parts(batches[index], device):
                    with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
                        loss = share * task.loss(model, part, device)
                    accelerator.backward(loss)
                    run["loss_sum"] += loss.item()
                accelerator.clip_grad_norm_(model.parameters(), schedule.clip)
                stepper.step()
                stepper.zero_grad()
                run["step"] += 1
                if not math.isfinite(run["loss_sum"]):
                    raise InputError(
                        f"the loss diverged at step {run['step']}; lower the learning rate"
                    )
                advance(1)

                now = time.monotonic()
                if now - saved >= schedule.checkpoint_seconds:
                    save_checkpoint(checkpoint, task.model, optimizer, run)
                    saved = time.monotonic()
                if now - reported >= _REPORT_SECONDS:
                    left = (now - began) / (run["step"] - first) * (steps - run["step"])
                    log.info(
                        "step %d/%d  loss %.3f  %s left",
                        *(run["step"], steps, run["loss_sum"] / (index + 1)),
                        timedelta(seconds=round(left)),
                    )
                    reported = now

            model.eval()
            with torch.no_grad():
                measures = {"loss": run["loss_sum"] / per_epoch, **task.validate(device)}
            shown = "  ".join(f"{name} {value:.3f}" for name, value in measures.items())
            log.info("epoch %d/%d  %s", epoch + 1, schedule.epochs, shown)
            run["history"].append(measures)
            run["loss_sum"] = 0.0
            save_checkpoint(checkpoint, task.model, optimizer, run)

    history: History = run["history"]
    model.eval()
    task.save(folder, history)
    checkpoint.unlink()
    return history


def has_bf16(device: torch.device) -> bool:
    """Whether `device` multiplies bf16 in hardware. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))


def _seed(device: torch.device, seed: int) -> None:
    # torch.manual_seed walks every back end, which costs as much as a small model's step.
    torch.default_generator.manual_seed(seed)
    if device.type != "cpu":
        torch.manual_seed(seed)


def _optimizer(task: Task[Any], schedule: Schedule, device: torch.device) -> torch.optim.Optimizer:
    groups: dict[tuple[float, bool], list[torch.nn.Parameter]] = {}
    for name, parameter in task.model.to(device).named_parameters():
        groups.setdefault((task.rate_scale(name), parameter.ndim > 1), []).append(parameter)
    return torch.optim.AdamW(
        [
            {"params": parameters, "scale": scale, "weight_decay": schedule.weight_decay * decays}
            for (scale, decays), parameters in groups.items()
        ],
        fused=True,
    )
