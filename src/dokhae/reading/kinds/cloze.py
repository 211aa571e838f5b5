"""A question with a blank. The reader is asked it with a question word in the blank's place."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, takewhile
from operator import eq

import numpy as np

from dokhae.reading.answer import Answer
from dokhae.reading.kinds.clues import attention, shared_clues
from dokhae.reading.kinds.detect import BLANK
from dokhae.reading.kinds.gather import Gathered
from dokhae.reading.kinds.words import Floats, content_words, occurrences, words_of
from dokhae.reading.spans import Span

_TOKEN = re.compile(r"[가-힣]|[^\W가-힣]+|\S")  # a syllable, a word or a mark
_FRAME, _NEAR = 20, 3  # tokens to each side of the blank that are compared with the passage's
_QUOTED = 0.9  # the confidence in what stands between the question's own words


def as_question(cloze: str) -> str:
    """Only the first blank is asked for."""
    korean = re.search("[가-힣\u1100-\u11ff]", cloze)
    return BLANK.sub("...", BLANK.sub("무엇" if korean else "what", cloze, 1))


def fill(cloze: str, gathered: Gathered, read: list[Answer], max_length: int) -> list[Answer]:
    """The reader's answers, unless the passage quotes the question and has other words in the gap.

    The reader seldom points at a verb or a preposition, and may take in the blank's neighbours.
    """
    left, right = _frame(cloze)
    read = [trimmed for answer in read if (trimmed := _trimmed(answer, left, right))]
    # One side may be reworded beyond its first few tokens, if the other says enough.
    frames = [(left, right)] if content_words(BLANK.sub(" ", cloze)) else []
    said = [len(content_words(side)) > 1 for side in BLANK.split(cloze)[:2]]
    frames += compress([(left, right[:_NEAR]), (left[:_NEAR], right)], said)
    for frame in frames:
        found = re.finditer(_gap(*frame, max_length), gathered.text, re.IGNORECASE)
        if gaps := [a for match in found if (a := gathered.answer(*match.span(1), _QUOTED))]:
            break
    else:
        return read
    if read:
        # With words on one side only, the gap's other end is a guess.
        narrower = any(read[0].text in gap.text for gap in gaps) and read[0].text != gaps[0].text
        if narrower or not (_has_words(left) and _has_words(right)):
            return read
    return [gaps[0], *(a for a in read if a.score < _QUOTED and gaps[0].text not in a.text)]


def _has_words(side: list[str]) -> bool:
    return any(map(str.isalnum, side))


def _gap(left: list[str], right: list[str], max_length: int) -> str:
    """A pattern for part of a sentence between these tokens, which cuts no Latin word."""
    before, after = (r"\s*".join(map(re.escape, side)) for side in (left[::-1], right))
    edge = r"(?!(?<=[a-z0-9])[a-z0-9])"
    opening = f"{edge}{before}{edge}" if _has_words(left) else r"(?:^|[.?!\n])"
    closing = f"{edge}{after}{edge}" if _has_words(right) else r"(?:[,;.?!](?!\d)|\n|$)"
    gap = rf"[^\s.?!](?:[^\n.?!]|\.(?=\d)){{0,{min(max_length, 1000) - 1}}}?"
    return rf"{opening}\s*({gap})\s*{closing}"


def _trimmed(answer: Answer, left: list[str], right: list[str]) -> Answer | None:
    """`answer` less the blank's neighbours: `___인 이상` takes `200` from `200인 이상`."""
    found = list(_TOKEN.finditer(answer.text))
    tokens, text = [token[0].lower() for token in found], answer.text
    sizes = range(min(len(tokens), _FRAME) + 1)
    before = max(n for n in sizes if tokens[:n] == left[:n][::-1])
    after = max(n for n in sizes if tokens[len(tokens) - n :] == right[:n])
    if before and re.match("[가-힣]{2}", text[found[before - 1].start() :]):
        before = 0  # 이순신 fills `그 사람이 ___`
    if after == 1 and re.search("[가-힣]{2}$", text):
        after = 0  # 고양이 fills `___이`
    if before + after >= len(tokens):
        return None
    start, end = found[before].start(), found[-1 - after].end()
    if answer.start is None:
        return replace(answer, text=text[start:end])
    return replace(answer, text=text[start:end], start=answer.start + start, end=answer.start + end)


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
