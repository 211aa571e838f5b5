"""Search terms that suit Korean without a morphological analyser.

Korean glues particles to words and spaces compounds at will, so its terms are pairs of
syllables, and the first syllable of each word, which is all there is of 꽃 in 꽃은. Latin words
and numbers are terms by their first characters. A term is a 32-bit number: there is no
vocabulary to build, store or load.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from dokhae.text.normalize import nfc

_SYLLABIC, _LETTER, _DIGIT = 1, 2, 3
_RANGES = {
    _SYLLABIC: ("가힣", "ㄱㆎ", "ぁヺ", "㐀鿿"),
    _LETTER: ("az", "ßö", "øʯ", "\u0370\u10ff", "\u1e00\u1fff"),
    _DIGIT: ("09",),
}
_STEM = 6  # Letters kept of a word: "invented" and "inventor" meet.
_LONGEST_NUMBER = 16

# What makes a sentence a question is rare in documents, so it would weigh most and mean least.
_ASKING = re.compile(
    r"(?<!\S)(?:무엇|무슨|뭐|누구|누가|언제|어디|얼마|몇|며칠|어떤|어느|어떻게|왜(?!\w))\S*"
    r"|\b(?:wh(?:at|ich|om?|ose|en|ere|y)|how(?: many| much)?|did|do|does)\b"
    r"|(?<=\w)(?:인가요?|입니까|일까|[했됐][나는어습을지]\w*|[하되있](?:나요?|는가))\W*$"
    r"|(?:(?<=\w)[은는을를]|(?<=\w\w)(?:에서는?|에게|으로|[이가의에와과]))(?!\w)",
)
_SUBJECT = re.compile(r"\s*(\w{3,})[의은는]\s")


def question_terms(question: str) -> NDArray[np.uint32]:
    """Return a question's different terms, less its question words, particles and ending."""
    return np.unique(terms([" ".join(stems(question)) or question])[0])


def phrase_share(question: str, text: str) -> float:
    """The share of the question's neighbouring words that are neighbours in `text` too.

    Only this tells 대통령의 임기는 from 대통령이 임명하고, 그 임기는.
    """
    asked, joined = stems(question), "".join(stems(text))
    found = [one[-3:] + other[:2] in joined for one, other in pairwise(asked)]
    return sum(found) / max(len(found), 1)


def subject_share(question: str, text: str) -> float:
    """The share of the letter pairs of the question's subject that `text` has; 1 if it has none.

    The subject is a first word with a topic or possessive particle: 네이버 in 네이버의 창립자는?
    """
    subject = _SUBJECT.match(nfc(question).lower())
    if subject is None or not stems(subject[0]):
        return 1.0
    text = nfc(text).lower()
    found = [one + other in text for one, other in pairwise(subject[1])]
    return sum(found) / len(found)


def stems(text: str) -> list[str]:
    """The words of a text in lower case, less question words and particles."""
    return re.findall(r"\w+", _ASKING.sub("", nfc(text).lower()))


def terms(texts: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    """Return every term of `texts`, repeats included, and the index of the text of each."""
    folded = [nfc(text).lower().encode("utf-16-le", "replace") for text in texts]
    table, classes = _tables()
    codes = table[np.frombuffer(b"\0\0".join([*folded, bytes(2 * _LONGEST_NUMBER)]), "<u2")]
    kinds = classes[codes]
    begins = np.concatenate([[True], kinds[1:] != kinds[:-1]])
    syllabic = kinds == _SYLLABIC

    pairs = np.flatnonzero(syllabic[:-1] & syllabic[1:])
    firsts = np.flatnonzero(syllabic & begins)
    words = np.flatnonzero((kinds > _SYLLABIC) & begins)
    hashes = np.full(len(words), 2166136261, np.uint32)  # FNV-1a, over all words at once
    going = np.arange(len(words))
    for n in range(_LONGEST_NUMBER if len(words) else 0):
        hashes[going] = (hashes[going] ^ codes[words[going] + n]) * np.uint32(16777619)
        going = going[~begins[words[going] + n + 1]]
        if n + 1 == _STEM:
            going = going[kinds[words[going]] == _DIGIT]
        if not len(going):
            break

    keys = np.concatenate([codes[pairs] << 16 | codes[pairs + 1], codes[firsts], hashes])
    owners = np.arange(len(texts)).repeat([len(text) // 2 + 1 for text in folded])
    return keys, owners[np.concatenate([pairs, firsts, words])]


@cache
def _tables() -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """For each UTF-16 unit: itself with full-width forms narrowed, and its class."""
    table = np.arange(1 << 16, dtype=np.uint32)
    table[0xFF01:0xFF5F] -= 0xFEE0
    classes = np.zeros(1 << 16, np.uint8)
    for kind, ranges in _RANGES.items():
        for bounds in ranges:
            classes[ord(bounds[0]) : ord(bounds[1]) + 1] = kind
    return table, classes
