"""From start and end logits to ranked spans of the passage."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dokhae.reading.windows import DEAD, Ints, Window, code_points

_CANDIDATES = 32  # starts, and ends, that are paired in each window
_OPENING, _CLOSING = code_points("([{（〈《「『【“"), code_points(")]}）〉》」』】”")
_WHOLE = re.compile(
    r"(?<!\d)(?:\d{4}\. ?\d{1,2}\. ?\d{1,2}|\d{1,3}(?:,\d{3})+|\d+[.:]\d+)(?!\d)"
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    re.ASCII,
)
_UNMATCHED = 3.0  # a prior and not a ban, since `1)` opens nothing


@dataclass(frozen=True)
class Span:
    """Characters `start:end` of a passage.

    `margin` is `start[i] + end[j] - start[0] - end[0]`: how far the span's summed logits stand
    above those of "no answer" in its own window. It compares across windows and passages.
    """

    start: int
    end: int
    margin: float


@dataclass(frozen=True)
class _Rows:
    """For each row after "no answer": its offsets, and what a span may do there."""

    start: Ints
    end: Ints
    can_start: NDArray[np.bool_]
    can_end: NDArray[np.bool_]
    opens_word: NDArray[np.bool_]
    open_before: Ints  # brackets
    open_after: Ints


def decode(
    logits: NDArray[np.float32], window: Window, text: str, max_length: int, brevity: float = 0.0
) -> list[Span]:
    """Return a window's best spans, no two overlapping. `logits` is `[rows, 2]`.

    Starts and ends are scored apart, so nothing in the logits counts against a long span. Of
    overlapping ones, that with the highest `margin - brevity * ln(tokens)` is taken, and one that
    leaves a bracket unmatched counts for less.
    """
    gains = (logits[1:] - logits[0]).astype(np.float64)
    rows = _boundaries(window, text)
    i = _top(gains[:, 0], rows.can_start)[:, None]
    j = _top(gains[:, 1], rows.can_end)[None, :]
    length = rows.end[j] - rows.start[i]
    possible = (i <= j) & (length > 0) & (length <= max_length)
    i, j = (np.broadcast_to(index, possible.shape)[possible] for index in (i, j))

    spans = []
    while len(i):
        margins = gains[i, 0] + gains[j, 1]
        tokens = window.rows[j + 1, 0] - window.rows[i + 1, 0] + 1
        unmatched = rows.open_before[i] != rows.open_after[j]
        best = (margins - brevity * np.log(tokens) - _UNMATCHED * unmatched).argmax()
        span = Span(int(rows.start[i[best]]), int(rows.end[j[best]]), float(margins[best]))
        spans.append(span)
        # The tail of a word, such as `었다` or a full stop, is no runner-up.
        left = ((rows.start[i] >= span.end) | (rows.end[j] <= span.start)) & rows.opens_word[i]
        i, j = i[left], j[left]
    return spans


def merge(spans: Iterable[Span], text: str) -> list[Span]:
    """Rank the spans of all windows, dropping any that overlaps or repeats a better one."""
    covered = bytearray(len(text))
    ranked: dict[str, Span] = {}
    for span in sorted(spans, key=lambda span: -span.margin):
        if covered.find(1, span.start, span.end) < 0:
            covered[span.start : span.end] = b"\1" * (span.end - span.start)
            ranked.setdefault(text[span.start : span.end], span)
    return list(ranked.values())


def answered(spans: list[Span]) -> bool:
    """Whether the best of ranked spans beats "no answer"."""
    return bool(spans) and spans[0].margin > 0


def _top(gains: NDArray[np.float64], allowed: NDArray[np.bool_]) -> NDArray[np.intp]:
    rows = np.flatnonzero(allowed & (gains > DEAD / 2))
    return rows[np.argsort(-gains[rows], kind="stable")[:_CANDIDATES]]


def _boundaries(window: Window, text: str) -> _Rows:
    """A span may stop inside a Korean word, before its particle, but never inside a number, a
    Latin word, a dotted date or an e-mail address: `5년` is no answer to take from `15년`."""
    low, high = int(window.offsets.min()), int(window.offsets.max())
    # With a character of context first, `codes[k]` stands just before offset `low + k`.
    part = (text[low - 1] if low else " ") + text[low : high + 2].ljust(high + 2 - low)
    codes = code_points(part)
    space, letter = np.strings.isspace(codes.view("U1")), np.strings.isalpha(codes.view("U1"))
    digit, latin = (codes >= ord("0")) & (codes <= ord("9")), letter & (codes < 0x250)
    glued = (digit[:-1] & digit[1:]) | (latin[:-1] & latin[1:])
    for whole in _WHOLE.finditer(part):
        glued[whole.start() : whole.end() - 1] = True

    start, end = (window.offsets - low).T
    start = start + space[start + 1]  # some tokenizers count the space before a word
    solid = (start < end) & ~space[start + 1] & ~space[end]
    can_start, can_end = solid & ~glued[start], solid & ~glued[end]
    opens_word = ~letter[start] & (letter | digit)[start + 1] | space[start]
    depth = (codes[:, None] == _OPENING).sum(1) - (codes[:, None] == _CLOSING).sum(1)
    depth = depth.cumsum()
    return _Rows(start + low, end + low, can_start, can_end, opens_word, depth[start], depth[end])
