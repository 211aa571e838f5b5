"""A trained choice head. It reads the question with each choice, and scores that window's row 0."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from dokhae.reading.extractor import Extractor
from dokhae.reading.kinds.detect import BLANK
from dokhae.reading.kinds.words import Floats
from dokhae.reading.windows import Window, Windower

Job = tuple[str, str, Sequence[str]]  # a question, its passage and its choices, normalised


def choice_windows(windower: Windower, job: Job) -> list[Window]:
    """One window for each choice: of a long passage, the one with the most of their tokens."""
    question, text, choices = job
    passage = windower.tokenize(text)
    if not len(passage.ids):
        passage = windower.tokenize(".")
    windows = []
    for choice in choices:
        left, *right = BLANK.split(question, 1)
        asked = windower.question(left + choice + right[0] if right else f"{question} {choice}")
        ranges = list(windower.ranges(asked, passage))
        shared = [np.isin(asked.ids, passage.ids[start:stop]).sum() for start, stop in ranges]
        windows.append(windower.window(asked, passage, *ranges[np.argmax(shared)]))
    return windows


def head_scores(extractor: Extractor, jobs: Sequence[Job]) -> Iterator[Floats]:
    """A logit for each choice: `-(start[0] + end[0])`.

    Row 0 is an extractive reader's "no answer", so with this sign one is a fair start to train.
    """
    scored = extractor.backend.run(
        window for job in jobs for window in choice_windows(extractor.windower, job)
    )
    for _, _, choices in jobs:
        yield np.array([-logits[0].sum() for _, logits in islice(scored, len(choices))], np.float64)
