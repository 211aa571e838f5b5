"""A reader's answers to a whole dataset, and their score."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from json import dumps
from pathlib import Path
from typing import Any

from dokhae.datasets import Dataset, Example, load_dataset
from dokhae.datasets.example import Page
from dokhae.datasets.korquad2 import is_korquad2
from dokhae.errors import require_positive
from dokhae.metrics import Score, score
from dokhae.metrics.scoring import find_metric
from dokhae.reading.answer import MAX_ANSWER_LENGTH
from dokhae.reading.extractor import CHUNK
from dokhae.reading.reader import Reader
from dokhae.storage import StrPath, replacing
from dokhae.terminal import progress


def predict(
    dataset: StrPath | Dataset,
    output: StrPath | None = None,
    *,
    model: StrPath | Reader | None = None,
    limit: int | None = None,
    always_answer: bool = False,
    max_answer_length: int = MAX_ANSWER_LENGTH,
    **reader_options: Any,
) -> dict[str, str]:
    """Return `{id: answer}`, with "" for "no answer", and write it as JSON to `output` if given.

    On a dataset whose questions all have answers, the reader always answers. `limit` keeps the
    first questions only. Other options are `Reader`'s.
    """
    require_positive(limit=limit, max_answer_length=max_answer_length)
    dataset = load_dataset(dataset, enough=limit)
    dataset.require_unique_ids()
    always_answer = always_answer or dataset.all_answerable
    examples = dataset.examples[:limit]
    predictions = {}
    inputs = filter(is_korquad2, Path(dataset.name).glob("*")) if dataset.pages else ()
    with nullcontext() if output is None else replacing(output, [dataset.name, *inputs]) as file:
        reader = model if isinstance(model, Reader) else Reader(model, **reader_options)
        with progress("reading", len(examples)) as advance:
            for name, answer in islice(
                _answer_pages(reader, dataset.pages(), max_answer_length)
                if dataset.pages
                else _answer_examples(reader, examples, always_answer, max_answer_length),
                len(examples),
            ):
                predictions[name] = answer
                advance(1)
        if file:
            text = dumps(predictions, ensure_ascii=False, indent=0)
            file.write_text(text + "\n", "utf-8", "backslashreplace")
    return predictions


def _answer_examples(
    reader: Reader, examples: Sequence[Example], always_answer: bool, max_length: int
) -> Iterator[tuple[str, str]]:
    for start in range(0, len(examples), CHUNK):
        chunk = examples[start : start + CHUNK]
        found = reader.ask_many(
            [(example.question, example.context) for example in chunk],
            always_answer=always_answer,
            max_answer_length=max_length,
        )
        for example, answers in zip(chunk, found, strict=True):
            yield example.id, answers[0].text if answers else ""


def _answer_pages(
    reader: Reader, pages: Iterable[Page], max_length: int
) -> Iterator[tuple[str, str]]:
    from dokhae.reading.pages import predict_page

    for page in pages:
        yield from predict_page(reader._extractor, page, max_length)


def evaluate(
    dataset: StrPath | Dataset,
    output: StrPath | None = None,
    *,
    metric: str | None = None,
    limit: int | None = None,
    **options: Any,
) -> Score:
    """`predict`, then `score` the questions that were read. Takes the options of both."""
    require_positive(limit=limit)
    dataset = load_dataset(dataset, enough=limit)
    dataset.require_labels()
    find_metric(metric or dataset.metric)
    predictions = predict(dataset, output, limit=limit, **options)
    return score(replace(dataset, examples=dataset.examples[:limit]), predictions, metric=metric)
