"""Measuring tokenizers on the same texts and answers."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from dokhae.errors import InputError, require_positive
from dokhae.storage import StrPath, listed
from dokhae.text.corpus import read_corpus
from dokhae.tokenization.encoding import Span
from dokhae.tokenization.tokenizer import Tokenizer, load_tokenizer

_BATCH = 256


@dataclass(frozen=True)
class Comparison:
    """One tokenizer's figures. Rates are on 0-1, and a word is what white space separates."""

    tokenizer: str
    vocab_size: int
    tokens_per_word: float
    unknown_rate: float  # of tokens
    round_trip_rate: float  # of texts, which must decode to themselves exactly
    words_per_second: float
    boundary_rate: float | None  # of answers, which must begin and end where tokens do


def compare_tokenizers(
    tokenizers: Iterable[StrPath],
    *,
    corpus: StrPath | Iterable[StrPath] | None = None,
    dataset: StrPath | None = None,
    limit: int = 10_000,
) -> list[Comparison]:
    """Measure on the first `limit` texts of `corpus` or, without one, passages of `dataset`."""
    require_positive(limit=limit)
    if not corpus and dataset is None:
        raise InputError("nothing to measure on; give --corpus, --dataset or both")
    answers = {} if dataset is None else dict(islice(_answers(dataset).items(), limit))
    texts = list(islice(read_corpus(corpus), limit) if corpus else answers)
    loaded = [(str(source), load_tokenizer(source)) for source in listed(tokenizers)]
    return [_measure(name, tokenizer, texts, answers) for name, tokenizer in loaded]


def _answers(path: StrPath) -> dict[str, list[Span]]:
    """Return each passage's answer spans."""
    from dokhae.datasets import load_dataset

    answers = defaultdict(list)
    dataset = load_dataset(path)
    if dataset.pages:
        raise InputError(f"{path}: its contexts are HTML pages; give a dataset of plain passages")
    for example in dataset.examples:
        if example.span is not None:
            answers[example.context].append(example.span)
    if not answers:
        raise InputError(f"{path}: no answer is a span of its passage; give an extractive dataset")
    return answers


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    rest = iter(texts)
    while batch := list(islice(rest, _BATCH)):
        yield batch


def _measure(
    name: str, tokenizer: Tokenizer, texts: Sequence[str], answers: Mapping[str, list[Span]]
) -> Comparison:
    tokenizer.encode(texts[0])  # Loading Kiwi is not part of the speed.
    seconds, tokens, unknown, exact = 0.0, 0, 0, 0
    for batch in _batches(texts):
        began = time.perf_counter()
        encodings = tokenizer.encode_batch(batch, special_tokens=False)
        seconds += time.perf_counter() - began
        for text, encoding in zip(batch, encodings, strict=True):
            ids = encoding.ids
            tokens += len(ids)
            unknown += 0 if tokenizer.unknown_id is None else ids.count(tokenizer.unknown_id)
            exact += tokenizer.decode(ids) == text
    words = max(1, sum(len(text.split()) for text in texts))
    return Comparison(
        tokenizer=name,
        vocab_size=tokenizer.vocab_size,
        tokens_per_word=tokens / words,
        unknown_rate=unknown / max(1, tokens),
        round_trip_rate=exact / len(texts),
        words_per_second=words / seconds,
        boundary_rate=_boundary_rate(tokenizer, answers) if answers else None,
    )


def _boundary_rate(tokenizer: Tokenizer, answers: Mapping[str, list[Span]]) -> float:
    fitting = 0
    for batch in _batches(answers):
        encodings = tokenizer.encode_batch(batch, special_tokens=False)
        for passage, encoding in zip(batch, encodings, strict=True):
            inside: set[int] = set()
            for span in encoding.offsets:
                start, end = _stripped(passage, span)
                inside.update(range(start + 1, end))
            fitting += sum(inside.isdisjoint(_stripped(passage, s)) for s in answers[passage])
    return fitting / sum(map(len, answers.values()))


def _stripped(text: str, span: Span) -> Span:
    """Leave out the white space that some tokenizers count as part of a token."""
    piece = text[span[0] : span[1]]
    start = span[1] - len(piece.lstrip())
    return start, start + len(piece.strip())
