"""The pre-training task: a BART learns to restore blocks of text from their noised form."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from dokhae.reading.checkpoint import PRETRAINED
from dokhae.reading.generative.network import load_model
from dokhae.reading.settings import TOKENIZER
from dokhae.storage import write_manifest
from dokhae.training.bart import new_bart
from dokhae.training.blocks import LOCK, Row, remove_blocks
from dokhae.training.checkpoints import TOKENIZER_FILES, copy_tokenizer, publishing
from dokhae.training.padding import Pair
from dokhae.training.plan import FORMAT, POSITIONS, Plan
from dokhae.training.seq2seq import Seq2SeqTask, set_dropout
from dokhae.training.task import History

log = logging.getLogger(__name__)

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.02, 256


@dataclass(frozen=True, slots=True)
class Block:
    """A row of the corpus, and which of its noisings is meant."""

    row: Row
    seed: tuple[int, ...]
    target_length: int

    def __len__(self) -> int:
        return len(self.row)


class DenoisingTask(Seq2SeqTask[Block]):
    def __init__(
        self, plan: Plan, corpus: tuple[Row, str], batch_size: int, dropout: float, seed: int
    ) -> None:
        self._plan, (self._rows, digest) = plan, corpus
        self._batch_size, self._seed = batch_size, seed
        # Held-out blocks are spread over the corpus, and noised alike under every seed.
        count = len(self._rows)
        held = min(int(count * _HELD_OUT_SHARE), _MOST_HELD_OUT)
        chosen = (np.arange(held) * 2 + 1) * count // max(2 * held, 1)
        self._held_out = [self._block(int(number), (int(number),)) for number in chosen]
        self._training = np.delete(np.arange(count), chosen)
        log.info("%d blocks of up to %d tokens; holding out %d", count, plan.window, held)

        torch.manual_seed(seed)
        self.model = load_model(plan.start) if plan.start else new_bart(plan)
        set_dropout(self.model, dropout)
        self.settings = asdict(plan.noise) | {
            "model": plan.start.name if plan.start else plan.size,
            "vocab_size": plan.tokenizer.vocab_size,
            "window": plan.window,
            "batch_size": batch_size,
            "dropout": dropout,
            "corpus": digest,
        }

    def batches(self, epoch: int) -> Sequence[list[Block]]:
        order = np.random.default_rng([self._seed, epoch]).permutation(self._training)
        size = self._batch_size

        def batch(index: int) -> list[Block]:
            numbers = order[index * size : (index + 1) * size].tolist()
            return [self._block(number, (number, epoch + 1, self._seed)) for number in numbers]

        return _Lazy(batch, range(-(-len(order) // size)))

    def pair(self, item: Block) -> Pair:
        return self._plan.pair(item.row, np.random.default_rng(item.seed))

    def validate(self, device: torch.device) -> dict[str, float]:
        return {"denoising_loss": self.measure(self._held_out, device)[0]} if self._held_out else {}

    def save(self, folder: Path, history: History) -> None:
        plan = self._plan
        with publishing(folder, PRETRAINED, FORMAT, TOKENIZER_FILES) as scratch:
            self.save_model(scratch)
            if plan.start:
                copy_tokenizer(plan.start, scratch)
            else:
                _save_tokenizer(plan, scratch)
        write_manifest(folder, PRETRAINED, FORMAT, noise=asdict(plan.noise), history=history)
        del self._rows, self._held_out  # Windows cannot delete a mapped file
        remove_blocks(folder)
        (folder / LOCK).unlink(missing_ok=True)

    def _block(self, number: int, seed: tuple[int, ...]) -> Block:
        row = np.array(self._rows[number])
        return Block(row, seed, len(self._plan.original(row)))


@dataclass(frozen=True)
class _Lazy(Sequence[list[Block]]):
    """An epoch may have millions of batches, so each is made when it is due."""

    make: Callable[[int], list[Block]]
    indices: range

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, index: Any) -> Any:
        chosen = self.indices[index]
        return _Lazy(self.make, chosen) if isinstance(chosen, range) else self.make(chosen)


def _save_tokenizer(plan: Plan, folder: Path) -> None:
    tokens = {number: token for token, number in plan.tokenizer.vocabulary().items()}
    options = {
        # Without this, transformers would rebuild the tokenizer as BART's byte-level BPE.
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_input_names": ["input_ids", "attention_mask"],
        "model_max_length": POSITIONS,
        **{f"{role}_token": tokens[number] for role, number in plan.specials.items()},
    }
    plan.tokenizer.save(folder / TOKENIZER)
    (folder / TOKENIZER_FILES[0]).write_text(json.dumps(options, indent=1) + "\n", "utf-8")
