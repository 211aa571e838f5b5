"""Which questions a reader is trained on, and which it is checked on."""

import logging
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dokhae.datasets import Dataset, Example
from dokhae.errors import InputError
from dokhae.terminal import progress

log = logging.getLogger(__name__)

_HELD_OUT_SHARE = 0.05
_MOST_HELD_OUT = 500
_FEWEST_TO_SPLIT = 200
_NOTICES = {
    "repaired": "had a wrong offset, and were moved to the nearest occurrence",
    "guessed": "have no offset and occur more than once; took the one nearest the question's words",
    "missing": "are not in their context, and were left out",
}


@dataclass(frozen=True)
class Split:
    """`decoys` are unanswerable questions made from `validation`, for fitting confidence."""

    training: list[Example]
    validation: list[Example]
    decoys: list[Example]
    metric: str


def split_examples(
    datasets: Sequence[Dataset],
    validation: Dataset | None,
    unanswerable: float,
    seed: int,
    *,
    spans: bool = True,
) -> Split:
    """With `spans`, only answers that stand in their context are of use."""
    examples = [e for dataset in datasets for e in _usable(_in_passages(dataset), spans)]
    if spans and not any(example.span for example in examples):
        names = ", ".join(dataset.name for dataset in datasets) or "datasets"
        raise InputError(f"{names}: no answer occurs in its context; copy answers from it exactly")
    rng = random.Random(seed)
    if validation is None:
        examples, held_out = _hold_out(examples, rng)
    else:
        held_out = _usable(_in_passages(validation), spans and validation.pages is not None)
    examples += make_unanswerable(examples, unanswerable, rng)
    decoys = make_unanswerable(held_out, unanswerable, rng)
    return Split(examples, held_out, decoys, (validation or datasets[0]).metric)


def make_unanswerable(examples: list[Example], share: float, rng: random.Random) -> list[Example]:
    """If all `examples` have answers, ask `share` of them of the next passage, which lacks it.

    A reader that never meets an unanswerable question unlearns "no answer". Neighbouring passages
    tend to share a topic, which makes the harder case.
    """
    if not all(example.answers for example in examples):
        return []
    contexts = list(dict.fromkeys(example.context for example in examples))
    following = dict(zip(contexts, contexts[1:] + contexts[:1], strict=True))
    return [
        Example(f"{example.id}-unanswerable", example.question, following[example.context])
        for example in rng.sample(examples, int(share * len(examples)))
        if not any(answer in following[example.context] for answer in example.answers)
    ]


def _in_passages(dataset: Dataset) -> Dataset:
    """Stream a set of web pages, and keep of each only the passages to learn from."""
    if dataset.pages is None:
        return dataset
    from dokhae.reading.pages import page_examples

    dataset.require_labels()
    examples: list[Example] = []
    with progress("reading pages", len(dataset.examples)) as advance:
        for page in dataset.pages():
            examples += page_examples(page)
            advance(len(page.examples))
    return Dataset(dataset.name, tuple(examples), dataset.metric)


def _usable(dataset: Dataset, spans: bool) -> list[Example]:
    dataset.require_labels()
    if not spans:
        return list(dataset.examples)
    counts = Counter(example.placement for example in dataset.examples)
    for placement, count in counts.items():
        if placement in _NOTICES:
            first = next(e.id for e in dataset.examples if e.placement == placement)
            notice = f"{count} of {len(dataset.examples)} answers {_NOTICES[placement]}"
            log.warning("%s: %s (first: question %s)", dataset.name, notice, first)
    return [example for example in dataset.examples if example.placement != "missing"]


def _hold_out(examples: list[Example], rng: random.Random) -> tuple[list[Example], list[Example]]:
    """Set aside whole passages, so that none is both trained and checked on."""
    sizes = list(Counter(example.context for example in examples).items())
    rng.shuffle(sizes)
    room = min(_HELD_OUT_SHARE * len(examples), _MOST_HELD_OUT)
    chosen = set()
    for context, size in sizes if len(examples) >= _FEWEST_TO_SPLIT else []:
        if size <= room:
            chosen.add(context)
            room -= size
    held_out = [example for example in examples if example.context in chosen]
    if held_out:
        log.info("holding out %d of %d questions for validation", len(held_out), len(examples))
    else:
        log.info("too few questions or passages to hold any out; give --validation for scores")
    return [example for example in examples if example.context not in chosen], held_out
