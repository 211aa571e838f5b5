"""From a grid of cells to rows in which every value stands beside the labels that explain it.

A grid has its labels in header rows; a box has them to the left of each value. Where the
format does not mark header cells, the text of the cells decides.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from dokhae.documents.document import Block, Field, Span
from dokhae.documents.limits import TABLE_CELLS, TOO_MANY_CELLS, Unreadable

_VALUE_HEADERS = re.compile(r"(?:주요|세부|상세)?내용|내역|값|설명|value|description|details?")
_COLUMN_HEADERS = re.compile(r"구분|항목|번호|순번|연번|비고|no\.?|item|key|field")
_FORM_LABELS = re.compile(
    r"성명|이름|생년월일|주소|연락처|전화(?:번호)?|이메일|소속|직[위급책]|담당자?|부서|대표자?|상호"
    r"|장소|일시|기간|\w{2,4}[명일자]|name|address|phone|e-?mail|date"
)
_DIGIT = re.compile(r"\d")
_LONGEST_LABEL = 60


class Placed(NamedTuple):
    """A cell whose text is already in the document, at `span`."""

    row: int
    column: int
    span: Span
    text: str
    rows: int = 1
    columns: int = 1
    header: bool = False
    nested: Sequence[Block] = ()
    """The blocks of a cell that holds more than a value, such as another table."""


def table_blocks(cells: Sequence[Placed], captions: tuple[Span, ...] = ()) -> Iterator[Block]:
    """Yield a row block for each row of values, and a paragraph for each band across the table."""
    rows = _rows(cells)
    if not rows:
        return
    extent = min(cell.span[0] for cell in cells), max(cell.span[1] for cell in cells)
    # Title rows come before the header.
    first = next((n for n, row in enumerate(rows) if len(row) > 1), len(rows))
    depth = _header_depth(rows[first:])
    headers = rows[first : first + depth]
    labels = _column_labels(headers)
    paired = not labels and _is_form(rows[first + depth :])
    names = [cell.text for row in headers[:1] for cell in row]
    band: tuple[Span, ...] = ()
    for number, row in enumerate(rows):
        if first <= number < first + depth:
            continue
        if depth and len(row) > 1 and [cell.text for cell in row] == names:
            continue  # The header again, after a page break.
        values = [cell for cell in row if not cell.nested]
        alone = len(row) == 1 and (number < first or row[0].columns > 1 or not labels)
        if alone and values:
            yield Block("paragraph", *row[0].span, captions=captions, table=extent)
            if len(row[0].text) <= _LONGEST_LABEL and number < first:
                captions = (*captions[-1:], row[0].span)
            elif len(row[0].text) <= _LONGEST_LABEL and row[0].columns > 1:
                band = (row[0].span,)
        elif values:
            fields = (
                tuple(Field(_labels_of(cell, labels), cell.span) for cell in values)
                if labels
                else _box_fields(values, paired)
            )
            top = max(cell.row for cell in values)
            own = [cell for cell in values if cell.row == top]
            yield Block("row", own[0].span[0], own[-1].span[1], 0, fields, captions + band, extent)
        keys = tuple(cell.span for cell in values[:1] if len(cell.text) <= _LONGEST_LABEL)
        for cell in row:
            if cell.nested and cell.row == max(other.row for other in row):
                outer = captions + band + keys + _labels_of(cell, labels)
                for block in cell.nested:
                    yield replace(block, captions=(outer + block.captions)[-4:], table=extent)


def _rows(cells: Sequence[Placed]) -> list[list[Placed]]:
    """Each row's cells that have text, left to right. A cell is in every row that it spans."""
    if sum(cell.rows * cell.columns for cell in cells) > TABLE_CELLS:
        raise Unreadable(TOO_MANY_CELLS)
    rows: dict[int, list[Placed]] = {cell.row: [] for cell in cells if cell.text}
    for cell in cells:
        for number in range(cell.row, cell.row + cell.rows):
            if cell.text and number in rows:
                rows[number].append(cell)
    return [sorted(rows[number], key=lambda cell: cell.column) for number in sorted(rows)]


