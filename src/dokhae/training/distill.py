"""Distillation: a reader learns its teachers' character logits and hidden states, besides labels.

For each window, with `t` the teachers' probability that the answer is about where the label is:

    loss = (1 - 0.9 t) * CE(label) + 0.9 t * 2 CE(teachers at temperature 2) + 4 t * MSE(states)

So teachers pass on their boundaries and doubts where they are right, and labels overrule them where
they are wrong. A reader can thus be its own teacher: it learns what it missed and keeps the rest.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from dokhae.reading.checkpoint import Checkpoint
from dokhae.reading.network import Network
from dokhae.reading.settings import Settings
from dokhae.reading.windows import DEAD, Window, Windower
from dokhae.training.examples import Split
from dokhae.training.extractive import ExtractiveTask
from dokhae.training.samples import Sample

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

    @torch.no_grad()
    def teach(
        self, batch: list[Sample], windows: list[Window], device: torch.device
    ) -> tuple[Tensor, list[Tensor]]:
        """Log-probabilities `[B, R, 2]` of the student's rows, and the teacher's tapped states."""
        own = [self._window(s, w) for s, w in zip(batch, windows, strict=True)]
        arguments, padding = self.network.to(device).collate(own, device)
        logits, states = self.network.with_states(*arguments)
        logits = logits.float().masked_fill(padding, DEAD).log_softmax(1)
        moved = torch.full((len(batch), max(len(w.rows) for w in windows), 2), DEAD, device=device)
        for row, mine, theirs, scores in zip(moved, own, windows, logits, strict=True):
            places = torch.from_numpy(_rows_of(mine, theirs)).to(device)
            row.scatter_reduce_(0, places, scores[: len(places)], "amax")
        return moved.clamp(min=_FLOOR), _tapped(states)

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
        self._teachers = [Teacher(teacher, self.windower) for teacher in teachers]
        self._guide = next((teacher for teacher in self._teachers if teacher.shares_tokens), None)
        width = self._guide.network.model.config.hidden_size if self._guide else None
        self.model = _Student(self.network, width)
        self.settings["teachers"] = [teacher.name for teacher in teachers]
        # Soft targets regularise already, and dropout would only blur the match.
        for module in self.network.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0

    def loss(self, model: nn.Module, batch: list[Sample], device: torch.device) -> Tensor:
        windows, labels = self.labelled(batch, device)
        arguments, padding = self.network.collate(windows, device)
        logits, states = model(*arguments)
        logits = logits.float().masked_fill(padding, DEAD)
        lessons = {each: each.teach(batch, windows, device) for each in self._teachers}
        taught = torch.stack([lesson[0] for lesson in lessons.values()]).mean(0)
        taught = taught.masked_fill(logits.detach() <= DEAD, DEAD)

        trust = agreement(taught, windows, labels)
        hard = cross_entropy(logits, labels, reduction="none").mean(1)
        targets = (taught / _TEMPERATURE).softmax(1)
        soft = cross_entropy(logits / _TEMPERATURE, targets, reduction="none").mean(1)
        loss = torch.lerp(hard, _TEMPERATURE * soft, _MOST_TRUST * trust)
        if self._guide:
            mask = arguments[-1][..., None]
            for mine, theirs in zip(states, lessons[self._guide][1], strict=True):
                error = (_standardised(mine, mask) - _standardised(theirs, mask)).square()
                error = error.mean(2).sum(1) / mask.sum((1, 2))
                loss = loss + _STATES_WEIGHT / _TAPS * trust * error
        return loss.mean()

    def rate_scale(self, name: str) -> float:
        return 4.0 if "bridges" in name else super().rate_scale(name.removeprefix("network."))


def agreement(logits: Tensor, windows: list[Window], labels: Tensor) -> Tensor:
    """`[B]`: the probability that `logits` give to a start, and to an end, that fit the label."""
    fits = torch.zeros_like(logits, dtype=torch.bool)
    for row, window, (first, last) in zip(fits, windows, labels.tolist(), strict=True):
        if first == 0:
            row[0] = True
            continue
        low = window.offsets[:, 0].searchsorted(window.offsets[first - 1, 0] - _SLACK)
        high = window.offsets[:, 1].searchsorted(window.offsets[last - 1, 1] + _SLACK, "right")
        row[low + 1 : last + 1, 0] = row[first : high + 1, 1] = True
    return (logits.softmax(1) * fits).sum(1).amin(1)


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
