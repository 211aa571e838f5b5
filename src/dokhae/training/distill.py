"""Distillation: a reader learns its teachers' character logits and hidden states, besides labels.

For each window, with `t` the teachers' probability that the answer is about where the label is:

    loss = (1 - 0.9 t) * CE(label) + 0.9 t * 2 CE(teachers at temperature 2) + 4 t * MSE(states)

So teachers pass on their boundaries and doubts where they are right, and labels overrule them where
they are wrong. A reader can thus be its own teacher: it learns what it missed and keeps the rest.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from accelerate.utils import send_to_device
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from dokhae.reading.checkpoint import Checkpoint
from dokhae.reading.network import Network
from dokhae.reading.settings import Settings
from dokhae.reading.windows import DEAD, Window, Windower
from dokhae.training.examples import Split
from dokhae.training.extractive import ExtractiveTask
from dokhae.training.samples import Sample

# A teacher's padded arguments, its padding, and the student's row for each of its own.
Lesson = tuple[list[Tensor], Tensor, Tensor]

_TEMPERATURE = 2.0
_MOST_TRUST = 0.9
_STATES_WEIGHT = 4.0
_TAPS = 4  # evenly spaced layers whose states are matched
_SLACK = 12  # characters by which a teacher's boundary may lie outside the label's
_FLOOR = -30.0  # the log-probability of a row that a teacher cannot choose


class Teacher:
    def __init__(self, checkpoint: Checkpoint, student: Windower) -> None:
        settings = checkpoint.settings()
        self.network = Network(checkpoint, settings).eval().requires_grad_(False)
        self._windower = Windower(
            checkpoint.tokenizer_json(), settings.resized(settings.positions, None)
        )
        self.shares_tokens = self._windower.agrees_with(student)

    def collate(self, batch: list[Sample], windows: list[Window]) -> Lesson:
        own = [self._window(s, w) for s, w in zip(batch, windows, strict=True)]
        places = [torch.from_numpy(_rows_of(*pair)) for pair in zip(own, windows, strict=True)]
        return *self.network.collate(own), pad_sequence(places, batch_first=True)

    @torch.no_grad()
    def teach(self, lesson: Lesson, rows: int) -> tuple[Tensor, list[Tensor]]:
        """Log-probabilities `[B, rows, 2]` of the student's rows, and the tapped states."""
        arguments, padding, places = lesson
        if self.network.model.device != places.device:
            self.network.to(places.device)
        logits, states = self.network.with_states(*arguments)
        logits = logits.float().masked_fill(padding, DEAD).log_softmax(1)
        moved = logits.new_full((len(places), rows, 2), _FLOOR)
        return moved.scatter_reduce_(1, places, logits, "amax"), _tapped(states)

    def _window(self, sample: Sample, window: Window) -> Window:
        """The same text under the teacher's own tokens and head."""
        question, passage, tokens = sample.question, sample.passage, (sample.start, sample.stop)
        if not self.shares_tokens:
            low, high = int(window.offsets[0, 0]), int(window.offsets[-1, 1])
            question = self._windower.question(question.text)
            passage = self._windower.tokenize(passage.text, low, high)
            tokens = next(self._windower.ranges(question, passage), (0, 0))
            if not tokens[1]:  # its tokenizer drops all of this text
                passage, tokens = self._windower.tokenize("?"), (0, 1)
        return self._windower.window(question, passage, *tokens)


class _Student(nn.Module):
    """The reader, with linear maps from its tapped states to a teacher's width."""

    def __init__(self, network: Network, width: int | None) -> None:
        super().__init__()
        self.network = network
        own = network.model.config.hidden_size
        self.bridges = nn.ModuleList(
            nn.Identity() if width in (own, None) else nn.Linear(own, width or own)
            for _ in range(_TAPS)
        )

    def forward(self, *arguments: Tensor) -> tuple[Tensor, list[Tensor]]:
        logits, states = self.network.with_states(*arguments)
        return logits, [bridge(h) for bridge, h in zip(self.bridges, _tapped(states), strict=True)]


