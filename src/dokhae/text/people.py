"""The people that a text names, with their grammatical role and gender where these show."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from dokhae.text.names import Name, find_names
from dokhae.text.sentences import sentence_spans

Gender = Literal["female", "male"]

_FEMALE = re.compile(
    r"\b(?:Mrs|Ms|Miss|Lady|Dame|Queen|Princess|wife|mother|daughter|sister|aunt|actress|girlfriend"
    r"|Alice|Ann|Anne|Beth|Carol|Catherine|Charlotte|Claire|Dorothy|Edith|Eleanor|Elizabeth|Ellen"
    r"|Emily|Esther|Eve|Grace|Hannah|Helen|Irene|Jane|Janet|Jean|Jennifer|Jenny|Jill|Joan|Judy"
    r"|Karen|Kate|Katherine|Louise|Lucy|Margaret|Marie|Mary|Molly|Nancy|Rachel|Rose|Ruth|Sally"
    r"|Sarah|Sophie|Susan|아내|부인|어머니|딸|누나|언니|여동생|여왕|왕비|공주|여사)\b"
)
_MALE = re.compile(
    r"\b(?:Mr|Sir|Lord|King|Prince|husband|father|son|brother|uncle|boyfriend|Adam|Albert|Andrew"
    r"|Arthur|Ben|Bill|Bob|Charles|Daniel|David|Edward|Frank|George|Harry|Henry|Jack|James|Jim|Joe"
    r"|John|Joseph|Joshua|Mark|Michael|Mike|Paul|Peter|Pierre|Richard|Robert|Steve|Thomas|Tom"
    r"|Walter|William|남편|아버지|아들|형|오빠|남동생|왕자|장군)\b"
)
_FEMALE_LOOK = re.compile(
    r"[A-Z][a-z]+(?:a|elle|ette|ine|lyn)\b|[가-힣]{1,2}[희숙미혜은아자순경연]$"
)
_MALE_LOOK = re.compile(r"[가-힣]{1,2}[철준호훈석식수환혁욱근태]$")
_KOREAN_NAME = re.compile(
    r"[김이박최정강조윤장임한오서신권황안송류유전홍고문양손배백허남심노하곽성차주우구민나진]\w\w"
)
_RANK = re.compile(
    r" ?(?:씨|님|여사|선생|교수|박사|장군|대왕|감독|작가|대표|선수|기자|의원|대통령|[가-힣]{1,2}장)"
    r"님?(은|는|이|가|께서)?"
)
_ASIDE = re.compile(r" ?\([^()]{0,100}\)(은|는|이|가)?")
_SUBJECT_PARTICLES = ("은", "는", "이", "가", "께서")
_NO_PERSON = re.compile(
    r"(?:Mrs?|Ms|Dr|St|Prof|January|February|March|July|August|September|October|November|December"
    r"|\w+day|\w+ly|\w+ing|그녀?|그들|[이그]것|당시|이후|사람들?)$|\d"
)
_THING_BEFORE = re.compile(r"(?i)\b(?:the|an?|in|at|near|into|on) $")
_PREPOSITION_BEFORE = re.compile(r"(?i)\b(?:of|to|from|for|with|by) $")
_MODIFIER = re.compile(r"[자가인사장수관왕신던한된운온난]$")


@dataclass(frozen=True)
class Person:
    """A name at `start:end`. `likeness` is 0 if nothing shows whether it is a person's."""

    text: str
    start: int
    end: int
    likeness: float
    gender: Gender | None
    is_subject: bool

    def is_called(self, name: str) -> bool:
        """Whether `name` is all of this name, or its first or last word."""
        words = self.text.split()
        return name in (self.text, words[0], words[-1])


def find_people(text: str) -> list[Person]:
    """Return, in order, each mention in NFC `text` of what may be a person."""
    people: list[Person] = []
    for start, end in sentence_spans(text):
        before: Name | None = None
        has_subject = False
        for name in find_names(text[start:end]):
            name = name._replace(start=start + name.start, end=start + name.end)
            korean = "가" <= name.text[-1] <= "힣"
            person = _korean(text, name, before) if korean else _latin(text, name, has_subject)
            before = name
            if person and not _NO_PERSON.search(person.text):
                has_subject |= person.is_subject
                # "Curie" is whoever "Marie Curie" was.
                known = next((p for p in people if p.is_called(person.text)), person)
                likeness = max(person.likeness, known.likeness)
                gender = person.gender or known.gender
                people.append(replace(person, likeness=likeness, gender=gender))
    return people


def _latin(text: str, name: Name, has_subject: bool) -> Person | None:
    before = text[max(name.start - 12, 0) : name.start]
    gender, sure = _gender(name.text, " ".join([*before.split()[-1:], name.text.split()[0]]))
    if not sure and (
        _THING_BEFORE.search(before) or re.search(rf"\b{re.escape(name.text.lower())}\b", text)
    ):
        return None
    subject = not (has_subject or _PREPOSITION_BEFORE.search(before))
    return Person(name.text, name.start, name.end, float(sure), gender, subject)


def _korean(text: str, name: Name, before: Name | None) -> Person | None:
    start, particle = name.start, name.particle
    rank = None if particle else _RANK.match(text, name.end)
    if after := rank or (None if particle else _ASIDE.match(text, name.end)):
        particle = after[1] or ""
    native = bool(_KOREAN_NAME.fullmatch(name.text))
    # A foreign name has several words: 마리 퀴리.
    joins = before and before.end + 1 == start and not _MODIFIER.search(before.text)
    if before and joins and not native and not _KOREAN_NAME.fullmatch(before.text):
        start = before.start
    subject = particle in _SUBJECT_PARTICLES
    if not (subject or native or rank) or particle.startswith(("에서", "으로")) or particle == "에":
        return None
    if _RANK.fullmatch(name.text):
        return None
    around = [*text[max(start - 8, 0) : start].split()[-1:], rank[0].strip()[:2] if rank else ""]
    gender, sure = _gender(name.text if native else "", " ".join(around))
    likeness = 1.0 if sure or native or rank else 0.0 if start < name.start else -1.5
    return Person(text[start : name.end], start, name.end, likeness, gender, subject)


def _gender(name: str, cues: str) -> tuple[Gender | None, bool]:
    """The gender that a title, kinship word or first name tells, or else that `name` suggests."""
    if (female := bool(_FEMALE.search(cues))) != bool(_MALE.search(cues)):
        return "female" if female else "male", True
    return "female" if _FEMALE_LOOK.match(name) else "male" if _MALE_LOOK.match(
        name
    ) else None, False
