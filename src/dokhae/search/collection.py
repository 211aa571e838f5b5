"""Searching the passages of many documents as one collection."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from copy import copy
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from dokhae.documents import Document
from dokhae.documents.passage import Passage
from dokhae.documents.passages import name_of, split_passages
from dokhae.search.bm25 import Postings, score_passages
from dokhae.search.terms import question_terms, terms
from dokhae.search.widening import StandIns, Thesaurus, add_stand_ins
from dokhae.terminal import progress

# Passages are inverted this many characters at a time, which bounds the memory that it takes.
PART_CHARACTERS = 3_000_000
_SHORT_TERMS, _SHORT_PASSAGES = 2500, 60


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
    short: bool
    """Whether the collection is so small that `hits` has all of it, to be read whole."""
    total: int
    """How many passages were searched."""
    stand_ins: Sequence[StandIns] = ()

    def coverage(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """The share of the question's terms, weighted by idf, that each of `texts` has."""
        return np.asarray(self.shares(texts).sum(1))

    def shares(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """`[texts, keys]`: coverage, term by term. A stand-in counts by its similarity."""
        found = terms(texts)
        held = _held(self.keys, *found, len(texts))
        for word in self.stand_ins:
            asked = np.isin(self.keys, word.keys)
            for keys, similarity in word.neighbors:
                has = _held(keys, *found, len(texts)).all(1)
                held = np.maximum(held, similarity * np.outer(has, asked))
        return held * self.idf / (self.idf.sum() or 1.0)


def _held(
    wanted: NDArray[np.uint32], keys: NDArray[np.uint32], owners: NDArray[np.intp], count: int
) -> NDArray[np.float64]:
    """`[count, wanted]`: 1 where a text has a term."""
    held = np.zeros((count, len(wanted)))
    asked = np.isin(keys, wanted)
    held[owners[asked], wanted.searchsorted(keys[asked])] = 1
    return held


class Part(Protocol):
    """Some of a collection's passages, in memory or in a file."""

    postings: Postings

    def passage(self, number: int) -> Passage: ...


def searched_text(passage: Passage, body: str | None = None) -> str:
    """What search knows of a passage or, given `body`, of that part of it.

    A file's name is often all that tells this year's report from last year's, so it counts too.
    """
    text = passage.text if body is None else passage.text[: passage.body_start] + body
    name = name_of(passage.source)
    return text if text.startswith(name) else f"{name} {text}"


class MemoryPart:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.postings = Postings.build(*terms(list(map(searched_text, passages))), len(passages))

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
    parts: Sequence[Part],
    question: str,
    count: int,
    dropped: Iterable[tuple[Part, slice]] = (),
    thesaurus: Thesaurus | None = None,
) -> Results:
    """Return the best `count` passages, or all of a short collection, other than `dropped`."""
    total = sum(len(part.postings.lengths) for part in parts)
    short = total <= _SHORT_PASSAGES and sum(part.postings.size for part in parts) <= _SHORT_TERMS
    count = max(count, total) if short else count
    keys = question_terms(question)
    postings = [part.postings for part in parts]
    scores, idf = score_passages(postings, keys)
    stand_ins = thesaurus.stand_ins(question) if thesaurus else []
    add_stand_ins(scores, postings, stand_ins)
    for part, stretch in dropped:
        scores[parts.index(part)][stretch] = -1
    best: list[tuple[float, int, int]] = []
    floor = -1.0
    for n, each in enumerate(scores):
        numbers = np.flatnonzero(each > floor)
        if len(numbers) > count:
            numbers = numbers[each[numbers] >= np.partition(each[numbers], -count)[-count]]
            numbers = numbers[np.argsort(-each[numbers], kind="stable")[:count]]
        best = sorted([*best, *((-float(each[m]), n, int(m)) for m in numbers)])[:count]
        floor = -best[-1][0] if len(best) == count else floor
    hits = [Hit(parts[n].passage(m), -score, parts[n], m) for score, n, m in best]
    return Results(hits, keys, idf, short, total, stand_ins)


class Searchable(ABC):
    """What a collection in memory and a stored index have in common."""

    _thesaurus: Thesaurus | None = None

    @abstractmethod
    def search(self, question: str, count: int) -> Results:
        """Return the best `count` passages."""

    def widened(self, thesaurus: Thesaurus | None) -> Self:
        """The same passages, searched with the stand-ins of `thesaurus`, or with none."""
        if thesaurus is self._thesaurus:
            return self
        view = copy(self)
        view._thesaurus = thesaurus
        return view


class Collection(Searchable):
    """The passages of some documents, held in memory."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._parts: list[MemoryPart] = []
        total = sum(len(document.text) for document in documents)
        with progress("indexing", total) if total > PART_CHARACTERS else nullcontext() as advance:
            for part in in_parts(p for document in documents for p in split_passages(document)):
                self._parts.append(part)
                if advance:
                    advance(PART_CHARACTERS)

    def passages(self) -> Iterator[Passage]:
        return (passage for part in self._parts for passage in part.passages)

    def search(self, question: str, count: int) -> Results:
        return search_parts(self._parts, question, count, thesaurus=self._thesaurus)
