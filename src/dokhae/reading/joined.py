"""Topics of several documents read as one text, and the way back from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from dokhae.documents.passage import Passage
from dokhae.reading.answer import Answer, Support
from dokhae.reading.contents import answer_from
from dokhae.reading.coreference import resolved
from dokhae.search.facts import Fact


class Placed(NamedTuple):
    """An answer, its passage, and where it ends in that."""

    answer: Answer
    passage: Passage
    end: int

    def is_in(self, fact: Fact) -> bool:
        return fact.start < self.end <= fact.end and fact.passage == self.passage


@dataclass(frozen=True)
class Joined:
    """Stretches of passages: each topic, after the title and headings above it."""

    parts: tuple[tuple[Passage, int, int], ...]

    @classmethod
    def of(cls, facts: Iterable[Fact]) -> Self:
        parts = (
            part
            for topic in (fact.topic for fact in facts)
            for part in (
                (topic.passage, 0, topic.passage.body_start),
                (topic.passage, topic.start, topic.end),
            )
        )
        return cls(tuple(dict.fromkeys(parts)))

    @cached_property
    def text(self) -> str:
        return "".join(passage.text[start:end] for passage, start, end in self.parts)

    def place(self, start: int, end: int) -> Placed | None:
        """Trace `text[start:end]` back. Of a span that runs over several parts, most is kept.

        A title is not in its document's text, so then the same words are sought in the topics.
        """
        words, at = self.text[start:end], 0
        pieces, copies = [], []
        for passage, first, last in self.parts:
            low, high = max(first + start - at, first), min(first + end - at, last)
            at += last - first
            if low < high:
                pieces.append((passage, low, high))
            if (
                first >= passage.body_start
                and (found := passage.text.find(words, first, last)) >= 0
            ):
                copies.append((passage, found, found + len(words)))
        pieces.sort(key=lambda piece: piece[1] - piece[2])
        for passage, low, high in pieces + copies:
            if quote := passage.quote(low, high):
                return Placed(resolved(answer_from(passage, quote), passage), passage, high)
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
