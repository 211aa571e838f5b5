"""Reading many passages: search picks a few, and the words they share temper the reader's margins.

A reader matches a sentence's frame more than its subject, so each span's margin gets

    support = 10 * (BM25 / best BM25 - 1) + 10 * (passage's coverage + evidence's coverage)
              + 8 * phrase share - 10 * (1 - subject share) - 8

Coverage is the idf-weighted share of the question's terms that a text has, with its title and
headings; search/terms.py has the two shares. The weights were chosen on K-QuAD and
benchmarks/documents_tuning.jsonl.
"""

import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from dokhae.documents.passage import Passage, Quote
from dokhae.documents.passages import size
from dokhae.reading.extractor import Extractor
from dokhae.reading.spans import Span
from dokhae.search import Index
from dokhae.search.collection import Collection, Results, searched_text
from dokhae.search.terms import phrase_share, subject_share
from dokhae.text.normalize import nfc

_RANK, _COVERAGE, _PHRASE, _SUBJECT, _NEUTRAL = 10.0, 10.0, 8.0, 10.0, 8.0
_MOST_SUPPORT = 4.0  # that may count against "no answer", or towards confidence
_SEARCHED = 24
# Passages whose support is this close to the best are read first; the rest, unless one is sure.
_CLOSE, _FAR, _SURE = 3.0, 10.0, 5.0
_FIRST_BUDGET, _BUDGET, _OVERHEAD = 2000, 3500, 100  # bytes; a full window is about 1,400
_SPANS = 5  # from each passage
_LINE_END = re.compile(r"[.;:?!]\n|다\. ")
_OFFERS_CHOICE = re.compile(r"중|가운데|아니면|또는|\bor\b")
_CLAUSE = re.compile(r"제\s?\d+\s?조|[①-⑳]$")
_ASKS_CLAUSE = re.compile(r"몇 ?[조항]|조항|조문|어디|(?:어느|무슨|어떤) ?조")


@dataclass(frozen=True)
class Candidate:
    """A span of a passage, with a margin that compares across passages and documents.

    `quote` is None where the reader chose the marker that was put before the passage.
    """

    passage: Passage
    quote: Quote | None
    margin: float
    support: float


def read_collection(
    extractor: Extractor,
    question: str,
    collection: Collection | Index,
    max_length: int,
    marker: str = "",
) -> list[Candidate]:
    """Return different spans, best first, those below "no answer" included."""
    # Skimming would leave out the title and headings; search has already done its job.
    # Documents are asked for whole cells and phrases, which the length prior would cut short.
    extractor = replace(extractor, skim=False, brief=False)
    results = collection.search(question, _SEARCHED)
    if not results.hits:
        return []
    passages = [hit.passage for hit in results.hits]
    rank = np.array([hit.score for hit in results.hits]) / (results.hits[0].score or 1.0)
    texts = [searched_text(passage) for passage in passages]
    coverage = results.coverage(texts)
    base = _RANK * (rank - 1) + _COVERAGE * coverage - _NEUTRAL
    phrases = np.array([phrase_share(question, passage.text) for passage in passages])
    base -= _SUBJECT * np.array([1 - subject_share(question, text) for text in texts])
    hope = base + _COVERAGE * coverage + _PHRASE * phrases

    found: list[Candidate] = []
    for numbers in _rounds(passages, hope, results.short):
        read = _read(extractor, question, [passages[n] for n in numbers], max_length, marker)
        for n, spans in zip(numbers, read, strict=True):
            quotes = [
                (passages[n].quote(span.start - len(marker), span.end - len(marker)), span)
                for span in spans[:_SPANS]
            ]
            found += [
                Candidate(passages[n], quote, span.margin, float(base[n]))
                for quote, span in quotes
                if (quote and not _is_decoy(quote, question)) or span.start < len(marker)
            ]
        ranked = _rank(found, question, results)
        if ranked and ranked[0].margin >= _SURE:
            break
    return ranked


def _read(
    extractor: Extractor, question: str, passages: list[Passage], max_length: int, marker: str
) -> list[list[Span]]:
    """Each passage's spans. One that runs from an answer to its rival in the next sentence or row
    hides both, so then the two sides are read apart, each after the title and headings.
    """
    texts = [marker + passage.text for passage in passages]
    found = list(extractor.read([(question, text) for text in texts], max_length))
    for n, (text, spans) in enumerate(zip(texts, found, strict=True)):
        head = len(marker) + passages[n].body_start
        end = spans and _LINE_END.search(text, max(spans[0].start, head), spans[0].end)
        if end and spans[0].margin > 0:
            sides = text[: end.end()], text[:head] + text[end.end() :]
            before, after = extractor.read([(question, side) for side in sides], max_length)
            shift = end.end() - head
            moved = [
                Span(s.start + shift, s.end + shift, s.margin) for s in after if s.start >= head
            ]
            found[n] = sorted(before + moved, key=lambda span: -span.margin)
    return found


def _rounds(passages: list[Passage], hope: NDArray[np.float64], short: bool) -> list[list[int]]:
    """The passages to read first, and those to read unless the first give a sure answer."""
    order = np.argsort(-hope, kind="stable")
    behind = hope.max() - hope[order]
    spent = np.cumsum([0, *(size(passages[n].text) + _OVERHEAD for n in order[:-1])])
    # Windows are read side by side, so a round of one would leave a core idle.
    first = max(((behind <= _CLOSE) & (spent < _FIRST_BUDGET)).sum(), 2)
    last = len(order) if short else ((behind <= _FAR) & (spent < _BUDGET)).sum()
    rounds = [order[:first], order[first:last]] if last > first + 1 else [order[: max(first, last)]]
    return [numbers.tolist() for numbers in rounds]


def _is_decoy(quote: Quote, question: str) -> bool:
    """Whether a span echoes the question, or is only a bullet or a clause's own number."""
    text, question = nfc(quote.text), nfc(question)
    if quote.evidence_start == 0 and not any(map(str.isalnum, text)):
        return True
    if quote.evidence_start == 0 and _CLAUSE.match(text):
        return not _ASKS_CLAUSE.search(question)
    return text in question and not text.isdigit() and not _OFFERS_CHOICE.search(question)


def _rank(found: list[Candidate], question: str, results: Results) -> list[Candidate]:
    texts = [
        searched_text(c.passage, c.quote.evidence) if c.quote else searched_text(c.passage)
        for c in found
    ]
    supported = [
        replace(c, support=c.support + _COVERAGE * share + _PHRASE * phrase_share(question, text))
        for c, text, share in zip(found, texts, results.coverage(texts).tolist(), strict=True)
    ]
    supported.sort(key=lambda c: -c.margin - c.support)
    kept: list[Candidate] = []
    for candidate in supported:
        if not any(_same(candidate, other) for other in kept):
            kept.append(candidate)
    if not kept:
        return []
    # Shared words can rank spans, but cannot make an answer. A short text may well lack them.
    allowed = float(np.clip(kept[0].support, 0 if results.short else -np.inf, _MOST_SUPPORT))
    return [replace(c, margin=c.margin + c.support - kept[0].support + allowed) for c in kept]


def _same(one: Candidate, other: Candidate) -> bool:
    a, b = one.quote, other.quote
    if a is None or b is None:
        return a is b
    # Texts with no source are told apart only by what they say.
    together = one.passage.source == other.passage.source and (
        one.passage.source is not None or a.evidence in b.evidence or b.evidence in a.evidence
    )
    return (together and a.start < b.end and b.start < a.end) or a.text == b.text
