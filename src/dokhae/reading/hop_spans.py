"""The spans that chains of sentences offer, and how good each is.

The reader reads a chain's topics as one text, and then each alone, with the part of the question
that the others settle replaced by the bridge. A span's score is linear in `FEATURES`;
recipes/fit_hops.py fits the weights.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dokhae.reading.answer import Answer
from dokhae.reading.extractor import Extractor
from dokhae.reading.joined import Joined
from dokhae.reading.rewriting import rewritten
from dokhae.search.chains import Chain
from dokhae.search.facts import Fact, Topic, folded, mentions
from dokhae.text.normalize import nfc

FEATURES = {
    "best margin": 0.25,
    "margin in a whole chain": 0.10,
    "margin after a bridge": 0.11,
    "best chain through its sentence": 0.03,
    "best chain through its topic": 0.45,
    "words from the question": -0.75,
    "is a bridge": 0.23,
    "is a bridge, and the question opens by asking which": 1.05,
    "is a bridge, and the question asks for something of it": -0.55,
    "lacks the number asked for": -1.30,
    "is a number, and a name is asked for": -0.39,
    "long": -0.76,
}
WEIGHTS = np.array(list(FEATURES.values()))
_CHAINS, _CLOSE = 2, 3.0  # chains that are read, if their scores are this close to the best
_FAR = 8.0  # a chain that is further behind counts as no worse
_SPANS = 4  # from each reading
_ABSENT = -5.0  # the margin of a span that a kind of reading did not offer
_WHOLE, _AFTER, _BEFORE = range(3)
_ASKS_NUMBER = re.compile(
    r"(?i)^\W*when\b|\b(?:how (?:many|much|long|old)|wh(?:at|ich) (?:year|date))\b"
    r"|언제|몇|얼마|며칠"
)
_HAS_NUMBER = re.compile(
    r"(?i)\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|\w+teen|tw[ei]\w+|hundred)\b"
    r"|^(?:한|두|세|네|다섯|여섯|일곱|여덟|아홉|열)"
)
_ASKS_NAME = re.compile(r"(?i)^\W*(?:who|where)\b|\bwhom?\W*$|누[구가]|어디")
_OPENS_WHICH = re.compile(r"(?i)\W*(?:\w+ )?(?:which|who|what(?! (?:is|was|are|were|year)))\b")
_OPENS_ATTRIBUTE = re.compile(r"(?i)\W*wh(?:o|at) (?:is|was) the (?!name)\w+ of\b")


@dataclass(frozen=True)
class Candidate:
    """An answer in `fact`, the best chain through that, and the reader's best margin for it."""

    answer: Answer
    fact: Fact
    chain: Chain
    margin: float
    features: NDArray[np.float64]


def read_chains(
    extractor: Extractor, question: str, chains: list[Chain], max_length: int
) -> list[Candidate]:
    """Read the best of ranked `chains`. Return spans with different words, best first."""
    through: dict[Fact | Topic, Chain] = {}
    for chain in reversed(chains):
        through |= {key: chain for fact in chain.facts for key in (fact, fact.topic)}
    facts = [key for key in through if isinstance(key, Fact)]

    readings = list(dict.fromkeys(_readings(question, chains)))
    read = extractor.read([(asked, joined.text) for _, asked, joined in readings], max_length)
    places: dict[str, list[tuple[Answer, Fact]]] = {}
    margins: dict[str, list[float]] = {}
    for (kind, _, joined), spans in zip(readings, read, strict=True):
        for span in spans[:_SPANS]:
            if not (placed := joined.place(span.start, span.end)):
                continue
            fact = next(filter(placed.is_in, facts), None)
            if fact and (words := folded(placed.answer.text).removeprefix(" the").strip()):
                places.setdefault(words, []).append((placed.answer, fact))
                best = margins.setdefault(words, [-np.inf] * 3)
                best[kind] = max(best[kind], span.margin)

    found = []
    for words, each in places.items():
        answer, fact = max(each, key=lambda place: through[place[1]].score)
        features = [
            margin := max(margins[words]),
            *(max(margins[words][kind], _ABSENT) for kind in (_WHOLE, _AFTER)),
            *(max(through[key].score - chains[0].score, -_FAR) for key in (fact, fact.topic)),
            *_looks(nfc(question), nfc(answer.text), through[fact]),
        ]
        found.append(Candidate(answer, fact, through[fact], margin, np.array(features)))
    return sorted(found, key=lambda candidate: -candidate.features @ WEIGHTS)


def _readings(question: str, chains: list[Chain]) -> Iterator[tuple[int, str, Joined]]:
    """What to read: the kind of reading, the question and the text."""
    best: dict[frozenset[Topic], Chain] = {}
    for chain in chains:
        if len(best) == _CHAINS or chain.score < chains[0].score - _CLOSE:
            break
        best.setdefault(frozenset(fact.topic for fact in chain.facts), chain)
    for chain in best.values():
        yield _WHOLE, question, Joined.of(chain.facts)
        for n, fact in enumerate(chain.facts if chain.bridges else ()):
            settled = " ".join(other.searched for other in chain.facts[:n] or chain.facts[1:])
            name = (n and chain.bridges[n - 1]) or next(iter(fact.topic.titles), "")
            asked = rewritten(question, settled, fact.searched, name)
            yield _AFTER if n else _BEFORE, asked, Joined.of([fact])


def _looks(question: str, text: str, chain: Chain) -> list[float]:
    """The features that a span has by its words alone."""
    words = folded(text).split()
    bridges = [folded(name) for name in chain.bridges if name]
    bridge = any(mentions(folded(text), name) or mentions(name, folded(text)) for name in bridges)
    attribute = bool(_OPENS_ATTRIBUTE.match(question))
    return [
        (sum(mentions(folded(question), f" {word} ") for word in words) / len(words)) ** 2,
        bridge,
        bridge and not attribute and bool(_OPENS_WHICH.match(question)),
        bridge and attribute,
        bool(_ASKS_NUMBER.search(question)) and not _HAS_NUMBER.search(text),
        bool(_ASKS_NAME.search(question)) and text[0].isdigit(),
        np.log(max(len(words) / 3, 1)),
    ]
