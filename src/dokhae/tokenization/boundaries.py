"""Morpheme boundaries as a mark in the text, which training and encoding both split on."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise

from dokhae.text.morphemes import morpheme_spans
from dokhae.tokenization.encoding import Restore, Span
from dokhae.tokenization.pipeline import BOUNDARY


def mark_morphemes(texts: Iterable[str]) -> Iterator[tuple[str, Restore]]:
    """Yield each NFC text with `BOUNDARY` between touching morphemes, and the way back."""
    for text, spans in morpheme_spans(texts):
        cuts = [start for (_, end), (start, _) in pairwise(spans) if start == end]
        marked = BOUNDARY.join(text[start:end] for start, end in pairwise([0, *cuts, len(text)]))
        yield marked, partial(_unmark, [cut + earlier for earlier, cut in enumerate(cuts)])


def _unmark(marks: list[int], start: int, end: int) -> Span:
    return start - bisect_left(marks, start), end - bisect_left(marks, end)
