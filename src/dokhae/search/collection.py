"""Searching the passages of many documents as one collection."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from dokhae.documents import Document
from dokhae.documents.passage import Passage
from dokhae.documents.passages import name_of, split_passages
from dokhae.search.bm25 import Postings, score_passages
from dokhae.search.terms import terms

# Passages are inverted this many characters at a time, which bounds the memory that it takes.
PART_CHARACTERS = 3_000_000


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float
    """BM25."""
    part: "Part"
    number: int


@dataclass(frozen=True)
class Results:
    """The best passages, best first; the question's terms, and the idf of each."""

    hits: list[Hit]
    keys: NDArray[np.uint32]
    idf: NDArray[np.float64]


class Part(Protocol):
    """Some of a collection's passages, in memory or in a file."""

    postings: Postings

    def passage(self, number: int) -> Passage: ...


class MemoryPart:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        # A file's name is often all that tells this year's report from last year's.
        names = {source: name_of(source) for source in {passage.source for passage in passages}}
        texts = [
            p.text if p.text.startswith(names[p.source]) else f"{names[p.source]} {p.text}"
            for p in passages
        ]
        self.postings = Postings.build(*terms(texts), len(passages))

    def passage(self, number: int) -> Passage:
        return self.passages[number]


def in_parts(passages: Iterable[Passage]) -> Iterator[MemoryPart]:
    batch: list[Passage] = []
    characters = 0
    for passage in passages:
        batch.append(passage)
        characters += len(passage.text)
        if characters >= PART_CHARACTERS:
            yield MemoryPart(batch)
            batch, characters = [], 0
    if batch:
        yield MemoryPart(batch)


def search_parts(
    parts: Sequence[Part], question: str, count: int, dropped: Iterable[tuple[Part, slice]] = ()
) -> Results:
    """Return up to `count` passages that share a term with `question`, other than `dropped`."""
    keys = np.unique(terms([question])[0])
    scores, idf = score_passages([part.postings for part in parts], keys)
    for part, stretch in dropped:
        scores[parts.index(part)][stretch] = 0
    best: list[tuple[float, int, int]] = []
    floor = 0.0
    for n, each in enumerate(scores):
        numbers = np.flatnonzero(each > floor)
        if len(numbers) > count:
            numbers = numbers[each[numbers] >= np.partition(each[numbers], -count)[-count]]
            numbers = numbers[np.argsort(-each[numbers], kind="stable")[:count]]
        best = sorted([*best, *((-float(each[m]), n, int(m)) for m in numbers)])[:count]
        floor = -best[-1][0] if len(best) == count else 0.0
    return Results(
        [Hit(parts[n].passage(m), -score, parts[n], m) for score, n, m in best], keys, idf
    )


class Collection:
    """The passages of some documents, held in memory."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._parts = list(in_parts(p for document in documents for p in split_passages(document)))

    def passages(self) -> Iterator[Passage]:
        return (passage for part in self._parts for passage in part.passages)

    def search(self, question: str, count: int) -> Results:
        return search_parts(self._parts, question, count)
