"""Korean morphemes as they are written, from the Kiwi analyser.

Morphemes fused into one syllable stay together (했다 is 했 + 다, not 하 + 었 + 다), so every
piece is a slice of the text and the pieces of a word join back into it.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise, tee
from typing import Any

from dokhae.errors import require_extra

_WORD = re.compile(r"\S+")
# Kiwi's time grows faster than a text's length, so long ones go to it in parts, cut at a space.
_PART = re.compile(r".{1,10000}(?:\s|\Z)|.{1,10000}", re.DOTALL)


@cache
def load_kiwi() -> Any:
    """Return the process's one analyser. Loading takes seconds and about 500 MB."""
    require_extra("kiwi", "splitting on morphemes")
    from kiwipiepy import Kiwi

    # That dictionary holds names of several words, which we would cut at their spaces anyway.
    return Kiwi(load_multi_dict=False)


def morpheme_spans(texts: Iterable[str]) -> Iterator[tuple[str, list[tuple[int, int]]]]:
    """Yield each NFC text with its morphemes' (start, end), which cover all but white space."""
    texts, ahead = tee(texts)
    analyses = iter(load_kiwi().tokenize(part for text in ahead for part in _PART.findall(text)))
    for text in texts:
        cuts = set()
        for part in _PART.finditer(text):
            reached = 0
            for morpheme in next(analyses):
                if morpheme.len and morpheme.start >= reached:
                    cuts.add(part.start() + morpheme.start)
                reached = max(reached, morpheme.end)
        spans: list[tuple[int, int]] = []
        for word in _WORD.finditer(text):
            start, end = word.span()
            spans += pairwise([start, *(i for i in range(start + 1, end) if i in cuts), end])
        yield text, spans


def split_morphemes(texts: Iterable[str]) -> Iterator[list[str]]:
    """Yield the morphemes of each NFC text: "서울에 산다" gives ["서울", "에", "산다"]."""
    for text, spans in morpheme_spans(texts):
        yield [text[start:end] for start, end in spans]
