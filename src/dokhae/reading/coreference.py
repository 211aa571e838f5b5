"""Answering with a person's name where the reader chose a bare pronoun.

Each name shortly before the pronoun gets a salience, in the manner of Lappin and Leass (1994):
it gains for being a subject, near, often mentioned and of the pronoun's gender. The pronouns are
the personal ones of the third person singular. "It" and "they" are left as they are.
"""

import re
from bisect import bisect_right
from dataclasses import replace

from dokhae.documents import Document
from dokhae.documents.passage import Passage
from dokhae.reading.answer import Answer
from dokhae.text.normalize import nfc, normalize
from dokhae.text.sentences import sentence_around, sentence_spans

_PARTICLE = "(?:[는가를의도와]|(?:에게|한테|보다|처럼)[는도서]?)"
_PRONOUN = re.compile(
    f"(?:(?P<female>[Ss]he|[Hh]er(?:s|self)?|그녀)|[Hh](?:e|im|imself|is)|그){_PARTICLE}?"
)
_OBJECT = re.compile(r"(?i)him|그녀?(?:를|에게)")
_REACH = 2000  # characters before the pronoun
_SUBJECT, _SENTENCE_BACK, _MENTION, _GENDER, _LEAST = 2.0, 1.0, 0.5, 3.0, -6.0


def resolved(answer: Answer, context: Document | Passage) -> Answer:
    """`answer`, or its antecedent if it is a pronoun. `context` is where it was found.

    The evidence is then the antecedent's sentence, followed by the pronoun's.
    """
    if answer.start is None or answer.end is None or not _PRONOUN.fullmatch(nfc(answer.text)):
        return answer
    if isinstance(context, Passage):
        place = context.locate(answer.start, answer.end)
        span = place and antecedent(context.text, *place)
        if not (span and (quote := context.quote(*span))):
            return answer
        text, start, page, sentence = quote.text, quote.start, quote.page, quote.evidence
    elif span := antecedent(context.text, answer.start, answer.end):
        text, start = context.text[slice(*span)], span[0]
        page = bisect_right(context.pages, start) or None
        sentence = context.text[slice(*sentence_around(context.text, *span))]
    else:
        return answer
    evidence = answer.evidence if sentence in answer.evidence else f"{sentence} … {answer.evidence}"
    return replace(
        answer, text=text, start=start, end=start + len(text), page=page, evidence=evidence
    )


def antecedent(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Where the person is named whom `text[start:end]` stands for, if that is a pronoun."""
    from dokhae.text.people import Gender, Person, find_people  # slow to import, and seldom needed

    low = max(start - _REACH, 0)
    near = normalize(text[low : end + 12])
    start, end = near.from_original(start - low, end - low)
    pronoun = _PRONOUN.fullmatch(near.text, start, end)
    if not pronoun:
        return None
    starts = [first for first, _ in sentence_spans(near.text[:end])]
    opens = not any(map(str.isalnum, near.text[starts[-1] : start]))
    # 그 with no particle means "that", and He in mid-sentence is helium or a surname.
    if (pronoun[0] == "그" and not near.text[end : end + 1].isalpha()) or (
        pronoun[0][0].isupper() and not opens
    ):
        return None
    gender: Gender = "female" if pronoun["female"] else "male"
    people = find_people(near.text[:start])

    def salience(person: Person) -> float:
        back = len(starts) - bisect_right(starts, person.start)
        # In "Tom saw him", he is not Tom.
        subject = -1 if back == 0 and _OBJECT.match(near.text, start) else 1
        mentions = sum(person.is_called(other.text) for other in people)
        agrees = 0 if person.gender is None else 0.3 if person.gender == gender else -1
        return (
            person.likeness
            + _SUBJECT * subject * person.is_subject
            - _SENTENCE_BACK * back
            + _MENTION * min(mentions, 4)
            + _GENDER * agrees
        )

    best = max(people, key=salience, default=None)
    if best is None or salience(best) < _LEAST:
        return None
    fullest = max((p for p in people if p.is_called(best.text)), key=lambda p: len(p.text))
    first, last = near.to_original(fullest.start, fullest.end)
    return low + first, low + last
