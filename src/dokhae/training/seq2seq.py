"""What generative training and pre-training share: teacher forcing of an encoder-decoder."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import GenerationConfig
from transformers.models.bart.modeling_bart import BartAttention

from dokhae.reading.generative.network import start_token
from dokhae.reading.network import quiet
from dokhae.training.padding import IGNORED, Pair, pad_pairs
from dokhae.training.task import Task, count_parts

_FEWEST_CPU_PARTS = 2  # each part adds up a whole gradient, which is costly for a large vocabulary
_VALIDATION_BATCH = 8
_SPECIAL_IDS = ("decoder_start_token_id", "bos_token_id", "eos_token_id", "pad_token_id")


class Item(Protocol):
    """A light description of a pair. Its `len` is about the tokens of both sides."""

    def __len__(self) -> int: ...

    @property
    def target_length(self) -> int: ...


ItemT = TypeVar("ItemT", bound=Item)


class Seq2SeqTask(Task[list[ItemT]]):
    """The loss is `-mean log p(target[t] | target[:t], source)` over a batch's target tokens."""

    model: Any

    @abstractmethod
    def pair(self, item: ItemT) -> Pair:
        """The source and target ids, the same whenever they are asked for."""

    def parts(
        self, batch: list[ItemT], device: torch.device, processes: int
    ) -> list[tuple[list[ItemT], float]]:
        count = count_parts(batch, device, processes, _FEWEST_CPU_PARTS)
        # Neighbours in target length go together, to spare the decoder padding.
        batch = sorted(batch, key=lambda item: item.target_length)
        parts = [
            batch[n * len(batch) // count : (n + 1) * len(batch) // count] for n in range(count)
        ]
        tokens = [sum(item.target_length for item in part) for part in parts]
        return [(part, n / sum(tokens)) for part, n in zip(parts, tokens, strict=True)]

    def loss(self, model: torch.nn.Module, batch: list[ItemT], device: torch.device) -> Tensor:
        logits, labels = self._force(model, batch, device)
        return cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=IGNORED)

    def measure(self, items: Sequence[ItemT], device: torch.device) -> tuple[float, float]:
        """The loss a token, and the percentage of targets that greedy decoding would write."""
        items = sorted(items, key=len)
        total, exact = 0.0, 0
        for at in range(0, len(items), _VALIDATION_BATCH):
            logits, labels = self._force(self.model, items[at : at + _VALIDATION_BATCH], device)
            total += float(cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="sum"))
            exact += int(((logits.argmax(-1) == labels) | (labels == IGNORED)).all(1).sum())
        return total / sum(item.target_length for item in items), 100 * exact / len(items)

    def save_model(self, folder: Path) -> None:
        # A pre-trained BART comes with the beams and repetition bans of a summariser.
        config = self.model.config
        config.decoder_start_token_id = start_token(config)
        ids = {name: getattr(config, name, None) for name in _SPECIAL_IDS}
        self.model.generation_config = GenerationConfig(**ids)
        with quiet():
            self.model.save_pretrained(folder)

    def _force(
        self, model: torch.nn.Module, items: Sequence[ItemT], device: torch.device
    ) -> tuple[Tensor, Tensor]:
        """Logits `[B, T, vocabulary]` and labels `[B, T]`."""
        config = self.model.config
        batch = pad_pairs([self.pair(item) for item in items], config.pad_token_id)
        batch = {name: tensor.to(device) for name, tensor in batch.items()}
        labels = batch.pop("labels")
        shifted = labels.roll(1, 1)
        shifted[:, 0] = start_token(config)
        shifted[shifted == IGNORED] = config.pad_token_id
        return model(**batch, decoder_input_ids=shifted, use_cache=False).logits.float(), labels


def set_dropout(model: Any, rate: float | None = None) -> None:
    """Keep a BART's dropout to the residual stream, at `rate` if given. Its config is unchanged.

    On attention, dropout rules out the fused kernel; on the wide activations it is slow on a CPU.
    """
    for module in model.modules():
        if isinstance(module, BartAttention):
            module.dropout = 0.0
        elif rate is not None and isinstance(getattr(module, "dropout", None), int | float):
            module.dropout = rate
        if hasattr(module, "activation_dropout"):
            module.activation_dropout = 0.0
