"""The paragraphs and tables that a format's parser finds, written out as one `Document`.

Only white space is added and the order is kept: a line end after each paragraph and row, and a
tab between cells. That is what lets an offset be traced back into an HTML source.
"""

import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from dokhae.documents.document import Block, Document, Kind, Span
from dokhae.documents.plain import BRACKETED, classify
from dokhae.documents.tables import Placed, table_blocks
from dokhae.text.normalize import nfc

PAGE_BREAK = "\f"
_SPACES = re.compile(r"[^\S\n\f]{2,}|[^\S \n\f]")
_BREAKS = re.compile(r" ?\n[\n ]*")
_LONGEST_VALUE = 400
_BANNER = classify("1. title")[1]
_TITLE = -sys.maxsize


@dataclass(slots=True)
class Paragraph:
    text: str
    kind: Kind | None = None
    """None where the format does not say, and the looks of the text decide."""
    level: int = 0


@dataclass(slots=True)
class Cell:
    content: "list[Element]"
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    header: bool = False


@dataclass(slots=True)
class Table:
    cells: list[Cell]
    caption: "list[Element]" = field(default_factory=list)


Element = Paragraph | Table


def lay_out(elements: Iterable[Element], title: str | None = None, paged: bool = False) -> Document:
    """Write `elements` out. With `paged`, each PAGE_BREAK in their text turns the page."""
    writer = _Writer(paged)
    blocks = writer.elements(elements)
    text = "".join(writer.parts)
    return Document(text, None, title, tuple(blocks), tuple(writer.pages) if paged else ())


def with_title(elements: list[Element]) -> list[Element]:
    """Let an unnumbered heading at the very top stand over everything, whatever its size."""
    for element in islice(filter(_has_text, elements), 3):
        if isinstance(element, Paragraph) and element.kind == "heading":
            if classify(element.text.strip())[0] != "heading":
                element.level = _TITLE
            break
    return elements


class _Writer:
    def __init__(self, paged: bool) -> None:
        self.parts: list[str] = []
        self.pages = [0]
        self._paged = paged
        self._length = 0
        self._gap = ""

    def elements(self, elements: Iterable[Element]) -> list[Block]:
        blocks: list[Block] = []
        for element in elements:
            if isinstance(element, Table):
                blocks += self._table(element)
            elif span := self._write(element.text):
                kind, level = (
                    (element.kind, element.level) if element.kind else classify(self.parts[-1])
                )
                blocks.append(Block(kind, *span, level))
        return blocks

    def _write(self, text: str) -> Span | None:
        if not text.isprintable() or "  " in text or text != text.strip():
            text = text if self._paged else text.replace(PAGE_BREAK, "\n")
            text = _BREAKS.sub("\n", _SPACES.sub(" ", text)).strip(" \n")
        start = self._length + len(self._gap)
        if PAGE_BREAK in text:
            *before, last = text.split(PAGE_BREAK)
            for n in range(len(before)):
                self.pages.append(start + sum(map(len, before[: n + 1])))
            text = "".join([*before, last])
        if not text:
            return None
        self.parts += self._gap, text
        self._length, self._gap = start + len(text), "\n"
        return start, self._length

    def _table(self, table: Table) -> list[Block]:
        caption = self.elements(table.caption)
        filled = [cell for cell in table.cells if any(map(_has_text, cell.content))]
        if _is_frame(filled):
            blocks = self.elements(e for cell in filled for e in cell.content)
            if len(blocks) > 1 and blocks[0].level == BRACKETED:
                # The title of a box is no heading for what follows the box.
                title = ((blocks[0].start, blocks[0].end),)
                blocks = [replace(b, captions=title + b.captions) for b in blocks[1:]]
            return caption + blocks
        if _is_banner(filled):
            words = (e.text for cell in filled for e in cell.content if isinstance(e, Paragraph))
            line = " ".join(word.strip() for word in words)
            level = classify(line)[1] or _BANNER
            return caption + self.elements([Paragraph(line, "heading", level)])
        placed: list[Placed] = []
        for cell in filled:
            if placed and placed[-1].row == cell.row:
                self._gap = "\t"
            first = len(self.parts) + 1
            start = self._length + len(self._gap)
            inner = self.elements(cell.content)
            text = nfc("".join(self.parts[first:]))
            nested = any(b.kind == "row" for b in inner) or (
                len(text) > _LONGEST_VALUE and len(inner) > 1
            )
            placed.append(
                Placed(
                    *(cell.row, cell.column, (start, self._length), text),
                    *(cell.rows, cell.columns, cell.header, tuple(inner) if nested else ()),
                )
            )
        return caption + list(table_blocks(placed, tuple((b.start, b.end) for b in caption[:1])))


def _has_text(element: Element) -> bool:
    if isinstance(element, Paragraph):
        return bool(element.text.strip())
    inner = (*element.caption, *(e for cell in element.cells for e in cell.content))
    return any(map(_has_text, inner))


def _is_frame(cells: Sequence[Cell]) -> bool:
    """Whether a table only draws a border round text, or arranges a page."""
    return len({cell.column for cell in cells}) <= 1 or any(
        isinstance(e, Paragraph) and e.kind == "heading" and e.level <= 2 and len(cell.content) > 2
        for cell in cells
        for e in cell.content
    )


def _is_banner(cells: Sequence[Cell]) -> bool:
    """Whether a table is a number and a title side by side, as Korean reports draw a heading."""
    content = [e for cell in cells for e in cell.content if _has_text(e)]
    texts = [e.text.strip() for e in content if isinstance(e, Paragraph)]
    return (
        len(cells) == len(content) == len(texts) == 2
        and cells[0].row == cells[1].row
        and len(texts[1]) <= 60
        and re.fullmatch(r"(?:붙임|참고|별첨)\s*\d*|\d{1,2}|[Ⅰ-Ⅻ]", texts[0]) is not None
    )
