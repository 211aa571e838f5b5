"""The extractive task: cross-entropy of the answer's first and last row in each window."""

import hashlib
import random
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import send_to_device
from torch.nn.functional import cross_entropy

from dokhae.datasets import Dataset, Example
from dokhae.errors import InputError
from dokhae.metrics import METRICS, score
from dokhae.reading.checkpoint import CHARACTER_HEAD, Checkpoint
from dokhae.reading.confidence import RIGHT_F1, fit_curve
from dokhae.reading.extractor import Extractor
from dokhae.reading.network import Network
from dokhae.reading.settings import FORMAT, KIND, NETWORK, Settings
from dokhae.reading.spans import Span, answered
from dokhae.reading.windows import DEAD, Window, Windower
from dokhae.training.checkpoints import TOKENIZER_FILES, copy_tokenizer, publishing
from dokhae.training.examples import Split
from dokhae.training.samples import Sample, length_grouped, make_samples
from dokhae.training.task import History, Task, equal_parts

_CPU_PARTS = 4


class ExtractiveTask(Task[list[Sample]]):
    workers = 3

    def __init__(
        self,
        checkpoint: Checkpoint,
        settings: Settings,
        split: Split,
        batch_size: int,
        seed: int,
    ) -> None:
        settings = replace(settings, task="extractive").unfitted()
        self._checkpoint, self._reading, self._split = checkpoint, settings, split
        self._batch_size, self._seed = batch_size, seed
        self.windower = Windower(checkpoint.tokenizer_json(), settings)
        self._samples = make_samples(split.training, self.windower, seed)
        if not any(sample.span for sample in self._samples):
            raise InputError(f"no answer fits in a window of {settings.window}; raise --window")
        self._validated: list[list[Span]] = []  # by the latest weights
        torch.manual_seed(seed % 2**32)
        self.model = self.network = Network(checkpoint, settings)
        digest = hashlib.sha256()
        for example in split.training:
            digest.update(ascii((example.question, example.context, example.span)).encode())
        self.settings = {
            "model": checkpoint.name,
            "head": settings.head,
            "window": settings.window,
            "overlap": settings.overlap,
            "batch_size": batch_size,
            "seed": seed,
            "data": digest.hexdigest()[:12],
        }

    def batches(self, epoch: int) -> list[list[Sample]]:
        return length_grouped(
            self._samples, self._batch_size, random.Random(f"{self._seed} {epoch}")
        )

    def parts(
        self, batch: list[Sample], device: torch.device, processes: int
    ) -> list[tuple[list[Sample], float]]:
        return equal_parts(batch, device, processes, _CPU_PARTS)

    def collate(self, batch: list[Sample]) -> Any:
        windows, labels = self.labelled(batch)
        return *self.network.collate(windows), labels

    def loss(self, model: torch.nn.Module, batch: Any, device: torch.device) -> torch.Tensor:
        arguments, padding, labels = send_to_device(batch, device, non_blocking=True)
        logits = model(*arguments).float().masked_fill(padding, DEAD)
        return cross_entropy(logits, labels)

    def labelled(self, batch: list[Sample]) -> tuple[list[Window], torch.Tensor]:
        """The batch's windows, and `[B, 2]`: the rows where their answers start and end."""
        windows = [self.windower.window(s.question, s.passage, s.start, s.stop) for s in batch]
        labels = [window.label(sample.span) for window, sample in zip(windows, batch, strict=True)]
        return windows, torch.tensor(labels)

    def rate_scale(self, name: str) -> float:
        # The head is small, and often new; at the encoder's rate it would hardly move.
        return 15.0 if name.startswith(CHARACTER_HEAD) else 1.0

    def validate(self, device: torch.device) -> dict[str, float]:
        # Files that were joined may repeat an id.
        examples = [replace(e, id=str(n)) for n, e in enumerate(self._split.validation)]
        if not examples:
            return {}
        dataset = Dataset("validation", tuple(examples), self._split.metric)
        always, self._validated = dataset.all_answerable, self._read(examples)
        predictions = {
            example.id: _best(example, spans) if always or answered(spans) else ""
            for example, spans in zip(examples, self._validated, strict=True)
        }
        return dict(score(dataset, predictions).measures)

    def save(self, folder: Path, history: History) -> None:
        examples = self._split.validation + self._split.decoys
        found = self._validated + self._read(examples[len(self._validated) :])
        read = [pair for pair in zip(examples, found, strict=True) if pair[1]]
        measure = METRICS[self._split.metric].measure
        curve = fit_curve(
            [[span.margin for span in spans] for _, spans in read],
            [measure(_best(e, spans), e.answers)["f1"] >= RIGHT_F1 for e, spans in read],
            prior=self._reading.curve,
        )
        save_reader(self.network, self._checkpoint, replace(self._reading, curve=curve), folder)

    def _read(self, examples: list[Example]) -> list[list[Span]]:
        extractor = Extractor(self.windower, self.network)
        return list(extractor.read((example.question, example.context) for example in examples))


def save_reader(network: Network, start: Checkpoint, settings: Settings, folder: Path) -> None:
    stale = (NETWORK, f"{CHARACTER_HEAD}.safetensors", *TOKENIZER_FILES)
    with publishing(folder, KIND, FORMAT, stale) as scratch:
        network.save(scratch)
        copy_tokenizer(start, scratch)
    settings.save(folder)


def _best(example: Example, spans: list[Span]) -> str:
    return example.context[spans[0].start : spans[0].end] if spans else ""
