"""An extractive model's best spans as answers, from short text, by search, or over several hops."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from dokhae.documents import Document
from dokhae.reading.answer import Answer
from dokhae.reading.contents import Asked, Contents, Readable, answer_at, answer_from, is_short_text
from dokhae.reading.coreference import resolved
from dokhae.reading.extractor import Extractor


class Ranked(NamedTuple):
    """One question's best spans, without scores, and the margins of all its spans."""

    answers: list[Answer]
    margins: list[float]


def rank(
    extractor: Extractor,
    readable_of: Callable[[Contents], Readable],
    chunk: Sequence[Asked],
    top_k: int,
    max_length: int,
) -> Iterator[Ranked]:
    """Spans below "no answer" are included."""
    plain = ((q, each[0].text) for q, each, _ in chunk if is_short_text(each))
    read = extractor.read(plain, max_length)
    for question, contents, _ in chunk:
        readable = readable_of(contents)
        if isinstance(readable, Document):
            spans = next(read)
            best = (resolved(answer_at(readable, s.start, s.end), readable) for s in spans)
            gain = extractor.allowance(readable.text)
            yield _different(best, [span.margin + gain for span in spans], top_k)
            continue
        from dokhae.reading.collection import read_collection

        found = read_collection(extractor, question, readable, max_length)
        best = (resolved(answer_from(c.passage, c.quote), c.passage) for c in found if c.quote)
        yield _different(best, [candidate.margin for candidate in found], top_k)


def _different(answers: Iterator[Answer], margins: list[float], top_k: int) -> Ranked:
    """A pronoun's antecedent may repeat a runner-up."""
    kept: dict[str, Answer] = {}
    for answer in answers:
        if answer.text in kept:
            margins.append(margins.pop(len(kept)))  # still a rival, but no longer an answer
        kept.setdefault(answer.text, answer)
        if len(kept) == top_k:
            break
    return Ranked(list(kept.values()), margins)
