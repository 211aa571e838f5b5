"""PDF: from lines drawn on pages back to headings, paragraphs and tables.

Running headers, page numbers and the table of contents are left out. There is no OCR.
"""

import logging
import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import pairwise

import pypdfium2

from dokhae.documents.document import Document
from dokhae.documents.layout import PAGE_BREAK, Element, Paragraph, Table, lay_out, with_title
from dokhae.documents.limits import DAMAGED, ENCRYPTED, PAGES, Unreadable
from dokhae.documents.pdfpage import Box, Line, page_lines, page_rules
from dokhae.documents.pdftables import columns_of, with_tables
from dokhae.documents.plain import (
    GUESSED,
    LOWEST,
    classify,
    could_be_heading,
    emphasised,
    ends_sentence,
    is_contents_entry,
    starts_item,
)
from dokhae.terminal import progress

log = logging.getLogger(__name__)
_PDFIUM = threading.Lock()  # The library must never run in two threads at once.
_PAGES_WORTH_A_BAR = 50
_NUMBERS = re.compile(r"\d+|\b[ivx]{1,4}\b|\s")
_PAGE_NUMBER = re.compile(r"[-–—(\s]*(?:page|p\.)?\s*\d{1,4}(?:\s*(?:/|of)\s*\d+)?[-–—)\s]*", re.I)
# A bullet, or a number that tells the depth better than the size of the type does.
_RANKED = re.compile(r"[^\w\[<(“]|\d+\.\d")
_ENDING = re.compile(r"(?:[은는을를의에와과로며고]|에서|으로|[니습었였]?니?다)\W*$")


def read_pdf(data: bytes, name: str) -> Document:
    # PDFium mends some truncated files, and would pass off part of one as the whole.
    if (end := data.rfind(b"%%EOF")) < 0 or data.find(b"endobj", end) >= 0:
        raise Unreadable(DAMAGED)
    pages, rules = _load(data, name)
    pages = _without_running_lines(pages)
    style = _Style(pages)
    elements: list[Element] = []
    flow: list[Line | None] = []  # None turns the page.
    for number, lines in enumerate(pages):
        flow += [None] if number else []
        for part in with_tables(lines, rules[number], style.cell):
            if isinstance(part, Table):
                elements += *style.paragraphs(flow), part
                flow = []
            else:
                flow.append(part)
    return lay_out(with_title([*elements, *style.paragraphs(flow)]), paged=True)


