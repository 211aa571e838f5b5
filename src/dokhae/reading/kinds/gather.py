"""The text on which choices are weighed: a short text whole, or the best passages of long ones."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, chain

from dokhae.documents import Document
from dokhae.documents.passage import Passage
from dokhae.reading.answer import Answer
from dokhae.reading.contents import Readable, answer_at
from dokhae.text.normalize import normalize

_BUDGET = 4500  # bytes: three or four windows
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
        q = part.quote(start, end)
        return q and Answer(q.text, score, q.start, q.end, part.source, q.page, q.evidence)

    def is_heading(self, start: int, end: int) -> bool:
        part, start, _ = self._place(start, end)
        return isinstance(part, Passage) and start < part.body_start

    def _place(self, start: int, end: int) -> tuple[Document | Passage, int, int]:
        start, end = self._normalized.to_original(start, end)
        number = bisect_right(self._starts, start) - 1
        return self._parts[number], start - self._starts[number], end - self._starts[number]


def gather(readable: Readable, question: str, choices: Sequence[str] = ()) -> Gathered:
    """Search for the question, and for it with each choice: the right one may be the only word
    that the passage shares."""
    if isinstance(readable, Document):
        return Gathered([readable])
    results = readable.search(question, 4)
    if results.short:
        return Gathered([hit.passage for hit in sorted(results.hits, key=lambda hit: hit.number)])
    own = chain.from_iterable(readable.search(f"{question} {c}", 1).hits for c in choices)
    hits = [*results.hits[:1], *sorted(own, key=lambda hit: -hit.score), *results.hits[1:]]
    passages = list(dict.fromkeys(hit.passage for hit in hits))
    spent = accumulate((len(each.text.encode(errors="replace")) for each in passages), initial=0)
    return Gathered([p for p, before in zip(passages, spent, strict=False) if before < _BUDGET])
