"""The question that is left for a later hop.

"Where was the author of Starlight born?" becomes "Where was the Kim Haneul born?" once a first
sentence has said who that is. The grammar suffers, which an extractive reader hardly minds.
"""

import re

import numpy as np

from dokhae.search.terms import stems, terms
from dokhae.text.normalize import nfc

_ASKS = re.compile(
    r"(?i)\W*(?:(?:wh(?:at|ich|om?|ose|en|ere|y)|how)\b|무엇|무슨|뭐|누[구가]|언제|어[디떤느떻]|얼마|몇|며칠)"
)
_WORD = re.compile(r"\S+")
_SHORTEST = 4  # letters of an English word that counts


def asking_word(words: list[str]) -> int | None:
    """Which of a question's words asks. A "who" in the middle only opens a relative clause."""
    found = [n for n, word in enumerate(words) if _ASKS.match(word)]
    if not found:
        return None
    return found[0] if found[0] < 3 else found[-1]


def rewritten(question: str, settled: str, remaining: str, name: str) -> str:
    """Put `name` for the run of words that the `settled` text has and the `remaining` one lacks."""
    words = _WORD.findall(nfc(question))
    bare = [" ".join(stems(word.removesuffix("'s"))) for word in words]
    keys, owners = terms(bare)
    sizes = np.maximum(np.bincount(owners, minlength=len(words)), 1)
    before, after = (
        np.bincount(owners, np.isin(keys, terms([text])[0]), len(words)) / sizes > 0.5
        for text in (settled, remaining)
    )
    counts = [not word.isascii() or len(word) >= _SHORTEST or word.isdigit() for word in bare]
    gains = (before * 1.0 - after) * np.where(counts, 1, 0.2)
    if (asks := asking_word(words)) is not None:
        gains[asks : asks + 2] = -np.inf
    # Kadane's algorithm: the run with the greatest sum.
    best, total, start = (0.5, 0, 0), 0.0, 0
    for n, gain in enumerate(gains.tolist()):
        total, start = (total + gain, start) if total > 0 else (gain, n)
        if total > best[0]:
            best = total, start, n + 1
    _, first, last = best
    if first == last:
        return question
    return " ".join([*words[:first], name, *words[last:]]).rstrip("?") + "?"
