"""Korean particles and question endings, in the form that the word before them calls for."""

import random
import re

from dokhae.text.hangul import is_syllable

_PAIRS = [("은", "는"), ("이", "가"), ("을", "를"), ("과", "와"), ("으로", "로"), ("이야", "야"),
          ("이에요", "예요"), ("이라고", "라고"), ("이지", "지")]  # fmt: skip
_FORMS = {form: pair for pair in _PAIRS for form in pair}
_PARTICLE = "|".join(sorted(_FORMS, key=len, reverse=True))
_RIEUL = 8
# The final consonant of each character as it is read aloud; 1 stands for any other than ㄹ.
_READ_FINALS = dict.fromkeys("036mn", 1) | dict.fromkeys("178l", _RIEUL)
_COPULAS = {"인가": 8, "인가요": 3, "입니까": 1, "이야": 1, "이에요": 1, "일까": 1}


def attach(word: str, particle: str) -> str:
    """`attach("책", "는")` is 책은, and `attach("서울", "으로")` is 서울로."""
    if particle not in _FORMS:
        return word + particle
    closed, opened = _FORMS[particle]
    if word == "누구" and closed == "이":
        return "누가"
    last = word.rstrip("\"')]’”》〉」』")[-1:].lower()
    final = (ord(last) - ord("가")) % 28 if is_syllable(last) else _READ_FINALS.get(last, 0)
    return word + (closed if final and (closed, final) != ("으로", _RIEUL) else opened)


def substitute(text: str, old: str, new: str) -> str:
    """Replace each `old` that begins a word, and fit the particle after it."""
    pattern = rf"(?<![^\W\d]){re.escape(old)}(?:({_PARTICLE})(?!\w))?"
    return re.sub(pattern, lambda found: attach(new, found[1] or ""), text)


def copula(word: str, rng: random.Random) -> str:
    """`word` as the predicate of a question, formal, polite or casual: 무엇인가, 뭐야."""
    [ending] = rng.choices(list(_COPULAS), list(_COPULAS.values()))
    return attach("뭐" if word == "무엇" and ending in _FORMS else word, ending)


def ask_value(topic: str, asking: str, rng: random.Random) -> str:
    """`임기는?` or `임기는 몇 년인가?`"""
    return attach(topic, "은") + ("?" if rng.random() < 0.35 else f" {copula(asking, rng)}?")
