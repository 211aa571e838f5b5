"""What the training loop needs from each thing that it can teach."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence, Sized
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch

Batch = TypeVar("Batch")
Item = TypeVar("Item", bound=Sized)
History = list[dict[str, float]]

_CPU_TOKENS = 1536  # at once; more is no faster, and activations take about 1 MB a token
_GPU_TOKENS = 16_384


class Task(ABC, Generic[Batch]):
    """What is being learnt. State that must survive `--resume` belongs in the model's buffers."""

    model: torch.nn.Module
    #: JSON that identifies the data and the model. A run resumes only if it is unchanged.
    settings: dict[str, Any]
    #: Processes that run `parts` and `collate` ahead of a GPU, which would otherwise wait.
    workers = 0

    @abstractmethod
    def batches(self, epoch: int) -> Sequence[Batch]:
        """An epoch's batches, or light descriptions of them: as many in every epoch, and the
        same ones whenever that epoch is asked for."""

    def collate(self, batch: Batch) -> Any:
        """What `loss` takes. It may run in another process, and must not touch the device."""
        return batch

    @abstractmethod
    def loss(self, model: torch.nn.Module, batch: Any, device: torch.device) -> torch.Tensor:
        """The mean loss of a collated batch under `model`, which is `self.model` on `device`."""

    @abstractmethod
    def validate(self, device: torch.device) -> dict[str, float]:
        """Held-out measures. Called after each epoch, in evaluation mode, without gradients."""

    @abstractmethod
    def save(self, folder: Path, history: History) -> None:
        """Write the finished model."""

    def parts(
        self, batch: Batch, device: torch.device, processes: int
    ) -> list[tuple[Batch, float]]:
        """The pieces of `batch`, each with its share of the loss. They bound memory, and are what
        the processes share out."""
        return [(batch, 1.0)]

    def rate_scale(self, name: str) -> float:
        """How many times the schedule's learning rate the parameter `name` gets."""
        return 1.0


def equal_parts(
    batch: list[Item], device: torch.device, processes: int, fewest: int
) -> list[tuple[list[Item], float]]:
    """`Task.parts` for a batch whose items count alike."""
    count = count_parts(batch, device, processes, fewest)
    return [(batch[n::count], len(batch[n::count]) / len(batch)) for n in range(count)]


def count_parts(batch: Sequence[Sized], device: torch.device, processes: int, fewest: int) -> int:
    """Into how many parts to cut `batch`. A CPU always takes `fewest`, so that up to so many
    processes draw the same dropout as one."""
    cpu = device.type == "cpu"
    count = math.ceil(len(batch) * max(map(len, batch)) / (_CPU_TOKENS if cpu else _GPU_TOKENS))
    # On GPUs, every process gets as many parts.
    count = max(count, fewest, processes) if cpu else math.ceil(count / processes) * processes
    return min(count, len(batch))