class DistilledTask(ExtractiveTask):
    """Logits are averaged over `teachers`. States come from the first with the student's tokens."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        settings: Settings,
        split: Split,
        batch_size: int,
        seed: int,
        teachers: Sequence[Checkpoint],
    ) -> None:
        super().__init__(checkpoint, settings, split, batch_size, seed)
        self.teachers = [Teacher(teacher, self.windower) for teacher in teachers]
        self._guide = next((teacher for teacher in self.teachers if teacher.shares_tokens), None)
        width = self._guide.network.model.config.hidden_size if self._guide else None
        self.model = _Student(self.network, width)
        self.settings["teachers"] = [teacher.name for teacher in teachers]
        # Soft targets regularise already, and dropout would only blur the match.
        for module in self.network.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0

    def collate(self, batch: list[Sample]) -> Any:
        windows, labels = self.labelled(batch)
        lessons = [teacher.collate(batch, windows) for teacher in self.teachers]
        return *self.network.collate(windows), labels, fitting(windows, labels), lessons

    def loss(self, model: nn.Module, batch: Any, device: torch.device) -> Tensor:
        arguments, padding, labels, fits, lessons = send_to_device(batch, device, non_blocking=True)
        logits, states = model(*arguments)
        logits = logits.float().masked_fill(padding, DEAD)
        replies = {
            teacher: teacher.teach(lesson, logits.shape[1])
            for teacher, lesson in zip(self.teachers, lessons, strict=True)
        }
        taught = torch.stack([reply[0] for reply in replies.values()]).mean(0)
        taught = taught.masked_fill(logits.detach() < DEAD / 2, DEAD)  # bf16 rounds DEAD

        for_logits, for_states = self.trust(taught, fits)
        hard = cross_entropy(logits, labels, reduction="none").mean(1)
        targets = (taught / _TEMPERATURE).softmax(1)
        soft = cross_entropy(logits / _TEMPERATURE, targets, reduction="none").mean(1)
        loss = torch.lerp(hard, _TEMPERATURE * soft, for_logits)
        if self._guide:
            for mine, theirs in zip(states, replies[self._guide][1], strict=True):
                loss = loss + for_states / _TAPS * self.mismatch(mine, theirs, arguments[-1])
        return loss.mean()

    def trust(self, taught: Tensor, fits: Tensor) -> tuple[Tensor, Tensor]:
        """`[B]` twice: the weight of the teachers' logits against the label, and of the states."""
        agreement = (taught.softmax(1) * fits).sum(1).amin(1)
        return _MOST_TRUST * agreement, _STATES_WEIGHT * agreement

    @staticmethod
    def mismatch(mine: Tensor, theirs: Tensor, mask: Tensor) -> Tensor:
        """`[B]`: the mean squared difference of standardised states `[B, T, width]`."""
        error = _standardised(mine, mask[..., None]) - _standardised(theirs, mask[..., None])
        return error.square().mean(2).sum(1) / mask.sum(1)

    def rate_scale(self, name: str) -> float:
        return 4.0 if "bridges" in name else super().rate_scale(name.removeprefix("network."))


def fitting(windows: list[Window], labels: Tensor) -> Tensor:
    """`[B, R, 2]`: whether each row, as a start and as an end, is about where the label is."""
    fits = np.zeros((len(windows), max(len(window.rows) for window in windows), 2), bool)
    for row, window, (first, last) in zip(fits, windows, labels.tolist(), strict=True):
        if first == 0:
            row[0] = True
            continue
        low = window.offsets[:, 0].searchsorted(window.offsets[first - 1, 0] - _SLACK)
        high = window.offsets[:, 1].searchsorted(window.offsets[last - 1, 1] + _SLACK, "right")
        row[low + 1 : last + 1, 0] = row[first : high + 1, 1] = True
    return torch.from_numpy(fits)


def _rows_of(own: Window, other: Window) -> np.ndarray:
    """`[rows of own, 2]`: the row of `other` that holds each row's first, and last, character."""
    starts = other.offsets[:, 1].searchsorted(own.offsets[:, 0], "right")
    ends = other.offsets[:, 0].searchsorted(own.offsets[:, 1]) - 1
    rows = np.stack([starts, ends], 1).clip(0, len(other.offsets) - 1) + 1
    return np.concatenate([[[0, 0]], rows])


def _tapped(states: Sequence[Tensor]) -> list[Tensor]:
    return [states[-(-tap * (len(states) - 1) // _TAPS)] for tap in range(1, _TAPS + 1)]


def _standardised(states: Tensor, mask: Tensor) -> Tensor:
    """`[B, T, width]` with each feature at mean 0 and variance 1: a few are huge otherwise."""
    centred = (states.float() - (states * mask).sum((0, 1)) / mask.sum()) * mask
    return centred / (centred.square().sum((0, 1)) / mask.sum() + 1e-6).sqrt()
