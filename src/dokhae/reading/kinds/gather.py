"""The text on which choices are weighed: a short text whole, or the best passages of long ones."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import add
from typing import TYPE_CHECKING

from dokhae.documents import Document
from dokhae.documents.passage import Passage
from dokhae.reading.answer import Answer
from dokhae.reading.contents import Readable, answer_at, answer_from
from dokhae.reading.kinds.words import content_words, words_of
from dokhae.text.normalize import normalize

if TYPE_CHECKING:
    from dokhae.search.collection import Results

_BUDGET = 4500  # bytes: three or four windows
_SEARCHED, _CLOSE = 24, 0.5
_GAP = "\n\n"


class Gathered:
    """Some passages as one normalised `text`, with the way back to their documents."""

    def __init__(self, parts: Sequence[Document | Passage]) -> None:
        self._parts = parts
        self._starts = [0, *accumulate(len(part.text) + len(_GAP) for part in parts)]
        self._normalized = normalize(_GAP.join(part.text for part in parts))
        self.text = self._normalized.text

    def answer(self, start: int, end: int, score: float) -> Answer | None:
        """`text[start:end]` in its document, or None if it is a separator of ours."""
        part, start, end = self._place(start, end)
        if isinstance(part, Document):
            return answer_at(part, start, end, score)
        quote = part.quote(start, end)
        return answer_from(part, quote, score) if quote else None

    def is_heading(self, start: int, end: int) -> bool:
        part, start, _ = self._place(start, end)
        return isinstance(part, Passage) and start < part.body_start

    def _place(self, start: int, end: int) -> tuple[Document | Passage, int, int]:
        start, end = self._normalized.to_original(start, end)
        number = bisect_right(self._starts, start) - 1
        return self._parts[number], start - self._starts[number], end - self._starts[number]


def gather(readable: Readable, question: str, choices: Sequence[str] = ()) -> Gathered:
    """Search for the question, and for it with each choice; keep the passages near the best.

    Each passage more is a chance for a wrong choice to stand beside the question's words.
    """
    if isinstance(readable, Document):
        return Gathered([readable])
    results = readable.search(question, _SEARCHED)
    if results.short or not results.hits:
        return Gathered([hit.passage for hit in sorted(results.hits, key=lambda hit: hit.number)])
    found = {hit.passage: hit.score / (results.hits[0].score or 1) for hit in results.hits}
    for choice in choices:
        for hit in readable.search(f"{question} {choice}", 2).hits:
            found.setdefault(hit.passage, 0.0)
    promise = {p: bm25 / 2 + _promise(p, question, choices, results) for p, bm25 in found.items()}
    least = max(promise.values()) - _CLOSE
    passages = sorted((p for p in promise if promise[p] >= least), key=lambda p: -promise[p])
    spent = accumulate((len(each.text.encode(errors="replace")) for each in passages), initial=0)
    return Gathered([p for p, before in zip(passages, spent, strict=False) if before < _BUDGET])


def _promise(passage: Passage, question: str, choices: Sequence[str], results: "Results") -> float:
    """Shares from 0 to 1, summed: of the question in the passage, of its words and its phrases in
    the best sentence, and of the best choice."""
    from dokhae.search.collection import searched_text
    from dokhae.search.terms import phrase_share

    words = words_of(normalize(passage.text).text)
    sentences = [searched_text(passage, words.text[start:end]) for start, end in words.sentences]
    whole, *each = results.coverage([searched_text(passage), *sentences])
    phrases = [phrase_share(question, sentence) for sentence in sentences]
    offered = [words.matches(content_words(choice)).max(1, initial=0) for choice in choices]
    choice = max((held.mean() for held in offered if len(held)), default=0)
    return float(whole + max(map(add, each, phrases), default=0) + choice / 2)
