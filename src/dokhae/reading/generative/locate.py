"""Finding a generated answer in the text that it was read from.

A tokenizer may lose case, spacing, compatibility forms and rare characters, so those may differ.
"""

import re
import unicodedata
from itertools import pairwise

from dokhae.reading.generative.prompts import UNKNOWN
from dokhae.search.terms import stems
from dokhae.text.normalize import normalize
from dokhae.text.sentences import sentence_around

_INSIDE = re.compile(r"(?<=[0-9])[0-9]|(?<=[A-Za-zÀ-ÖØ-öø-ɏ])[A-Za-zÀ-ÖØ-öø-ɏ]")


def splits_word(text: str, at: int) -> bool:
    """Whether `at` is inside a number or a Latin word: `5년` does not occur in `15년`."""
    return bool(_INSIDE.match(text, at))


def occurrences(answer: str, passage: str, question: str) -> list[tuple[int, int]]:
    """Where `answer` stands in `passage`: exact matches first, and among equals the one whose
    sentence has most of the question's words.
    """
    seen = normalize(passage)
    text = seen.text
    folds = list(map(_fold, text))
    origin = [n for n, fold in enumerate(folds) for _ in fold]
    letters = [c for c in "".join(map(_fold, answer)) if not c.isspace()]
    pattern = r"\s*+".join(
        # An unknown token is a mark, or the characters beyond ASCII up to the next known one.
        rf"(?:[^\s -~{re.escape(after)}]++|[^\s\w])" if letter == UNKNOWN else re.escape(letter)
        for letter, after in pairwise([*letters, " "])
    )
    spans = [
        (origin[match.start()], origin[match.end() - 1] + 1)
        for match in re.finditer(pattern, "".join(folds))
        if letters
    ]
    spans = [span for span in spans if not any(splits_word(text, at) for at in span)]
    asked = set(stems(question))

    def fit(span: tuple[int, int]) -> tuple[bool, bool, int]:
        low, high = sentence_around(text, *span)
        opens_word = not text[span[0] - 1 : span[0]].isalpha()
        return text[slice(*span)] == answer, opens_word, len(asked & set(stems(text[low:high])))

    if len(spans) > 1:
        spans.sort(key=fit, reverse=True)
    return [seen.to_original(*span) for span in spans]


def _fold(character: str) -> str:
    return unicodedata.normalize("NFKC", character).casefold()
