"""Cutting a document into passages that can each be understood alone.

Every passage opens with the title and headings above it. Rows are laid out as the built-in
reader learned them: `key: value;` in a box and `column: value | column: value;` in a grid.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePath

from dokhae.documents.document import Block, Document, Span
from dokhae.documents.passage import Passage, Piece
from dokhae.documents.plain import could_be_heading, ends_sentence, is_contents_title, plain_blocks
from dokhae.text.normalize import nfc
from dokhae.text.sentences import sentence_spans

# Sizes are in UTF-8 bytes, which follow the number of tokens in Korean and English alike.
PASSAGE_SIZE = 800
_BOX_SIZE = 500
_LONGEST_HEADING = 100
_END, _STOP, _KEY, _NEXT, _SPACE = map(Piece, (";\n", "\n", ": ", " | ", " "))
_ANNOUNCES = re.compile(r":$|다음|아래|following|follows")
_WORD = re.compile(r"\S{1,100}")
_CELL_BREAK = re.compile(r"\n|<br\s*/?>")


def split_passages(document: Document) -> Iterator[Passage]:
    """Yield the passages of `document`, in order. Together they hold all of its blocks."""
    return _Splitter(document).passages()


def size(text: str) -> int:
    return len(nfc(text).encode("utf-8", "replace"))


@lru_cache(maxsize=64)
def name_of(source: str | None) -> str:
    """The words in a file's name, less any bytes that the system could not decode."""
    return PurePath(source or "").stem.replace("_", " ").encode(errors="ignore").decode()


