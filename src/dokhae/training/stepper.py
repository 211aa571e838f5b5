"""One optimizer step: mixed precision, clipping, and gradients shared among processes."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.data import DataLoader

from dokhae.cores import cores
from dokhae.errors import InputError
from dokhae.training.schedule import Schedule
from dokhae.training.task import Task

Part = tuple[int, Any, float]  # its number in the batch, itself collated, and its share of the loss

# Not cuDNN's, which plans anew for each shape, and every batch has another.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_AHEAD = 6  # batches for each worker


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

    def feed(self, batches: Sequence[Any]) -> Iterable[list[Part]]:
        """This process's parts of each batch, ready for `step`."""
        if (workers := min(self._task.workers, self._spare_cores())) < 1:
            return map(self._parts, batches)
        return DataLoader(
            batches,  # type: ignore[arg-type]
            batch_size=None,
            collate_fn=self._parts,
            num_workers=workers,
            prefetch_factor=_AHEAD,
            pin_memory=self.accelerator.device.type == "cuda",
            multiprocessing_context="fork",
        )

    def _spare_cores(self) -> int:
        # Workers inherit the task, which only a fork can give them.
        forks = self.accelerator.device.type == "cuda" and sys.platform == "linux"
        return cores() // self.accelerator.num_processes - 1 if forks else 0

    def _parts(self, batch: Any) -> list[Part]:
        accelerator, processes = self.accelerator, self.accelerator.num_processes
        parts = list(enumerate(self._task.parts(batch, accelerator.device, processes)))
        # A process with no part must still join the exchange of gradients.
        mine = parts[accelerator.process_index :: processes] or [(0, (parts[0][1][0], 0.0))]
        return [(number, self._task.collate(part), share) for number, (part, share) in mine]

    def step(self, mine: list[Part], step: int, steps: int) -> float:
        """Return the batch's mean loss."""
        accelerator, device = self.accelerator, self.accelerator.device
        processes = accelerator.num_processes
        total = torch.zeros((), device=device)
        for number, part, share in mine:
            # Seeding each part makes a resumed run draw the same dropout, with no stored state.
            _seed(device, hash((self._schedule.seed, step, number)))
            with nullcontext() if number == mine[-1][0] else accelerator.no_sync(self._model):
                with fast_kernels(device):
                    loss = share * self._task.loss(self._model, part, device)
                accelerator.backward(loss * processes)  # their gradients are averaged
            total += loss.detach()

        accelerator.clip_grad_norm_(self._model.parameters(), self._schedule.clip)
        for group in self.optimizer.param_groups:
            group["lr"] = group["scale"] * self._schedule.rate(step, steps)
        self.optimizer.step()
        self.optimizer.zero_grad()
        # Last, because reading a number waits for the GPU.
        mean = float(accelerator.reduce(total, "sum") if processes > 1 else total)
        if not math.isfinite(mean):
            raise InputError(f"the loss diverged at step {step + 1}; lower the learning rate")
        return mean


@contextmanager
def fast_kernels(device: torch.device) -> Iterator[None]:
    """bf16 where it is faster, and attention that suits batches of ever-changing length."""
    bf16 = torch.autocast(device.type, torch.bfloat16, enabled=_has_bf16(device))
    with bf16, sdpa_kernel(_ATTENTION) if device.type == "cuda" else nullcontext():
        yield


@cache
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
