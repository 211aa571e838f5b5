"""A question with a blank. The reader is asked it with a question word in the blank's place."""

import re
from collections.abc import Sequence
from itertools import takewhile
from operator import eq

import numpy as np

from dokhae.reading.answer import Answer
from dokhae.reading.kinds.clues import attention, shared_clues
from dokhae.reading.kinds.detect import BLANK
from dokhae.reading.kinds.gather import Gathered
from dokhae.reading.kinds.words import Floats, content_words, occurrences, words_of
from dokhae.reading.spans import Span
from dokhae.text.normalize import nfc, normalize

_TOKEN = re.compile(r"[가-힣]|[^\W가-힣]+|\S")  # a syllable, a word or a mark
_FRAME = 8  # tokens to each side of the blank that are compared with the passage's
_QUOTED = 0.9  # the confidence in what stands between the question's own words


def as_question(cloze: str) -> str:
    """Only the first blank is asked for."""
    korean = re.search("[가-힣\u1100-\u11ff]", cloze)
    return BLANK.sub("...", BLANK.sub("무엇" if korean else "what", cloze, 1))


def fill(cloze: str, gathered: Gathered, read: list[Answer], max_length: int) -> list[Answer]:
    """The reader's answers, unless the passage quotes the question and has other words in the gap.

    The reader seldom points at a verb or a preposition, and may take in the blank's neighbours.
    """
    left, right = _frame(normalize(cloze).text)
    if not content_words(BLANK.sub(" ", nfc(cloze))):
        return read
    opens, closes = (any(map(str.isalnum, side)) for side in (left, right))
    before, after = (r"\s*".join(map(re.escape, side)) for side in (left[::-1], right))
    gap = rf"([^\s.?!](?:[^\n.?!]|\.(?=\d)){{0,{min(max_length, 1000) - 1}}}?)"
    pattern = (
        (rf"(?<![A-Za-z0-9]){before}(?![A-Za-z](?<=[A-Za-z]{{2}}))" if opens else r"(?:^|[.?!\n])")
        + rf"\s*{gap}\s*"
        + (rf"(?<![A-Za-z](?=[A-Za-z])){after}" if closes else r"(?:[,;.?!](?!\d)|\n|$)")
    )
    matches = re.finditer(pattern, gathered.text, re.IGNORECASE)
    gaps = [answer for m in matches if (answer := gathered.answer(*m.span(1), _QUOTED))]
    # With words on one side only, the gap's other end is a guess.
    if not gaps or (read and (not (opens and closes) or any(read[0].text in g.text for g in gaps))):
        return read
    return [gaps[0], *(a for a in read if a.score < _QUOTED and gaps[0].text not in a.text)]


def cloze_clues(cloze: str, passage: str, choices: Sequence[str], spans: Sequence[Span]) -> Floats:
    """`[choices, clues]`: a choice's usual clues, and how like the blank's its neighbours are."""
    left, right = _frame(cloze)
    words, bare = words_of(passage), BLANK.sub(" ", cloze)
    heed = attention(words, spans, 4.0)
    rows, lower = [], passage.lower()
    for choice in map(str.lower, choices):
        places = occurrences(choice, lower)
        alike = np.zeros((len(places) + 1, 2))
        for row, (start, end) in zip(alike, places, strict=False):
            sides = _sides(lower[max(start - 120, 0) : start], lower[end : end + 120])
            row[:] = list(map(_alike, sides, (left, right)))
        at = words.offsets[:, 1].searchsorted([start for start, _ in places], "right")
        vowel = choice[0] in "aeiou"
        rows.append(
            [
                np.log1p(len(places)),
                bool(places),
                places[-1][1] / len(passage) if places else 0,
                *np.log1p((alike > 0).sum(0)),
                *np.log1p(alike.max(0)),
                np.log1p(alike.min(1).max()),
                np.log1p(heed[at[at < len(heed)]].sum()),
                bool(occurrences(choice, bare.lower())),
                choice in (*left[:1], *right[:1]),
                left[:1] == ["a" if vowel else "an"],
            ]
        )
    return np.hstack([shared_clues(bare, passage, choices, spans), np.array(rows, np.float64)])


def _alike(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _frame(cloze: str) -> tuple[list[str], list[str]]:
    left, right, *_ = BLANK.split(cloze)
    return _sides(left, right.rstrip(" .?!"))


def _sides(left: str, right: str) -> tuple[list[str], list[str]]:
    """The tokens to each side of a place, from the nearest outwards."""
    return _TOKEN.findall(left.lower())[::-1][:_FRAME], _TOKEN.findall(right.lower())[:_FRAME]
