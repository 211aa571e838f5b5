"""Questions that offer two things, each described in its own document: "Which is older, A or B?"

The reader is asked for each one's year or amount, and the two are compared. With no word of
comparison, the answer is the one whose passage has more of the question's other words.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from dokhae.reading.extractor import Extractor
from dokhae.search.chains import Chain
from dokhae.search.facts import Fact, folded, mentions, title_share
from dokhae.search.terms import stems
from dokhae.text.names import find_names
from dokhae.text.normalize import nfc

_OR = re.compile(r"""(?i)["”』」]?(?:,? or (?:the |an? )?|,? ?(?:아니면|또는) )["“『「]?""")
_AND = re.compile(r"""(?i)["”』」]?(?: and (?:the )?|[와과,] ?)["“『「]?""")
_AMONG = re.compile(
    r"(?i)^\W*(?:(?:in )?between|of|out of)\b.*\b(?:which|who)\b|\s(?:중|가운데)(?:에서?)?\b"
)
_FILLER = re.compile(
    r"(?i)\b(?:or|and|between|out|is|was|were|has|had|have|중에?서?|가운데|더|곳|것)\b"
)
_CUES = re.compile(
    r"(?i)\b(?:(?P<early>first|earli\w+|older|oldest|elder|before|먼저|오래\w*|일찍)"
    r"|(?P<late>later|last|latest|(?:more|most) recent\w*|younge\w+|newe\w+|나중\w*|최근\w*|늦게)"
    r"|(?P<much>more|most|(?:larg|bigg|high|long|tall|great|heavi)e(?:r|st)|많\w+|높\w+|넓\w+|비싼|큰|긴)"
    r"|(?P<little>less|least|(?:few|small|low|short|cheap)e(?:r|st)|적[은나게]|낮\w+|작[은나]|짧\w+|싼))\b"
)
_YEAR = re.compile(r"(?<![\d,.])(?:1\d|20)\d\d(?!\d)")
_NUMERALS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_UNITS = {
    "천": 1e3,
    "만": 1e4,
    "억": 1e8,
    "조": 1e12,
    "thousand": 1e3,
    "million": 1e6,
    "billion": 1e9,
}
_AMOUNT = re.compile(
    rf"(\d[\d,]*(?:\.\d+)?|\b(?:{'|'.join(_NUMERALS)})\b) ?((?:{'|'.join(_UNITS)})*) ?"
)
_SURE, _UNSURE = 9.0, 1.0  # margins


@dataclass(frozen=True)
class Side:
    """One of the things compared, as the question names it, and the fact that speaks for it."""

    name: str
    fact: Fact
    margin: float


def compare(extractor: Extractor, question: str, chains: Sequence[Chain]) -> list[Side]:
    """Return both sides, the answer first, or none if the question is not of this kind."""
    facts = [chain.facts[0] for chain in chains if len(chain.facts) == 1]
    question = nfc(question)
    if not (offer := _offer(question, facts)):
        return []
    names, rest = offer
    found = [max(facts, key=lambda fact: _aboutness(fact, name)) for name in names]
    if found[0].topic is found[1].topic or not all(map(_aboutness, found, names)):
        return []
    cue = _CUES.search(rest)
    rest = " ".join(_FILLER.sub("", " ".join(stems(_CUES.sub("", rest)))).split())
    values: list[float | None]
    if cue is None:
        values = [
            sum(mentions(folded(fact.topic.searched), f" {word} ") for word in rest.split())
            for fact in found
        ]
    else:
        dated = cue.lastgroup in ("early", "late")
        jobs = [
            (_asking(name, rest, cue[0], dated), fact.topic.searched)
            for name, fact in zip(names, found, strict=True)
        ]
        values = []
        for n, ((_, text), spans) in enumerate(zip(jobs, extractor.read(jobs), strict=True)):
            said = [*(text[span.start : span.end] for span in spans[:3]), text if dated else ""]
            numbers = ((words, _number(nfc(words), dated)) for words in said)
            words, value = next((pair for pair in numbers if pair[1] is not None), ("", None))
            values.append(value and (-value if cue.lastgroup in ("early", "little") else value))
            stating = (f for f in facts if f.topic is found[n].topic and words in f.text)
            found[n] = next(stating, found[n])
    one, other = values
    margin = _UNSURE if one is None or other is None or one == other else _SURE
    swap = other is not None and (one is None or other > one)
    order = [1, 0] if swap else [0, 1]
    return [Side(names[n], found[n], m) for n, m in zip(order, (margin, -margin), strict=True)]


def _offer(question: str, facts: Sequence[Fact]) -> tuple[list[str], str] | None:
    """The two names that the question offers, and the rest of it."""
    spans = {(name.start, name.end) for name in find_names(question)}
    for title in {title for fact in facts for title in fact.topic.titles if len(title) > 1}:
        if (start := question.lower().find(title.lower())) >= 0:
            spans.add((start, start + len(title)))
    joints = [_OR, _AND] if _AMONG.search(question) else [_OR]
    pairs = [
        (one, other)
        for one in sorted(spans)
        for other in sorted(spans)
        if any(joint.fullmatch(question, one[1], other[0]) for joint in joints)
    ]
    if not pairs:
        return None
    one, other = max(pairs, key=lambda pair: pair[1][1] - pair[0][0])
    names = [question[slice(*one)], question[slice(*other)]]
    return names, f"{question[: one[0]]} {question[other[1] :]}"


def _aboutness(fact: Fact, name: str) -> float:
    """How well the title of `fact` and `name` agree, both ways; a mere mention counts a little."""
    titles = fact.topic.titles
    back = max((title_share([name], folded(title)) for title in titles), default=0)
    return title_share(titles, folded(name)) + back + 0.3 * mentions(fact.words, folded(name))


def _asking(name: str, rest: str, cue: str, dated: bool) -> str:
    if any("가" <= letter <= "힣" for letter in rest + cue):
        return f"{name} {rest} {'언제' if dated else '얼마'}인가?"
    if dated:
        return f"When was {name} {rest or 'born'}?"
    return f"How many {rest} does {name} have?"


def _number(text: str, dated: bool) -> float | None:
    """A year, or an amount: 1억 2천만 is 120,000,000."""
    if dated:
        year = _YEAR.search(text)
        return float(year[0]) if year else None
    total, end = None, None
    for match in _AMOUNT.finditer(text.lower()):
        if end not in (None, match.start()):
            break
        digits, units = match.groups()
        value = (
            _NUMERALS.index(digits) + 1.0 if digits.isalpha() else float(digits.replace(",", ""))
        )
        for unit, size in _UNITS.items():
            value *= size if unit in units else 1
        total, end = (total or 0) + value, match.end() if units else -1
    return total
