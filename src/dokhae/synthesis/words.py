"""A passage as sentences of space-separated words, each with Kiwi's morphemes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from dokhae.text.morphemes import load_kiwi

_VERBAL = ("VV", "VA", "VX", "VCP", "VCN", "XSV", "XSA")
# These verbs work as postpositions (에 대해, 을 통해), and end no clause.
POSTPOSITIONS = frozenset(
    ["대하", "관하", "위하", "통하", "의하", "따르", "인하", "비하", "걸치", "비롯"]
)
_NUMBERING = re.compile(r"(?:제\d+조(?:의\d+)?(?:\([^)]*\))?\s|[①-⑳○●□■◦※•-]|\s)+")


class Morpheme(NamedTuple):
    form: str
    tag: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Word:
    """`text` leaves out brackets, what they hold, and commas. A `listed` word is a noun that a
    comma or a dot joins to the next."""

    text: str
    morphemes: tuple[Morpheme, ...]
    listed: bool

    @property
    def last(self) -> Morpheme:
        return self.morphemes[-1]

    @property
    def is_verbal(self) -> bool:
        return any(morpheme.tag.startswith(_VERBAL) for morpheme in self.morphemes)

    @property
    def particle(self) -> str:
        count = next(
            (n for n, m in enumerate(reversed(self.morphemes)) if m.tag[0] != "J"),
            len(self.morphemes),
        )
        return "".join(m.form for m in self.morphemes[len(self.morphemes) - count :])


Sentence = list[Word]


def analyse(texts: Iterable[str]) -> Iterator[list[Sentence]]:
    texts = list(texts)
    for text, tokens in zip(texts, load_kiwi().tokenize(texts), strict=True):
        lines = groupby(tokens, lambda token: (token.line_number, token.sent_position))
        sentences = [
            _words(text, [Morpheme(t.form, t.tag, t.start, t.end) for t in line])
            for _, line in lines
        ]
        yield [sentence for sentence in sentences if sentence]


def ends_clause(sentence: Sentence, index: int) -> bool:
    """Whether a word closes a predicate. In 제출하여야 하며 the second word does."""
    word, following = sentence[index], sentence[index + 1 : index + 2]
    if word.last.tag not in ("EC", "EF") or word.morphemes[0].form in POSTPOSITIONS:
        return False
    linking = word.last.form in ("게", "도록", "다고", "라고", "고자", "기로", "어야", "지")
    return not following or not (linking or following[0].morphemes[0].tag.startswith("VX"))


def _words(text: str, morphemes: list[Morpheme]) -> Sentence:
    groups: list[list[Morpheme]] = []
    depth, reached = 0, -1
    number = _NUMBERING.match(text, morphemes[0].start)
    opening = number.end() if number else 0
    for morpheme in morphemes:
        if not depth and morpheme.start > reached:
            groups.append([])
        reached = max(reached, morpheme.end)
        depth += morpheme.form in "(["
        if not depth and morpheme.tag not in ("SP", "SF", "SB") and morpheme.start >= opening:
            groups[-1].append(morpheme)
        depth -= depth and morpheme.form in ")]"
    return [_word(text, group) for group in groups if group]


def _word(text: str, morphemes: list[Morpheme]) -> Word:
    places = sorted({at for m in morphemes for at in range(m.start, m.end)})
    listed = any(m.tag[0] not in "JE" and text.startswith((",", "·"), m.end) for m in morphemes)
    return Word("".join(text[at] for at in places), tuple(morphemes), listed)
