"""A reader's answers to a whole dataset, and their score."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from dokhae.datasets import Dataset, Example, load_dataset
from dokhae.datasets.example import Page
from dokhae.datasets.layouts import yes_and_no
from dokhae.datasets.load import files_of
from dokhae.documents import Document
from dokhae.errors import InputError, require_extra, require_positive
from dokhae.metrics import Score
from dokhae.metrics.facts import Fact
from dokhae.metrics.predictions import Predictions
from dokhae.metrics.scoring import checked_metric, mark, summarize
from dokhae.reading.answer import MAX_ANSWER_LENGTH, Answer
from dokhae.reading.contents import Context
from dokhae.reading.extractor import CHUNK
from dokhae.reading.kinds.detect import is_yes_no, offers_alternatives
from dokhae.reading.reader import Reader
from dokhae.storage import StrPath, replacing
from dokhae.terminal import progress

_SMALL_CHUNK = 32  # questions, when each takes long or one core reads them all

Chunk: TypeAlias = Sequence[Example] | Page


@dataclass(frozen=True)
class Asking:
    """The options of `ask` that hold for a whole dataset."""

    hops: int = 1
    always_answer: bool = False
    max_answer_length: int = MAX_ANSWER_LENGTH


def answer_examples(
    reader: Reader, examples: Sequence[Example], asking: Asking
) -> list[Answer | None]:
    """Each example's best answer, or None."""
    found = reader.ask_many(
        [(example.question, context_of(example), _choices_of(example)) for example in examples],
        hops=asking.hops,
        top_k=1,
        always_answer=asking.always_answer,
        max_answer_length=asking.max_answer_length,
    )
    return [answers[0] if answers else None for answers in found]


def context_of(example: Example) -> Context:
    # An address names a passage, but does not say what it is about.
    return [
        Document(each.text, source=each.title, title=None if "://" in each.title else each.title)
        for each in example.paragraphs
    ] or example.context


def _choices_of(example: Example) -> tuple[str, ...]:
    """HotpotQA and MS MARCO want "yes" or "no" where `ask` would give the sentence that says so."""
    question = example.question
    if example.paragraphs and is_yes_no(question) and not offers_alternatives(question):
        return example.choices or yes_and_no(question)
    return example.choices


def predict(
    dataset: StrPath | Dataset,
    output: StrPath | None = None,
    *,
    limit: int | None = None,
    **options: Any,
) -> Predictions:
    """Return `{id: answer}`, with "" for "no answer", and write it as JSON to `output` if given.

    On a dataset whose questions all have answers, the reader always answers. `limit` keeps the
    first questions only. `model` is a `Reader`, or what one takes. Other options are `Reader`'s,
    and `ask`'s `hops`, `always_answer` and `max_answer_length`. `ray` is the address of a Ray
    cluster to read on, or True for one on this machine.
    """
    require_positive(limit=limit)
    return _predict(load_dataset(dataset, enough=limit), output, limit, **options)[0]


def evaluate(
    dataset: StrPath | Dataset,
    output: StrPath | None = None,
    *,
    metric: str | None = None,
    unit: str | None = None,
    report: StrPath | None = None,
    limit: int | None = None,
    **options: Any,
) -> Score:
    """`predict`, then `score` the questions that were read. Takes the options of both.

    `report` names an HTML file to write, which shows where the reader fails.
    """
    require_positive(limit=limit)
    whole = load_dataset(dataset, enough=limit)
    whole.require_labels()
    dataset = replace(whole, examples=whole.examples[:limit])
    scorer = checked_metric(dataset, metric, unit)
    if report and output and Path(report).resolve() == Path(output).resolve():
        raise InputError(f"{report}: is also the output; name another file for the report")
    with nullcontext() if report is None else replacing(report, files_of(whole)) as page:
        predictions, answers = _predict(whole, output, limit, **options)
        marks = mark(dataset, predictions, scorer, unit)
        if page:
            from dokhae.reading.analysis.report import render

            html = render(dataset, answers, marks, options)
            page.write_text(html, "utf-8", "backslashreplace")
    return summarize(dataset, predictions, marks)


def _predict(
    dataset: Dataset,
    output: StrPath | None,
    limit: int | None,
    *,
    model: StrPath | Reader | None = None,
    ray: str | bool | None = None,
    hops: int = 1,
    always_answer: bool = False,
    max_answer_length: int = MAX_ANSWER_LENGTH,
    **reader_options: Any,
) -> tuple[Predictions, list[Answer | None]]:
    require_positive(hops=hops, max_answer_length=max_answer_length)
    dataset.require_unique_ids()
    asking = Asking(hops, always_answer or dataset.all_answerable, max_answer_length)
    examples = dataset.examples[:limit]
    answers: list[Answer | None] = []
    with nullcontext() if output is None else replacing(output, files_of(dataset)) as file:
        size = _SMALL_CHUNK if hops > 1 or ray else CHUNK
        parts = (examples[start : start + size] for start in range(0, len(examples), size))
        found = _answers(
            dataset.pages() if dataset.pages else parts, asking, model, ray, reader_options
        )
        with closing(found), progress("reading", len(examples)) as advance:
            for answer in islice(found, len(examples)):
                answers.append(answer)
                advance(1)
        predictions = _predictions(examples, answers, with_facts=dataset.metric == "hotpotqa")
        if file:
            predictions.write(file)
    return predictions, answers


def _answers(
    chunks: Iterable[Chunk],
    asking: Asking,
    model: StrPath | Reader | None,
    ray: str | bool | None,
    options: dict[str, Any],
) -> Generator[Answer | None, None, None]:
    work = partial(_answer_chunk, asking=asking)
    if ray:
        require_extra("ray", "reading on Ray")
        from dokhae.reading.cluster import spread

        yield from spread(ray, model, options, work, chunks)
        return
    reader = model if isinstance(model, Reader) else Reader(model, **options)
    for chunk in chunks:
        yield from work(reader, chunk)


def _answer_chunk(reader: Reader, chunk: Chunk, asking: Asking) -> Iterable[Answer | None]:
    if isinstance(chunk, Page):
        from dokhae.reading.pages import answer_page

        return answer_page(reader, chunk, asking.hops, asking.max_answer_length)
    return answer_examples(reader, chunk, asking)


def _predictions(
    examples: Iterable[Example], answers: Iterable[Answer | None], *, with_facts: bool
) -> Predictions:
    predictions = Predictions()
    for example, answer in zip(examples, answers, strict=True):
        predictions[example.id] = answer.text if answer else ""
        if with_facts:
            predictions.support[example.id] = _facts(example, answer) if answer else []
    return predictions


def _facts(example: Example, answer: Answer) -> list[Fact]:
    """The dataset's own sentences that the answer's chain, or else the answer itself, stands in.

    Its sentences may end elsewhere than ours, so the two must share half of the shorter.
    """
    return list(
        dict.fromkeys(
            (paragraph.title, index)
            for link in answer.support or (answer,)
            if link.start is not None and link.end is not None
            for paragraph in example.paragraphs
            if paragraph.title == link.source
            for index, (start, end) in enumerate(paragraph.sentence_spans())
            if 2 * (min(end, link.end) - max(start, link.start))
            > min(end - start, link.end - link.start)
        )
    )
