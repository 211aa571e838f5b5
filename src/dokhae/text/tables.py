"""Rows of delimited text, whichever separator the spreadsheet chose."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from dokhae.errors import InputError
from dokhae.storage import StrPath

# Many programs write tab-separated text with no quoting, so a cell may begin with a bare quote.
_DIALECTS: list[dict[str, Any]] = [
    *({"delimiter": separator} for separator in "\t,;|"),
    {"delimiter": "\t", "quoting": csv.QUOTE_NONE},
]
_SAMPLE_ROWS = 200


def read_rows(text: str, name: StrPath) -> list[tuple[int, list[str]]]:
    """Return each row that is not empty, as its first line's number and its cells."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    dialect = max(_DIALECTS, key=lambda dialect: _regularity(text, dialect))
    try:
        return list(_rows(text, dialect))
    except csv.Error as error:
        raise InputError(f"{name}: {error}; close the quote, or double one in a cell") from None


def _rows(text: str, dialect: dict[str, Any]) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), strict=True, **dialect)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise csv.Error(f"line {line} has an unbalanced quote") from None


def _regularity(text: str, dialect: dict[str, Any]) -> tuple[bool, float, int]:
    """Whether the first rows split at all, the share with the commonest width, and that width."""
    widths: Counter[int] = Counter()
    failed = True
    with suppress(csv.Error):
        for _, cells in islice(_rows(text, dialect), _SAMPLE_ROWS):
            widths[len(cells)] += 1
        failed = False
    count, width = max(((n, width) for width, n in widths.items() if width > 1), default=(0, 0))
    return count > 0, count / (widths.total() + failed or 1), width
