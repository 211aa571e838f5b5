"""Tables on a PDF page: grids of rules, or else lines whose words stand in the same columns."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from dokhae.documents.layout import Cell, Element, Table
from dokhae.documents.pdfpage import Box, Line, Word
from dokhae.documents.plain import starts_item

Joiner = Callable[[list[Line]], list[Element]]
_SLACK = 3.0
_MOST_RULES = 6000  # More than this is a map or a chart.


def with_tables(lines: list[Line], rules: list[Box], join: Joiner) -> list[Line | Table]:
    """Replace the lines of each table by the table. `join` makes paragraphs of a cell's lines."""
    parts: list[Line | Table] = list(lines)
    for frame in _frames(rules if len(rules) <= _MOST_RULES else []):
        parts = _fill(_Grid(frame), parts, join)
    return list(_aligned(parts, join))


def _frames(rules: list[Box]) -> Iterator[list[Box]]:
    """Yield each set of rules that touch one another."""
    left, top, right, bottom = np.array(rules).reshape(-1, 4).T
    free = np.ones(len(rules), bool)
    for seed in range(len(rules)):
        members = [seed] if free[seed] else []
        free[seed] = False
        for n in members:
            near = (left <= right[n] + _SLACK) & (right >= left[n] - _SLACK) & free
            near &= (top <= bottom[n] + _SLACK) & (bottom >= top[n] - _SLACK)
            free &= ~near
            members += np.flatnonzero(near).tolist()
        if len(members) >= 3:
            yield [rules[n] for n in members]


def _distinct(values: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for value in sorted(values):
        if not kept or value - kept[-1] > _SLACK:
            kept.append(value)
    return kept


class _Grid:
    """The slots between a frame's rules. Slots with no rule between them are one merged cell."""

    def __init__(self, frame: list[Box]) -> None:
        upright = [r for r in frame if r.bottom - r.top > r.right - r.left]
        level = [r for r in frame if r.bottom - r.top <= r.right - r.left]
        # Korean tables are often open at the sides, so the frame's extent counts as a rule.
        left, top, right, bottom = zip(*frame, strict=True)
        self.xs = _distinct([min(left), max(right), *(r.left for r in upright)])
        self.ys = _distinct([min(top), max(bottom), *(r.top for r in level)])
        xs, ys = np.array(self.xs), np.array(self.ys)
        across, down = (xs[:-1] + xs[1:]) / 2, (ys[:-1] + ys[1:]) / 2
        self._ruled_left = np.zeros((len(ys), len(xs)), bool)
        self._ruled_above = np.zeros((len(ys), len(xs)), bool)
        for r in upright:
            rows = slice(*down.searchsorted((r.top, r.bottom)))
            self._ruled_left[rows, bisect_right(self.xs, r.left) - 1] = True
        for r in level:
            columns = slice(*across.searchsorted((r.left, r.right)))
            self._ruled_above[bisect_right(self.ys, r.top) - 1, columns] = True

    def cell_at(self, box: Box) -> tuple[int, int, int, int] | None:
        """The row, column, height and width of the cell that holds the middle of `box`."""
        top = bottom = bisect_right(self.ys, (box.top + box.bottom) / 2) - 1
        left = right = bisect_right(self.xs, (box.left + box.right) / 2) - 1
        if not (0 <= top < len(self.ys) - 1 and 0 <= left < len(self.xs) - 1):
            return None
        while left > 0 and not self._ruled_left[top, left]:
            left -= 1
        while right + 2 < len(self.xs) and not self._ruled_left[top, right + 1]:
            right += 1
        while top > 0 and not self._ruled_above[top, left]:
            top -= 1
        while bottom + 2 < len(self.ys) and not self._ruled_above[bottom + 1, left]:
            bottom += 1
        return top, left, bottom - top + 1, right - left + 1


def _fill(grid: _Grid, parts: list[Line | Table], join: Joiner) -> list[Line | Table]:
    """Move the words inside `grid` into a table, which stands where the first of them stood."""
    if len(grid.xs) < 3 or len(grid.ys) < 3:
        return parts
    cells: dict[tuple[int, int, int, int], list[Line]] = {}
    table = Table([])
    rest: list[Line | Table] = []
    for part in parts:
        if isinstance(part, Table):
            rest.append(part)
            continue
        for place, words in groupby(part.words, lambda word: grid.cell_at(word.box)):
            line = replace(part, words=list(words))
            if place is None or not cells:
                rest.append(line if place is None else table)
            if place is not None:
                cells.setdefault(place, []).append(line)
    table.cells = [Cell(join(cells[place]), *place) for place in sorted(cells)]
    return rest


def columns_of(line: Line) -> list[list[Word]]:
    """Split a line at its wide gaps."""
    columns = [[line.words[0]]]
    for before, word in pairwise(line.words):
        if word.box.left - before.box.right > 1.5 * line.size:
            columns.append([])
        columns[-1].append(word)
    # The gap after a bullet or a paragraph's number is not a column's.
    return [line.words] if len(columns) == 2 and starts_item(line.text) else columns


def _aligned(parts: list[Line | Table], join: Joiner) -> Iterator[Line | Table]:
    """Make a table of three or more lines that wide gaps split into the same columns."""
    for width, group in groupby(parts, lambda p: len(columns_of(p)) if isinstance(p, Line) else 0):
        run = list(group)
        lines = [line for line in run if isinstance(line, Line) and width > 1]
        rows = [columns_of(line) for line in lines]
        if len(rows) < 3 or any(
            max(row[n][-1].box.right for row in rows) > min(row[n + 1][0].box.left for row in rows)
            for n in range(width - 1)
        ):
            yield from run
            continue
        yield Table(
            [
                Cell(join([replace(lines[r], words=words)]), r, c)
                for r, row in enumerate(rows)
                for c, words in enumerate(row)
            ]
        )
