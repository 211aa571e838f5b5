"""Questions on a web page, with answers in its HTML: how KorQuAD 2 is read and learnt.

A short answer is a span. A long one is a whole table, list or paragraph, often longer than a
window, so the reader points at it instead: it picks the marker that opens each passage.
"""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace

from dokhae.datasets.example import Example, Page
from dokhae.documents.document import Span
from dokhae.documents.html import WebPage
from dokhae.documents.limits import Unreadable
from dokhae.documents.passage import Passage
from dokhae.reading.answer import MAX_ANSWER_LENGTH, Answer
from dokhae.reading.collection import read_collection
from dokhae.reading.reader import Reader
from dokhae.search.collection import Collection

log = logging.getLogger(__name__)

MARKER = "¶ "
_ASKS_SHORT = re.compile("누구|누가|언제|어디|몇|얼마|며칠")


def answer_page(reader: Reader, page: Page, hops: int, max_length: int) -> Iterator[Answer | None]:
    """Yield each question's answer. An extractive one is a stretch of the page's HTML."""
    web = _parse(page)
    if reader._generator or hops > 1:  # neither can point at a marker
        pairs = [(example.question, web.document) for example in page.examples]
        for best in reader.ask_many(
            pairs, hops=hops, always_answer=True, max_answer_length=max_length
        ):
            yield best[0] if best else None
        return
    collection = Collection([web.document])
    for example in page.examples:
        found = read_collection(reader._extractor, example.question, collection, max_length, MARKER)
        if not found:
            yield None
            continue
        first = found[0]
        # A reader that never learnt the marker shows a long answer by finding no short one.
        if first.quote and (first.margin > 0 or _ASKS_SHORT.search(example.question)):
            start, end = web.to_html(first.quote.start, first.quote.end)
        else:
            passage = max(found, key=lambda c: c.support).passage if first.quote else first.passage
            start, end = web.to_html(*_whole_blocks(web, passage), tags=True)
        score = float(reader._curve([candidate.margin for candidate in found])[0])
        evidence = first.quote.evidence if first.quote else ""
        yield Answer(page.html[start:end], score, start, end, evidence=evidence)


def page_examples(page: Page) -> Iterator[Example]:
    """Yield each question with the passage that answers it, then the likeliest that does not."""
    web = _parse(page)
    collection = Collection([web.document])
    for example in page.examples:
        span = example.span and web.to_document(*example.span)
        labelled = span and _label(web, collection, span)
        if not span or not labelled:
            yield replace(example, context="", span=None, placement="missing")
            continue
        text, (start, end) = labelled
        yield replace(example, context=text, answers=(text[start:end],), span=(start, end))
        answer = web.document.text[span[0] : span[1]]
        for hit in collection.search(example.question, 8).hits:
            if not _shared(hit.passage, span) and answer not in hit.passage.text:
                yield Example(
                    f"{example.id}-unanswerable", example.question, MARKER + hit.passage.text
                )
                break


def _parse(page: Page) -> WebPage:
    try:
        return WebPage(page.html)
    except Unreadable as cause:
        log.warning("%s %s", page.name, cause)
        return WebPage("")


def _label(web: WebPage, collection: Collection, span: Span) -> tuple[str, Span] | None:
    """The text of the passage to learn an answer from, and the span to pick in it."""
    passages = sorted(collection.passages(), key=lambda passage: -_shared(passage, span))
    answer = web.document.text[span[0] : span[1]]
    blocks = sum(b.start < span[1] and span[0] < b.end for b in web.document.blocks)
    if len(answer) <= MAX_ANSWER_LENGTH and blocks <= 1 and "\t" not in answer:  # one cell
        for passage in passages:
            if found := passage.locate(*span):
                return MARKER + passage.text, (len(MARKER) + found[0], len(MARKER) + found[1])
    if passages and _shared(passages[0], span):
        return MARKER + passages[0].text, (0, len(MARKER.rstrip()))
    return None


def _body(passage: Passage) -> list[Span]:
    pieces = passage.pieces[passage.head :]
    return [(p.start, p.start + len(p.own)) for p in pieces if p.start is not None]


def _shared(passage: Passage, span: Span) -> int:
    return sum(max(min(end, span[1]) - max(start, span[0]), 0) for start, end in _body(passage))


def _whole_blocks(web: WebPage, passage: Passage) -> Span:
    """The table, the list or the paragraphs that most of `passage` is from."""
    blocks = web.document.blocks
    touched = [n for n, b in enumerate(blocks) if _shared(passage, (b.start, b.end))]
    if table := blocks[touched[-1]].table:
        return table
    items = [n for n in touched if blocks[n].kind == "item"]
    prose = [n for n in touched if blocks[n].kind != "item"]
    chosen = max(items, prose, key=lambda ns: sum(blocks[n].end - blocks[n].start for n in ns))
    first, last = chosen[0], chosen[-1]
    while chosen is items and first > 0 and blocks[first - 1].kind == "item":
        first -= 1
    while chosen is items and last + 1 < len(blocks) and blocks[last + 1].kind == "item":
        last += 1
    return blocks[first].start, blocks[last].end
