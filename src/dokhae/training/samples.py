"""Labelled windows, kept as token ranges until their batch is due."""

import logging
import random
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from dokhae.datasets import Example
from dokhae.reading.windows import Tokens, Windower
from dokhae.terminal import progress
from dokhae.text.normalize import Normalized, normalize

log = logging.getLogger(__name__)

Item = TypeVar("Item", bound=Sized)

MOST_EMPTY_WINDOWS = 3  # for each question, so that long passages do not drown their answers
_SORTED_TOGETHER = 50  # batches


@dataclass(frozen=True, slots=True)
class Sample:
    """Tokens `start:stop` of a passage. `span` is the answer, in that window or not."""

    question: Tokens
    passage: Tokens
    start: int
    stop: int
    span: tuple[int, int] | None

    def __len__(self) -> int:
        return len(self.question.ids) + self.stop - self.start


def make_samples(examples: Sequence[Example], windower: Windower, seed: int) -> list[Sample]:
    @cache
    def prepare(context: str) -> tuple[Normalized, Tokens]:
        normalized = normalize(context)
        return normalized, windower.tokenize(normalized.text)

    rng = random.Random(seed)
    samples = []
    unfit = []
    with progress("making windows", len(examples)) as advance:
        for example in examples:
            normalized, passage = prepare(example.context)
            question = windower.question(normalize(example.question).text.strip())
            span = example.span and normalized.from_original(*example.span)
            holding: list[Sample] = []
            empty: list[Sample] = []
            for start, stop in windower.ranges(question, passage):
                low, high = passage.offsets[start, 0], passage.offsets[stop - 1, 1]
                holds = span and low <= span[0] < span[1] <= high
                (holding if holds else empty).append(Sample(question, passage, start, stop, span))
            if span and not holding:
                unfit.append(example.id)
            else:
                samples += holding + rng.sample(empty, min(len(empty), MOST_EMPTY_WINDOWS))
            advance(1)
    if unfit:
        log.warning(
            "%d answers fit in no window and were left out (first: question %s); "
            "a larger --window or --overlap holds more",
            *(len(unfit), unfit[0]),
        )
    return samples


def length_grouped(samples: Sequence[Item], size: int, rng: random.Random) -> list[list[Item]]:
    """Shuffled batches of windows of like length, which waste little on padding."""
    shuffled = rng.sample(samples, len(samples))
    batches = []
    for start in range(0, len(shuffled), size * _SORTED_TOGETHER):
        group = sorted(shuffled[start : start + size * _SORTED_TOGETHER], key=len)
        batches += [group[at : at + size] for at in range(0, len(group), size)]
    rng.shuffle(batches)
    return batches
