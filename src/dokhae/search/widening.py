"""Widening a question with word vectors, so that 직원 can find 종업원.

A word's nearest neighbours may stand in for it. A passage that lacks the word gains

    similarity * (BM25 of the neighbour) * min(1, idf of the word / idf of the neighbour) * WEIGHT

for its best stand-in, so many neighbours never count for more than the word itself would.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dokhae.search.bm25 import Postings, score_passages
from dokhae.search.terms import question_terms, stems
from dokhae.storage import StrPath
from dokhae.text.normalize import nfc

if TYPE_CHECKING:
    from dokhae.vectors import WordVectors

Vectors: TypeAlias = "StrPath | WordVectors"

WEIGHT = 0.3
_NEIGHBORS, _LEAST_SIMILARITY = 10, 0.5
_MOST_WORDS = 32  # of a question


@dataclass(frozen=True)
class StandIns:
    """The terms of a word of the question, and the terms and similarity of each neighbour."""

    keys: NDArray[np.uint32]
    neighbors: list[tuple[NDArray[np.uint32], float]]


class Thesaurus:
    """Word vectors, or the word2vec file that holds them, as a source of stand-ins."""

    def __init__(self, vectors: Vectors) -> None:
        from dokhae.vectors import WordVectors

        self._vectors = vectors if isinstance(vectors, WordVectors) else WordVectors.load(vectors)
        self._look_up = lru_cache(4096)(self._stand_ins)

    def stand_ins(self, question: str) -> list[StandIns]:
        words = list(dict.fromkeys(re.findall(r"\w+", nfc(question))))[:_MOST_WORDS]
        return [found for word in words if (found := self._look_up(word))]

    def _stand_ins(self, word: str) -> StandIns | None:
        stem = "".join(stems(word))
        # Vectors of morphemes know the stem; those of whole words may know only the longer form.
        known = [form for form in (stem, word) if form in self._vectors]
        if not stem or not known or any(map(str.isdigit, stem)):
            return None
        keys = question_terms(stem)
        neighbors: dict[bytes, tuple[NDArray[np.uint32], float]] = {}
        for neighbor in self._vectors.similar(known[0], _NEIGHBORS):
            other = question_terms(neighbor.word)
            if neighbor.similarity >= _LEAST_SIMILARITY and not np.isin(other, keys).all():
                neighbors.setdefault(other.tobytes(), (other, neighbor.similarity))
        return StandIns(keys, list(neighbors.values())) if neighbors else None


def add_stand_ins(
    scores: Sequence[NDArray[np.float64]], parts: Sequence[Postings], words: Sequence[StandIns]
) -> None:
    """Add to the `scores` of each part's passages what their stand-ins are worth."""
    for word in words:
        own, idf = score_passages(parts, word.keys)
        best = [each.copy() for each in own]
        for keys, similarity in word.neighbors:
            theirs, other_idf = score_passages(parts, keys)
            weight = WEIGHT * similarity * min(1, idf.sum() / other_idf.sum())
            best = [
                np.maximum(one, weight * other) for one, other in zip(best, theirs, strict=True)
            ]
        for total, gained, had in zip(scores, best, own, strict=True):
            total += gained - had
