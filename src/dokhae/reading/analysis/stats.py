"""A dataset in figures, and the rows that need mending."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from dokhae.datasets import Dataset, Example, load_dataset
from dokhae.datasets.example import Fault
from dokhae.reading.analysis import traits
from dokhae.storage import StrPath
from dokhae.text.normalize import nfc

_EDGES = [0, *(step * 10**power for power in range(10) for step in (1, 2, 5))]


@dataclass(frozen=True)
class Bin:
    """How many texts have from `low` to `high` characters, both included."""

    low: int
    high: int
    count: int


@dataclass(frozen=True)
class Lengths:
    """In characters."""

    least: int
    median: float
    mean: float
    most: int
    histogram: list[Bin]


@dataclass(frozen=True)
class Stats:
    """`kinds` are the file's own names for its questions. Each table is commonest first."""

    name: str
    metric: str
    counts: dict[str, int]
    lengths: dict[str, Lengths]
    question_types: dict[str, int]
    answer_types: dict[str, int]
    hard_kinds: dict[str, int]
    kinds: dict[str, int]
    faults: list[Fault]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def stats(dataset: StrPath | Dataset) -> Stats:
    """Count and check a dataset. A row that cannot be loaded is listed, and not counted."""
    faults: list[Fault] = []
    dataset = load_dataset(dataset, faults=faults)
    examples = dataset.examples
    labelled = [example for example in examples if example.labelled]
    if dataset.pages:
        passages = [len(page.html) for page in dataset.pages()]
    else:
        texts = {text for e in examples for text in [p.text for p in e.paragraphs] or [e.context]}
        passages = [len(nfc(text)) for text in texts]
    lengths = {
        "question": [len(nfc(example.question)) for example in examples],
        "passage": passages,
        "answer": [len(nfc(example.answers[0])) for example in examples if example.answers],
    }
    counts = {
        "questions": len(examples),
        "passages": len(passages),
        "answerable": len(lengths["answer"]),
        "unanswerable": len(labelled) - len(lengths["answer"]),
        "unlabelled": len(examples) - len(labelled),
        "with_choices": sum(bool(example.choices) for example in examples),
        "machine_made": sum(example.machine_made for example in examples),
    }
    return Stats(
        dataset.name,
        dataset.metric,
        counts,
        {name: _lengths(each) for name, each in lengths.items() if each},
        _tally(map(traits.asked_type, examples)),
        _tally(map(traits.answer_type, labelled)),
        _tally(kind for example in labelled for kind in traits.hard_kinds(example)),
        _tally(example.kind for example in examples if example.kind),
        [*faults, *_faults(dataset)],
    )


def _tally(names: Iterable[str]) -> dict[str, int]:
    return dict(Counter(names).most_common())


def _lengths(lengths: Sequence[int]) -> Lengths:
    """The bins end at 1, 2, 5, 10, 20 and so on, since lengths spread over several magnitudes."""
    counts = Counter(np.searchsorted(_EDGES, lengths).tolist())
    bins = [
        Bin(_EDGES[n - 1] + 1 if n else 0, _EDGES[n], counts[n])
        for n in range(min(counts), max(counts) + 1)
    ]
    median, mean = float(np.median(lengths)), round(float(np.mean(lengths)), 1)
    return Lengths(min(lengths), median, mean, max(lengths), bins)


def _faults(dataset: Dataset) -> Iterator[Fault]:
    ids: dict[str, str] = {}
    asked: dict[object, tuple[str, Example]] = {}
    for number, example in enumerate(dataset.examples, 1):
        where = example.origin or f"question {number}"
        found = list(_own_faults(example, dataset))
        if example.id in ids:
            found.append(("duplicate id", f"{ids[example.id]} has it too"))
        ids.setdefault(example.id, where)
        key = nfc(example.question).strip(), example.context, example.choices
        place, first = asked.setdefault(key, (where, example))
        if first is not example and not dataset.pages:
            if first.answers == example.answers or set(first.answers) & set(example.answers):
                found.append(("duplicate question", f"{place} asks it of the same passage"))
            else:
                found.append(("conflicting answers", f"{place} gives it another answer"))
        yield from (Fault(where, example.id, fault, detail) for fault, detail in found)


def _own_faults(example: Example, dataset: Dataset) -> Iterator[tuple[str, str]]:
    if not (example.context.strip() or dataset.pages):
        yield "empty passage", "the context has no text"
    for text, start in example.misplaced:
        there = example.context[max(start, 0) :][: min(len(text), 60)]
        if text in example.context or example.placement != "missing":
            yield "wrong offset", f'"{text:.60}" is not at {start}, where "{there}" is'
    if dataset.pages and example.placement == "repaired":
        yield "wrong offset", f'"{example.answers[0]:.60}" is elsewhere in the page'
    free = example.choices or dataset.metric == "msmarco"
    if example.placement == "missing" and not free and traits.answer_type(example) != "yes or no":
        yield "answer not in passage", f'"{example.answers[0]:.60}" does not occur in it'
    if len(set(example.choices)) < len(example.choices):
        yield (
            "duplicate choice",
            f'"{Counter(example.choices).most_common(1)[0][0]:.60}" is there twice',
        )
    sizes = {paragraph.title: len(paragraph.sentences) for paragraph in example.paragraphs}
    for title, index in example.support:
        if not 0 <= index < sizes.get(title, 0):
            yield "missing supporting fact", f'"{title:.60}" has no sentence {index}'
