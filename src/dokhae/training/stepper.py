"""One optimizer step: mixed precision, clipping, and gradients shared among processes."""

import math
from contextlib import nullcontext
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from dokhae.errors import InputError
from dokhae.training.schedule import Schedule
from dokhae.training.task import Task


class Stepper:
    def __init__(self, task: Task[Any], schedule: Schedule) -> None:
        self._task, self._schedule = task, schedule
        self.accelerator = Accelerator(
            cpu=not torch.accelerator.is_available(),
            # Some encoders hold weights that the loss never reaches.
            kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
        )
        self.optimizer = _optimizer(task, schedule, self.accelerator.device)
        self._model = self.accelerator.prepare(task.model)
        self._bf16 = _has_bf16(self.accelerator.device)

    def step(self, batch: Any, step: int, steps: int) -> float:
        """Return the batch's mean loss."""
        accelerator, device = self.accelerator, self.accelerator.device
        processes = accelerator.num_processes
        parts = list(enumerate(self._task.parts(batch, device, processes)))
        # A process with no part must still join the exchange of gradients.
        mine = parts[accelerator.process_index :: processes] or [(0, (parts[0][1][0], 0.0))]
        total = torch.zeros((), device=device)
        for number, (part, share) in mine:
            # Seeding each part makes a resumed run draw the same dropout, with no stored state.
            _seed(device, hash((self._schedule.seed, step, number)))
            with nullcontext() if number == mine[-1][0] else accelerator.no_sync(self._model):
                with torch.autocast(device.type, torch.bfloat16, enabled=self._bf16):
                    loss = share * self._task.loss(self._model, part, device)
                accelerator.backward(loss * processes)  # their gradients are averaged
            total += loss.detach()
        mean = float(accelerator.reduce(total, "sum") if processes > 1 else total)
        if not math.isfinite(mean):
            raise InputError(f"the loss diverged at step {step + 1}; lower the learning rate")

        accelerator.clip_grad_norm_(self._model.parameters(), self._schedule.clip)
        for group in self.optimizer.param_groups:
            group["lr"] = group["scale"] * self._schedule.rate(step, steps)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return mean


def _has_bf16(device: torch.device) -> bool:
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