def _load(data: bytes, name: str) -> tuple[list[list[Line]], list[list[Box]]]:
    pages, rules, scanned = [], [], 0
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf, ExitStack() as stack:
            if len(pdf) > PAGES:
                raise Unreadable(f"is over the limit of {PAGES:,} pages; split it")
            long = len(pdf) > _PAGES_WORTH_A_BAR
            advance = stack.enter_context(progress(name, len(pdf))) if long else None
            for page in pdf:
                pages.append(page_lines(page))
                rules.append(list(page_rules(page)) if pages[-1] else [])
                images = page.get_objects(filter=[pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
                scanned += not pages[-1] and next(images, None) is not None
                page.close()
                if advance:
                    advance(1)
    except pypdfium2.PdfiumError as error:
        locked = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        raise Unreadable(ENCRYPTED if error.err_code in locked else DAMAGED) from None
    if scanned and not any(pages):
        raise Unreadable("holds only images and no text; run it through OCR first")
    if scanned:
        log.warning("%s: %d of %d pages are only images; they need OCR", name, scanned, len(pages))
    return pages, rules


def _without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop what stands at the top or the bottom of page after page, and contents entries."""

    def margins(lines: list[Line]) -> Iterator[tuple[Line, str]]:
        ordered = sorted(lines, key=lambda line: line.box.top)
        for line in (*ordered[:4], *ordered[4:][-3:]):
            yield line, _NUMBERS.sub("", line.text)

    seen = Counter(key for lines in pages for key in {key for _, key in margins(lines)})
    often = max(3, len(pages) * 0.3)
    kept = []
    for lines in pages:
        # Going in from an edge, the first line of the body ends the margin.
        edge = list(margins(lines))
        running = set()
        for side in (edge, edge[::-1]):
            for line, key in side:
                is_number = (
                    len(pages) > 1 and line is side[0][0] and _PAGE_NUMBER.fullmatch(line.text)
                )
                repeats = (
                    seen[key] >= often
                    and not ends_sentence(line.text)
                    and len(columns_of(line)) < 3
                )
                if not is_number and (not repeats or classify(line.text)[0] != "paragraph"):
                    break
                running.add(id(line))
        body = [n for n in lines if id(n) not in running and not is_contents_entry(n.text)]
        kept.append(body if len(running) < len(lines) else lines)
    return kept


def _is_korean(characters: Iterable[str]) -> bool:
    return all("가" <= character <= "힣" for character in characters)


class _Style:
    """What is usual in one file: the size of its type, and which syllables stand in one word."""

    def __init__(self, pages: list[list[Line]]) -> None:
        lines = [line for page in pages for line in page]
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[line.size] += len(line.words)
        commonest = max(sizes.values(), default=0)
        body = max((size for size, count in sizes.items() if 3 * count > commonest), default=0)
        self._large = sorted((size for size in sizes if size > 1.12 * body), reverse=True)
        # On a cover, the largest type is the title; the rest heads nothing.
        cover = pages[0] if len(pages) > 2 and len(pages[0]) < 12 else []
        largest = max((line.size for line in cover), default=0)
        self._on_cover = {id(line) for line in cover if line.size < largest}
        words = [[word.text for word in line.words] for line in lines]
        self._joined = Counter(p for line in words for word in line for p in pairwise(word))
        self._apart = Counter((a[-1], b[0]) for line in words for a, b in pairwise(line))
        korean = [line.spaced for line in lines if _is_korean(line.words[-1].text[-1])]
        self._keeps_spaces = sum(korean) > max(len(korean) / 3, 2)
        wraps = [(a[-1][-1], b[0][0]) for a, b in pairwise(words) if len(a) > 3]
        votes = [self._joined[p] - self._apart[p] for p in wraps if _is_korean(p)]
        self._cuts_words = 2 * sum(v > 0 for v in votes) >= sum(v < 0 for v in votes)

    def cell(self, lines: list[Line]) -> list[Element]:
        text = lines[0].text
        for before, line in pairwise(lines):
            is_new = starts_item(line.text)
            text = text + "\n" + line.text if is_new else self._join(text, before, line, "")
        return [Paragraph(text.replace("\x02", "-"), "paragraph")]

    def paragraphs(self, flow: list[Line | None]) -> Iterator[Paragraph]:
        boxes = [line.box for line in flow if line]
        run: list[Line] = []
        text = turns = ""
        n = 0
        for line in flow:
            if line is None:
                turns += PAGE_BREAK
                continue
            if run and self._continues(run[-1], line, boxes[max(n - 6, 0) : n + 5], bool(turns)):
                text = self._join(text, run[-1], line, turns)
            else:
                yield from (self._paragraph(text, run), Paragraph(turns))
                text, run = line.text, []
            run.append(line)
            turns, n = "", n + 1
        yield from (self._paragraph(text, run), Paragraph(turns))

    def _continues(self, before: Line, line: Line, near: list[Box], turned: bool) -> bool:
        """Whether `line` goes on with a paragraph: its first word had no room on `before`."""
        if abs(line.size - before.size) > 0.1 * line.size or starts_item(line.text):
            return False
        last, box, word = before.box, line.box, line.words[0].box
        column = [b for b in near if b.left < last.right and b.right > last.left]
        room = max((b.right for b in column), default=last.right) - last.right
        if (
            room > word.right - word.left + 1.5 * line.size
            or last.right - last.left < 9 * line.size
        ):
            return False
        if classify(before.text)[0] == "heading" and before.bold != line.bold:
            return False
        step = box.bottom - last.bottom
        if turned or step < 0:
            return not ends_sentence(before.text)
        steps = (b.bottom - a.bottom for a, b in pairwise(near))
        usual = min((s for s in steps if s > 0.9 * line.size), default=step)
        return step < min(1.3 * usual, 2.6 * line.size)

    def _join(self, text: str, before: Line, line: Line, turns: str) -> str:
        """Undo a wrap. Korean is often wrapped inside a word, with no hyphen to show it."""
        if text.endswith("\x02"):
            return text[:-1] + ("" if line.text[0].islower() else "-") + turns + line.text
        pair = text[-1], line.text[0]
        inside = not before.spaced and _is_korean(pair)
        if inside and not _ENDING.match(line.words[0].text):
            usual = self._keeps_spaces or self._joined[pair] > self._apart[pair]
            inside = self._cuts_words and usual
        return text + ("" if inside else " ") + turns + line.text

    def _paragraph(self, text: str, run: list[Line]) -> Paragraph:
        text = text.replace("\x02", "-")
        if not run or id(run[0]) in self._on_cover:
            return Paragraph(text, "paragraph")
        if run[0].size in self._large and could_be_heading(text) and not _RANKED.match(text):
            # Larger type ranks higher; within one size, the numbering decides.
            rank = len(self._large) - self._large.index(run[0].size)
            return Paragraph(text, "heading", (classify(text)[1] or GUESSED) - rank * LOWEST)
        return Paragraph(text, *emphasised(text)) if run[0].bold else Paragraph(text)
