"""A stretch of a document as the reader sees it, with the way back to the document's own text."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from dokhae.text.sentences import sentence_spans


class Piece(NamedTuple):
    """Text copied from the document at `start` or, with no `start`, a separator of ours."""

    shown: str
    start: int | None = None
    page: int | None = None
    written: str | None = None
    """What the document has here, where the reader is shown something else."""

    @property
    def own(self) -> str:
        return self.shown if self.written is None else self.written


@dataclass(frozen=True)
class Quote:
    """`text` is `Document.text[start:end]`, and stands in `evidence` at `evidence_start`."""

    text: str
    start: int
    end: int
    page: int | None
    evidence: str
    evidence_start: int


@dataclass(frozen=True)
class Passage:
    """About one window of prose or of table rows, after its title and headings.

    It needs no `Document` to be quoted from, so that an index can store it alone.
    """

    pieces: tuple[Piece, ...]
    source: str | None = None
    head: int = 0
    """How many of the pieces are the title and headings."""
    rows: bool = False

    @cached_property
    def text(self) -> str:
        return "".join([piece.shown for piece in self.pieces])

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(len(piece.shown) for piece in self.pieces)]

    @property
    def body_start(self) -> int:
        """Where in `text` the title and headings end."""
        return self._offsets[self.head]

    def locate(self, start: int, end: int) -> tuple[int, int] | None:
        """Return where `Document.text[start:end]` is in `text`, if all of it is there."""
        first = None
        for piece, at in zip(self.pieces, self._offsets, strict=False):
            if piece.start is None or piece.written is not None:
                continue
            if piece.start <= start < piece.start + len(piece.shown):
                first = at + start - piece.start
            if first is not None and piece.start < end <= piece.start + len(piece.shown):
                return first, at + end - piece.start
        return None

    def quote(self, start: int, end: int) -> Quote | None:
        """Map `text[start:end]` back, cut to the one cell or paragraph that holds most of it."""
        runs: list[list[tuple[int, int, int]]] = [[]]
        for n, (piece, at) in enumerate(zip(self.pieces, self._offsets, strict=False)):
            first, last = max(start - at, 0), min(end - at, len(piece.shown))
            if piece.start is None:
                # A span that begins at a row's key means the value after it.
                if piece.shown == ": " and first < last and at + 2 < end:
                    runs[-1].clear()
                runs.append([])
            elif piece.written is None and first < last and piece.shown[first:last].strip():
                words = piece.shown[first:last]
                runs[-1].append((n, last - len(words.lstrip()), first + len(words.rstrip())))
        run = max(runs, key=lambda run: sum(last - first for _, first, last in run))
        if not run:
            return None
        (n, first, _), (m, _, last) = run[0], run[-1]
        # An answer with one half of a pair of marks takes the other too: **다섯** 권.
        hidden = [piece.written is not None and not piece.shown for piece in self.pieces]
        if any(hidden[n:m]):
            if first == 0 and n > 0 and hidden[n - 1]:
                n -= 1
            if last == len(self.pieces[m].shown) and any(hidden[m + 1 : m + 2]):
                m, last = m + 1, len(self.pieces[m + 1].own)
        line, at = self._line(n)
        length = sum(len(piece.own) for piece in self.pieces[n:m]) + last - first
        at, start = at + first, (self.pieces[n].start or 0) + first
        left, right = 0, len(line)
        if not self.rows:
            touched = [s for s in sentence_spans(line) if s[0] < at + length and at < s[1]]
            left, right = touched[0][0], touched[-1][1]
        text, page = line[at : at + length], self.pieces[n].page
        return Quote(text, start, start + length, page, line[left:right], at - left)

    def _line(self, n: int) -> tuple[str, int]:
        """The paragraph or row that holds piece `n`, and where that piece begins in it."""
        ends = [m for m, p in enumerate(self.pieces) if p.start is None and p.shown.endswith("\n")]
        first = max((m + 1 for m in ends if m < n), default=0)
        last = min((m for m in ends if m > n), default=len(self.pieces))
        texts = [piece.own for piece in self.pieces[first:last]]
        return "".join(texts), sum(map(len, texts[: n - first]))