class _Splitter:
    def __init__(self, document: Document) -> None:
        self._document, self._text = document, document.text
        self._blocks = document.blocks or list(plain_blocks(document.text))
        self._headings: list[Block] = []
        self._keys: dict[tuple[Span, ...], tuple[list[Piece], int]] = {}
        # A first heading that outranks all others is the title; else the file's name stands in.
        levels = [block.level for block in self._blocks if block.kind == "heading"]
        titled = levels and levels[0] <= 1 and all(level > levels[0] for level in levels[1:])
        self._title = document.title or ("" if titled else name_of(document.source))

    def passages(self) -> Iterator[Passage]:
        head: list[Piece] = []
        body: list[Piece] = []
        used, place, was_rows = 0, None, False
        before: tuple[Block, list[Block]] | None = None
        for block in self._body_blocks():
            rows = block.kind == "row"
            # Rows of a grid look too much alike to be told apart by anything but search.
            limit = PASSAGE_SIZE if not rows else _BOX_SIZE if len(block.fields) < 3 else 0
            here = (tuple(self._headings), block.captions, rows and block.table)
            for line, length in self._row(block) if rows else self._prose(block):
                if here != place or used + length > limit:
                    near = before[0] if before and before[1] == self._headings else None
                    above = self._head(block.captions or self._lead_in(near, block))
                    # A caption needs no passage of its own: it opens those of its table.
                    if any(piece.start is not None and piece not in above for piece in body):
                        yield Passage((*head, *body), self._document.source, len(head), was_rows)
                    head, body, used, place, was_rows = above, [], 0, here, rows
                body += line
                used += length if limit else PASSAGE_SIZE
            if block.kind != "item" and not block.table:
                before = block, list(self._headings)
        if body:
            yield Passage((*head, *body), self._document.source, len(head), was_rows)

    def _lead_in(self, before: Block | None, block: Block) -> tuple[Span, ...]:
        """The line that announces the list or table of `block`, if `before` is one."""
        if (
            before
            and block.kind in ("item", "row")
            and before.end - before.start <= _LONGEST_HEADING
        ):
            line = nfc(self._text[before.start : before.end])
            if _ANNOUNCES.search(line) or (block.kind == "row" and could_be_heading(line)):
                return ((before.start, before.end),)
        return ()

    def _body_blocks(self) -> Iterator[Block]:
        """Yield what is not a heading, with `_headings` set to those above it."""
        last = None
        for block in self._blocks:
            line = self._text[block.start : block.end] if block.kind == "heading" else ""
            heading = 0 < len(line) <= 3 * _LONGEST_HEADING and not is_contents_title(line)
            if heading and last and block.level <= last.level:
                # Nothing stands under the one before: it may be an entry in a list.
                yield self._headings.pop()
            if heading:
                self._headings = [h for h in self._headings if h.level < block.level] + [block]
            else:
                yield block
            last = block if heading else None
        if last:
            yield self._headings.pop()

    def _head(self, captions: tuple[Span, ...]) -> list[Piece]:
        headings = self._headings[:1] + self._headings[1:][-3:]
        spans = [*((h.start, h.end) for h in headings), *captions]
        lines = {self._text[start:end]: (start, end) for start, end in spans}
        title = self._title[:_LONGEST_HEADING]
        head = [Piece(title), _END] if title and title not in lines else []
        for start, end in lines.values():
            head += *self._copy(start, min(end, start + 3 * _LONGEST_HEADING)), _END
        return head

    def _prose(self, block: Block) -> Iterator[tuple[list[Piece], int]]:
        for start, end, length in self._parts(block.start, block.end):
            pieces = self._copy(start, end)
            ending = "".join([piece.shown[-8:] for piece in pieces[-6:]]).rstrip()
            yield [*pieces, _STOP if ends_sentence(ending) or end < block.end else _END], length

    def _row(self, block: Block) -> Iterator[tuple[list[Piece], int]]:
        """Yield a row as one line, or as several that each begin with its first cell."""
        line: list[Piece] = []
        opening: list[Piece] = []
        used = 0
        for n, (labels, value) in enumerate(block.fields):
            if labels not in self._keys:
                key = [piece for label in labels for piece in (*self._copy(*label), _SPACE)]
                key[-1:] = [_KEY] if key else []
                self._keys[labels] = key, size("".join(piece.shown for piece in key))
            key, key_size = self._keys[labels]
            for start, end, length in self._parts(*value):
                cell = [*key, *self._copy(start, end, cell=True)]
                length += key_size
                if line and line != opening and used + length > PASSAGE_SIZE:
                    yield [*line, _END], used
                    line, used = list(opening), 0
                line += [_NEXT, *cell] if line else cell
                used += length
                if n == 0 and length < _BOX_SIZE // 2 and end == value[1]:
                    opening = cell
        yield [*line, _END], used

    def _parts(self, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """Cut a long text into even runs of sentences that overlap; yield each with its size."""
        text = self._text[start:end]
        if (total := size(text)) <= PASSAGE_SIZE:
            yield start, end, total
            return
        units = []
        for first, last in sentence_spans(text):
            if (length := size(text[first:last])) <= PASSAGE_SIZE:
                units.append((first, last, length + 1))
            else:
                units += [(*m.span(), size(m[0]) + 1) for m in _WORD.finditer(text, first, last)]
        overlap = PASSAGE_SIZE // 4
        even = (total - overlap) / -((overlap - total) // (PASSAGE_SIZE - overlap)) + overlap
        run: list[tuple[int, int, int]] = []
        used = 0
        for unit in units:
            if run and (used >= even or used + unit[2] > 1.15 * PASSAGE_SIZE):
                yield start + run[0][0], start + run[-1][1], max(used, PASSAGE_SIZE)
                while run and (used > overlap or used + unit[2] > 1.15 * PASSAGE_SIZE):
                    used -= run.pop(0)[2]
            run.append(unit)
            used += unit[2]
        yield start + run[0][0], start + run[-1][1], used

    def _copy(self, start: int, end: int, *, cell: bool = False) -> list[Piece]:
        """The pieces of a span: cut where a page turns, less markup, with a cell's lines listed."""
        text, pages, markup = self._text, self._document.pages, self._document.markup
        if not (pages or markup or (cell and "\n" in text[start:end])):
            return [Piece(text[start:end], start)]
        swaps = []
        for n in range(bisect_right(markup, start, key=lambda span: span[1]), len(markup)):
            if markup[n][0] >= end:
                break
            first, last = max(markup[n][0], start), min(markup[n][1], end)
            swaps.append((first, last, ", " if _CELL_BREAK.fullmatch(text, first, last) else ""))
        if cell and not markup:
            for match in _CELL_BREAK.finditer(text, start, end):
                # The tokenizer would run the lines together, and one value into the next.
                runs_on = text[match.start() - 1] in ",.:;" or text.startswith("(", match.end())
                swaps.append((*match.span(), " " if runs_on else ", "))
        if pages:
            swaps += [
                (n, n, "") for n in pages[bisect_right(pages, start) : bisect_right(pages, end)]
            ]
        pieces = []
        for (_, at, _), (first, last, shown) in pairwise(
            [(start, start, ""), *sorted(swaps), (end, end, "")]
        ):
            if at < first:
                pieces.append(Piece(text[at:first], at, bisect_right(pages, at) or None))
            if first < last:
                pieces.append(Piece(shown, first, None, text[first:last]))
        return pieces
