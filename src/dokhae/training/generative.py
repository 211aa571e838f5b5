"""The generative task: an encoder-decoder learns to write each window's answer, or none."""

import hashlib
import logging
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from dokhae.datasets import Example
from dokhae.errors import InputError
from dokhae.reading.checkpoint import Checkpoint
from dokhae.reading.generative.network import load_model
from dokhae.reading.generative.prompts import Prompt, Prompter
from dokhae.reading.generative.template import FORMAT, KIND, Template
from dokhae.terminal import progress
from dokhae.training.checkpoints import TOKENIZER_FILES, copy_tokenizer, publishing
from dokhae.training.examples import Split
from dokhae.training.padding import Pair
from dokhae.training.samples import MOST_EMPTY_WINDOWS, length_grouped
from dokhae.training.seq2seq import Seq2SeqTask, set_dropout
from dokhae.training.task import History

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Lesson:
    """One window's ids, and the labels of what to write for it."""

    source: NDArray[np.int32]
    target: list[int]

    def __len__(self) -> int:
        return len(self.source) + len(self.target)

    @property
    def target_length(self) -> int:
        return len(self.target)


class GenerativeTask(Seq2SeqTask[Lesson]):
    def __init__(
        self, checkpoint: Checkpoint, template: Template, split: Split, batch_size: int, seed: int
    ) -> None:
        self._checkpoint, self._template = checkpoint, template
        self._batch_size, self._seed = batch_size, seed
        prompter = Prompter(checkpoint.tokenizer_json(), template)
        self._lessons = make_lessons(split.training, prompter, seed)
        self._held_out = make_lessons(split.validation, prompter, 0)
        nothing = prompter.target(None)
        if all(lesson.target == nothing for lesson in self._lessons):
            raise InputError(
                f"no question has an answer that fits in a window of {template.window}; "
                "give answers, or raise --window"
            )
        self.model = load_model(checkpoint)
        set_dropout(self.model)
        digest = hashlib.sha256()
        for lesson in self._lessons:
            digest.update(lesson.source.tobytes() + str(lesson.target).encode())
        self.settings = asdict(template) | {
            "model": checkpoint.name,
            "batch_size": batch_size,
            "seed": seed,
            "data": digest.hexdigest()[:12],
        }

    def batches(self, epoch: int) -> list[list[Lesson]]:
        rng = random.Random(f"{self._seed} {epoch}")
        return length_grouped(self._lessons, self._batch_size, rng)

    def pair(self, item: Lesson) -> Pair:
        return item.source, item.target

    def validate(self, device: torch.device) -> dict[str, float]:
        if not self._held_out:
            return {}
        loss, exact = self.measure(self._held_out, device)
        return {"answer_loss": loss, "exact_windows": exact}

    def save(self, folder: Path, history: History) -> None:
        with publishing(folder, KIND, FORMAT, TOKENIZER_FILES) as scratch:
            self.save_model(scratch)
            copy_tokenizer(self._checkpoint, scratch)
        self._template.save(folder)


def make_lessons(examples: Sequence[Example], prompter: Prompter, seed: int) -> list[Lesson]:
    """The windows that teach each question's first answer, and a few that teach "no answer"."""
    rng, nothing = random.Random(seed), prompter.target(None)
    lessons, unfit = [], []
    with progress("making windows", len(examples)) as advance:
        for example in examples:
            prompts = prompter.prompts(example.question, example.context, example.choices)
            target = prompter.target(example.answers[0]) if example.answers else nothing
            holding, empty = _sort_windows(example, prompts, target)
            if example.choices and example.answers:
                # The gold is among the choices, whose order and repeats change no label.
                target = prompter.choice_targets([example.answers[0], *example.choices])[0]
            if example.answers and (not holding or len(target) > prompter.template.window):
                unfit.append(example.id)
            else:
                empty = rng.sample(empty, min(len(empty), MOST_EMPTY_WINDOWS))
                lessons += [
                    Lesson(np.array(prompt.ids, np.int32), labels)
                    for windows, labels in ((holding, target), (empty, nothing))
                    for prompt in windows
                ]
            advance(1)
    if unfit:
        log.warning(
            "%d answers fit in no window and were left out (first: question %s); "
            "a larger --window or --overlap holds more",
            *(len(unfit), unfit[0]),
        )
    return lessons


def _sort_windows(
    example: Example, prompts: list[Prompt], target: list[int]
) -> tuple[list[Prompt], list[Prompt]]:
    """The windows that give the answer, and those known not to."""
    if not example.answers or not prompts:
        return [], prompts
    if example.span and not example.choices:
        start, end = example.span
        holding = [p for p in prompts if p.start <= start and end <= p.end]
        return holding, [
            p for p in prompts if example.answers[0] not in example.context[p.start : p.end]
        ]
    # A choice or a free-form answer goes with the window that holds most of its marked support,
    # and then of its tokens and token pairs. The others may support it too, so they teach nothing.
    support, wanted = example.support_spans(), _grams(target)

    def fit(prompt: Prompt) -> tuple[int, int]:
        held = sum(
            max(min(end, prompt.end) - max(start, prompt.start), 0) for start, end in support
        )
        return held, len(wanted & _grams(prompt.ids))

    return [max(prompts, key=fit)], []


def _grams(ids: list[int]) -> set[tuple[int, ...]]:
    return {tuple(ids[at : at + n]) for n in (1, 2) for at in range(len(ids))}
