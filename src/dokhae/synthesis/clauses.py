"""The clause around a phrase, if it can stand alone as a question for that phrase."""

import re
from dataclasses import dataclass

from dokhae.synthesis.question import Phrase
from dokhae.synthesis.words import POSTPOSITIONS, Sentence, Word, ends_clause

TOPIC = ("은", "는")
SUBJECT = (*TOPIC, "이", "가")

_MOST_BEFORE, _MOST_AFTER = 8, 7  # words on each side of the answer
_POINTING = frozenset(
    ["그", "이", "그녀", "이것", "그것", "이러", "이런", "여기", "이때", "이러하"]
)
_OPENERS = frozenset(["또한", "즉", "특히", "이어", "또", "결국", "한편", "이후", "마찬가지로"])
_BOUNDS = frozenset(["이내", "이상", "이하", "동안", "미만"])
_ARGUMENT_PARTICLES = (*SUBJECT, "을", "를", "에", "에서", "에게", "에는", "")
_PARTS_OF_TIME = re.compile(
    "초|말|중순|[전중후]반|음력|기준|이[전후래]|당시|현재|경|무렵|[봄가여겨]"
)
# A common noun in any other role gives a question that nobody would ask.
_THING_PARTICLES = (*SUBJECT, "을", "를", "으로", "로", "이라고", "라고")


@dataclass(frozen=True)
class Clause:
    """`after` ends with the predicate, and is empty if the answer is the predicate."""

    before: list[Word]
    particle: str
    after: list[Word]
    past: bool

    @property
    def movable(self) -> bool:
        """Whether the answer is an argument of the predicate itself, and no word leans on it."""
        return (
            self.particle in _ARGUMENT_PARTICLES
            and not (self.before and self.before[-1].last.tag in ("JKG", "NNG", "NNP"))
            and self.after[0].morphemes[0].form not in (*POSTPOSITIONS, *_BOUNDS)
            and not any(word.last.tag in ("ETM", "ETN") for word in self.after)
            and not any("때문" in word.text for word in self.after)
        )

    def about(self, phrases: list[Phrase]) -> tuple[Phrase | None, Phrase | None]:
        """The clause's subject and, if that is a possessor, what it possesses."""
        starts = {word.morphemes[0].start for word in self.before}
        found = [
            phrase
            for word in self.before
            for phrase in phrases
            if word.particle in (*SUBJECT, "의")
            and word.morphemes[0].start < phrase.end <= word.last.start
            and phrase.start in starts
        ]
        return (found[0] if found else None), (found[-1] if found[1:] else None)


def clause_around(sentence: Sentence, answer: Phrase) -> Clause | None:
    inside = [
        n
        for n, word in enumerate(sentence)
        if any(answer.start <= m.start < answer.end for m in word.morphemes)
    ]
    if not inside or answer.category == "name":
        return None
    first, last = inside[0], inside[-1] + (answer.category == "reason")
    ends = [n for n in range(len(sentence)) if ends_clause(sentence, n)]
    stop = next((n for n in ends if n >= last), None)
    if stop is None or stop - last > _MOST_AFTER or len(sentence[stop].morphemes) < 2:
        return None
    opening = max((n + 1 for n in ends if n < first), default=0)
    particle, after = sentence[last].particle, sentence[last + 1 : stop + 1]
    before = _before(sentence, opening, first, particle)
    if before is None or not _can_be_asked(answer, sentence[last], before, after):
        return None
    # A clause that leads on to another takes its tense from the last.
    tensed = (*sentence[stop].morphemes, *sentence[-1].morphemes)
    return Clause(before, particle, after, any(m.tag == "EP" and "었" in m.form for m in tensed))


def _before(sentence: Sentence, opening: int, first: int, particle: str) -> list[Word] | None:
    """The clause's words before the answer, after the sentence's topic if they have none."""
    before = sentence[opening:first]
    # What modifies the answer itself would be left hanging: 수도인 [서울]을.
    if len(before) > _MOST_BEFORE or (before and before[-1].last.tag in ("ETM", "MM", "JC")):
        return None
    if opening and particle not in TOPIC and not any(word.particle in TOPIC for word in before):
        topic = next((n for n in range(min(opening, 4)) if sentence[n].particle in TOPIC), -1)
        before = sentence[: topic + 1] + before
    return [word for word in before if word.last.tag != "MAJ" and word.text not in _OPENERS]


def _can_be_asked(answer: Phrase, own: Word, before: list[Word], after: list[Word]) -> bool:
    for word in (*before, own, *after):
        lead = word.morphemes[0]
        if word.listed or (lead.form in _POINTING and lead.tag != "NNP"):
            return False
    rest = [m.tag for m in own.morphemes if m.start >= answer.end and m.tag[0] != "S"]
    if rest[:1] == ["VCP"] or not after:
        return rest[:1] == ["VCP"] and not after
    if answer.category == "reason":
        return True
    if any(tag[0] != "J" for tag in rest):
        return False
    if answer.category == "thing":
        modified = bool(before) and before[-1].last.tag[0] != "J"
        nested = any(word.is_verbal and word.last.tag != "EC" for word in after[:-1])
        nested = nested or after[0].morphemes[0].form in POSTPOSITIONS
        return own.particle in _THING_PARTICLES and not modified and not nested
    if answer.category in ("date", "year"):
        whole = not _PARTS_OF_TIME.match(after[0].text)
        return own.particle in ("에", "에는", "부터", "까지") or (not rest and whole)
    return bool(rest) or after[0].morphemes[0].form in _BOUNDS
