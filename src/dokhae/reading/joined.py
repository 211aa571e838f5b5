"""Passages of several documents read as one text, and the way back from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from dokhae.documents.passage import Passage
from dokhae.reading.answer import Answer, Support
from dokhae.reading.coreference import resolved
from dokhae.search.facts import Fact


@dataclass(frozen=True)
class Joined:
    passages: tuple[Passage, ...]

    @classmethod
    def of(cls, facts: Iterable[Fact]) -> Self:
        return cls(tuple(dict.fromkeys(fact.passage for fact in facts)))

    @property
    def text(self) -> str:
        return "".join(passage.text for passage in self.passages)

    def place(self, start: int, end: int) -> tuple[Answer, Passage, int] | None:
        """`text[start:end]` as an answer, its passage, and where it ends in that passage.

        A title is not part of a document's text, so the same words are sought in the bodies.
        """
        words, at = self.text[start:end], 0
        for passage in self.passages:
            if start < at + len(passage.text):
                break
            at += len(passage.text)
        places = [(passage, start - at, min(end - at, len(passage.text)))]
        for other in (passage, *self.passages):
            if (found := other.text.find(words, other.body_start)) >= 0:
                places.append((other, found, found + len(words)))
        for passage, first, last in places:
            if q := passage.quote(first, last):
                answer = Answer(q.text, 0, q.start, q.end, passage.source, q.page, q.evidence)
                return resolved(answer, passage), passage, last
        return None


def support(facts: Iterable[Fact]) -> tuple[Support, ...]:
    """The facts as their documents have them. A row comes with the names of its columns."""
    found = []
    for fact in facts:
        cells, at = [], fact.start
        for cell in fact.text.split(" | ") if fact.passage.rows else [fact.text]:
            if quote := fact.passage.quote(at, at + len(cell)):
                cells.append(quote)
            at += len(cell) + len(" | ")
        if cells:
            text = cells[0].evidence if fact.passage.rows else cells[0].text
            start, end = min(c.start for c in cells), max(c.end for c in cells)
            found.append(Support(text, fact.passage.source, start, end))
    return tuple(found)
