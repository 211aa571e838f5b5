"""The targets that spell a span of the passage, as a tree of their tokens."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from dokhae.reading.answer import MAX_ANSWER_LENGTH
from dokhae.reading.generative.locate import splits_word
from dokhae.reading.generative.prompts import Prompter
from dokhae.text.normalize import normalize

_Node: TypeAlias = "dict[int, _Node]"
_START = re.compile(r"[^\s가-힣]|(?<![가-힣])[가-힣]")


class SpanTree:
    """Each span is tokenized by itself, as training tokenizes an answer. So a span may end inside
    one of the passage's own tokens: `세종` can be had from `▁세종이`.
    """

    def __init__(self, prompter: Prompter, passage: str, max_length: int, *, refusal: bool) -> None:
        """With `refusal`, "no answer" is allowed too."""
        self._root: _Node = {}
        self.texts: dict[tuple[int, ...], str] = {}
        for spans in _spans(normalize(passage).text, max_length):
            for text, target in zip(spans, prompter.targets(spans), strict=True):
                self.texts.setdefault(tuple(target), text)
        nothing = tuple(prompter.target(None))
        self.texts.pop(nothing, None)
        for ids in [*self.texts, nothing] if refusal else self.texts:
            node = self._root
            for token in ids:
                node = node.setdefault(token, {})

    def following(self, prefix: Sequence[int]) -> list[int]:
        """The tokens that may come after `prefix`."""
        node = self._root
        for token in prefix:
            node = node.get(token, {})
        return list(node)


def _spans(text: str, max_length: int) -> Iterable[list[str]]:
    """The spans from each start in turn. Only a short one may stop before a Korean particle."""
    ends = [m.end() for m in re.finditer(r"\S", text) if not splits_word(text, m.end())]
    for match in _START.finditer(text):
        if not splits_word(text, start := match.start()):
            near = ends[bisect_right(ends, start) : bisect_right(ends, start + max_length)]
            yield [
                text[start:end]
                for end in near
                if end - start <= MAX_ANSWER_LENGTH or not text[end : end + 1].isalpha()
            ]
