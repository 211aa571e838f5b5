"""A Korean question for one kind of quantity is not answered by another: pay is never five years.

A reader knows that 얼마 wants a number, and little of which unit.
"""

import re
from dataclasses import replace

from dokhae.reading.spans import Span

_PENALTY = 8.0  # of margin; a reader that is very sure may know better than these rules
_ASKED = {
    "money": r"(?:연봉|월급|급여|봉급|가격|금액|비용|예산|수당|\w[료금])"
    r"[은는이가] ?(?:\?|얼마[인야예입죠])",
    "time": r"언제|며칠|몇 ?(?:년|개월|시|분(?!의)|살)",
    "people": r"몇 ?명",
}
_UNITS = {
    "money": "원|달러|유로|엔",
    "time": "년|개월|월|일|주|시간|시|분|초|세|살",
    "people": "명|인",
}


def checked_quantities(question: str, spans: list[Span], text: str) -> list[Span]:
    """`spans` ranked again, with less margin for each that is a quantity of the wrong kind."""
    asked = [kind for kind, pattern in _ASKED.items() if re.search(pattern, question)]
    if len(asked) != 1:
        return spans
    others = "|".join(units for kind, units in _UNITS.items() if kind not in asked)
    wrong = re.compile(rf"\d[\d,. 만억조천년월]{{0,20}}(?:{others})")
    marked = [
        replace(span, margin=span.margin - _PENALTY)
        if wrong.fullmatch(text, span.start, span.end)
        else span
        for span in spans
    ]
    return sorted(marked, key=lambda span: -span.margin)
