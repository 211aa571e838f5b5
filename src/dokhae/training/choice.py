"""The multiple-choice task: cross-entropy of the right choice, each read in a window of its own."""

import hashlib
import random
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from dokhae.datasets import Example
from dokhae.documents import Document
from dokhae.errors import InputError
from dokhae.reading.checkpoint import Checkpoint
from dokhae.reading.extractor import Extractor
from dokhae.reading.kinds.choices import Posed
from dokhae.reading.kinds.gather import Gathered
from dokhae.reading.kinds.head import Job, choice_windows, head_scores
from dokhae.reading.network import Network
from dokhae.reading.settings import Settings
from dokhae.reading.windows import DEAD, Windower
from dokhae.text.normalize import normalize
from dokhae.training.examples import Split
from dokhae.training.extractive import save_reader
from dokhae.training.samples import length_grouped
from dokhae.training.task import History, Task, equal_parts

_CHARACTERS_A_TOKEN = 2  # in Korean; it only groups questions and sizes parts


@dataclass(frozen=True, slots=True)
class Exercise:
    """Its length is about the tokens of all its windows, which are cut when their batch is due."""

    job: Job
    right: int
    tokens: int

    def __len__(self) -> int:
        return self.tokens


class ChoiceTask(Task[list[Exercise]]):
    """The network is an extractive reader's, so it is saved, converted and run as one."""

    def __init__(
        self, checkpoint: Checkpoint, settings: Settings, split: Split, batch_size: int, seed: int
    ) -> None:
        self._checkpoint, self._reading = checkpoint, settings
        self._training = [_exercise(example, settings.window) for example in split.training]
        self._held_out = [_exercise(example, settings.window) for example in split.validation]
        self._windower = Windower(checkpoint.tokenizer_json(), settings)
        torch.manual_seed(seed % 2**32)
        self.model = self._network = Network(checkpoint, settings)
        data = hashlib.sha256(ascii(self._training).encode()).hexdigest()[:12]
        self.settings = {"task": "choice", "model": checkpoint.name, "data": data, "seed": seed}
        self.settings |= {name: getattr(settings, name) for name in ("head", "window", "overlap")}
        self.settings["batch_size"] = batch_size

    def batches(self, epoch: int) -> list[list[Exercise]]:
        rng = random.Random(f"{self.settings['seed']} {epoch}")
        return length_grouped(self._training, self.settings["batch_size"], rng)

    def parts(
        self, batch: list[Exercise], device: torch.device, processes: int
    ) -> list[tuple[list[Exercise], float]]:
        return equal_parts(batch, device, processes, 2)

    def loss(
        self, model: torch.nn.Module, batch: list[Exercise], device: torch.device
    ) -> torch.Tensor:
        """A choice's logit is `-(start[0] + end[0])` of its window, as in `head_scores`."""
        windows = [w for each in batch for w in choice_windows(self._windower, each.job)]
        arguments, _ = self._network.collate(windows)
        logits = -model(*(each.to(device) for each in arguments)).float()[:, 0].sum(-1)
        by_question = pad_sequence(logits.split([len(e.job[2]) for e in batch]), True, DEAD)
        return cross_entropy(by_question, torch.tensor([e.right for e in batch], device=device))

    def validate(self, device: torch.device) -> dict[str, float]:
        extractor = Extractor(self._windower, self._network)
        scores = head_scores(extractor, [each.job for each in self._held_out])
        right = [s.argmax() == e.right for s, e in zip(scores, self._held_out, strict=True)]
        return {"exact_match": float(100 * sum(right) / len(right))} if right else {}

    def save(self, folder: Path, history: History) -> None:
        settings = replace(self._reading, task="choice").unfitted()
        save_reader(self._network, self._checkpoint, settings, folder)


def _exercise(example: Example, window: int) -> Exercise:
    choices = list(dict.fromkeys(example.choices))
    right = [n for n, choice in enumerate(choices) if choice in example.answers]
    if not right:
        raise InputError(f"question {example.id}: none of its choices is its answer; mend it")
    question = normalize(example.question).text.strip()
    job = Posed(question, Gathered([Document(example.context)]), choices).job
    characters = len(question) + len(job[1]) + max(map(len, choices))
    return Exercise(
        job, right[0], len(choices) * min(characters // _CHARACTERS_A_TOKEN + 4, window)
    )