def _word(cell: Placed) -> str:
    return "".join(cell.text[:_LONGEST_LABEL].split()).lower()


def _header_depth(rows: list[list[Placed]]) -> int:
    """Count the leading rows that name columns."""
    if len(rows) < 2 or any(cell.nested for cell in rows[0]):
        return 0
    top, body = rows[0], rows[1:]
    if any(cell.header for cell in top):
        if not all(cell.header for cell in top):
            return 0
        marked = next((n for n, row in enumerate(rows) if not all(c.header for c in row)), 1)
        return next((n for n in range(1, marked) if len(rows[n]) == 1), marked)
    if any(len(cell.text) > _LONGEST_LABEL for cell in top):
        return 0
    if max(map(len, rows)) == 2:
        named = _VALUE_HEADERS.fullmatch(_word(top[1])) or _COLUMN_HEADERS.fullmatch(_word(top[0]))
        numbers = all(row[-1].text[0].isdigit() for row in body) and len(body) > 1
        return int(bool(named) or (numbers and not _DIGIT.search(top[1].text)))
    if _is_form(rows):
        return 0
    # A header cell that reaches down or across has the rest of the header beneath it.
    depth = max(cell.rows for cell in top)
    if depth == 1 and any(cell.columns > 1 for cell in top[1:]) and len(body[0]) > len(top):
        depth = 1 if any(cell.text.replace(",", "").isdigit() for cell in body[0]) else 2
    return min(depth, len(rows) - 1)


def _is_form(rows: list[list[Placed]]) -> bool:
    """Whether keys and values alternate along the rows, as in 성명 | 홍길동 | 나이 | 30."""
    if not rows or any(len(row) % 2 for row in rows if len(row) > 1):
        return False
    keys = [cell for row in rows if len(row) > 1 for cell in row[::2]]
    if any(len(cell.text) > 20 or _DIGIT.search(cell.text) for cell in keys):
        return False
    if len(rows) == 1 or any(cell.text[0].isdigit() for cell in rows[0][1::2]):
        return True
    return are_form_labels([_word(cell) for cell in keys[len(rows[0]) // 2 :]])


def are_form_labels(words: Sequence[str]) -> bool:
    """Whether most of `words` are such as name a form's fields."""
    return 3 * sum(bool(_FORM_LABELS.fullmatch(word)) for word in words) >= 2 * len(words)


def _column_labels(headers: list[list[Placed]]) -> dict[int, tuple[Span, ...]]:
    """Each column's header cells, top to bottom. 항목 | 내용 names nothing: that is a box."""
    if (
        len(headers) == 1
        and len(headers[0]) == 2
        and _VALUE_HEADERS.fullmatch(_word(headers[0][1]))
    ):
        return {}
    labels: dict[int, tuple[Span, ...]] = {}
    for cell in dict.fromkeys(cell for row in headers for cell in row):
        for column in range(cell.column, cell.column + cell.columns):
            labels[column] = (*labels.get(column, ()), cell.span)[-4:]
    return labels


def _labels_of(cell: Placed, labels: dict[int, tuple[Span, ...]]) -> tuple[Span, ...]:
    if cell.columns == 1:
        return labels.get(cell.column, ())
    columns = range(cell.column, cell.column + cell.columns)
    return tuple(dict.fromkeys(span for n in columns for span in labels.get(n, ())))[:6]


def _box_fields(row: list[Placed], paired: bool) -> tuple[Field, ...]:
    """Give each value the keys to its left."""
    marked = any(cell.header for cell in row)
    fields = []
    keys: list[Span] = []
    for n, cell in enumerate(row):
        is_key = cell.header if marked else n % 2 == 0 if paired else n == 0 or cell.rows > 1
        if is_key and n + 1 < len(row) and len(cell.text) <= _LONGEST_LABEL:
            keys.append(cell.span)
        else:
            fields.append(Field(tuple(keys), cell.span))
            keys = []
    return tuple(fields)
