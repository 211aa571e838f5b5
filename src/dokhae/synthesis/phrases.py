"""The phrases of a sentence that can be asked for, and the words that ask for each kind."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from dokhae.synthesis.question import Phrase
from dokhae.synthesis.words import Morpheme, Sentence


class Asking(NamedTuple):
    """Question words, and the nouns that head a relative clause: 누가 만들었나, 만든 사람은."""

    words: tuple[str, ...]
    heads: tuple[str, ...] = ()


ASKING = {
    "year": Asking(("언제", "몇 년도", "몇 년"), ("해", "연도", "년도")),
    "date": Asking(("언제",), ("때", "날", "시기")),
    "person": Asking(("누구",), ("사람", "인물")),
    "country": Asking(("어느 나라", "어디"), ("나라", "국가")),
    "place": Asking(("어디",), ("곳", "장소", "지역")),
    "body": Asking(("어디", "어느 기관"), ("곳", "기관", "단체")),
    "title": Asking(("무엇", "어떤 작품"), ("작품", "것")),
    "thing": Asking(("무엇",), ("것",)),
    "reason": Asking(("왜",), ("이유", "까닭")),
}
_UNITS = (
    "개월|개국|시간|달러|차례|마리|km|kg|세|분(?!의)|[명인개살위회번%m원척권편점배톤장곡일년층]"
)
_PATTERNS = {
    "date": r"(?:\d{3,4}년 )?\d{1,2}월(?: \d{1,2}일)?|\d{1,2}세기|\d{3}0년대",
    "year": r"(?:기원전 \d{1,4}|\d{3,4})년",
    "number": rf"\d[\d,.]*(?:[만억조천] ?[\d,]*)*여? ?(?P<unit>{_UNITS})",
    "title": r"(?<=[《〈「『])[^》〉」』\n]{2,30}(?=[》〉」』])",
}
_VALUE = re.compile(
    r"(?<![\w,.])(?:" + "|".join(f"(?P<{name}>{p})" for name, p in _PATTERNS.items()) + ")"
)
_NOMINAL = ("NNG", "NNP", "SL", "SH", "SN", "XPN", "XSN", "NR")
_SUFFIXES = {
    "country": re.compile(r".(?:왕국|제국|공화국|나라)$|^.국$"),
    "body": re.compile(r"..(?:학교|회사|협회|위원회|은행|재단|연구소|법원|정부|공사|센터|그룹)$"),
    "person": re.compile(r".(?:[^공광시극농현입]장|장관|의원|위원|대통령|총리|대왕|황제|왕|교수)$"),
}
_TITLES = frozenset(["씨", "장군", "대통령", "왕", "교수", "감독", "선수", "황제", "박사", "총리"])
_FULL_NAME = re.compile("[김이박최정강조윤장임한오서신권황안송홍유]..")
_NO_PHRASE = re.compile(
    r"[,(·\n]|적$|이후 |반면 "
    r"|(?:^| )(?:하나|처음|이후|이전|최초|경우|일부|대부분|정도|보통|현재|지금|당시|가운데|사이)$"
)
_LONGEST = 20


def asking(category: str) -> Asking:
    if category in ASKING:
        return ASKING[category]
    if category in ("원", "달러"):
        return Asking(("얼마",), ("금액",))
    return Asking(({"일": "며칠", "인": "몇 명"}.get(category, f"몇 {category}"),))


def value_category(text: str) -> str:
    """The category of a table's value, which has no grammar around it."""
    found = _VALUE.match(text)
    return _category(found) if found else "thing"


class Names:
    """Tells people from places by how a corpus uses each name: 에게 follows one, 에서 the other."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._votes: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            morphemes = [morpheme for word in sentence for morpheme in word.morphemes]
            for name, after in pairwise(morphemes):
                if name.tag != "NNP":
                    continue
                if after.form in _TITLES or after.form == "에게":
                    self._votes[name.form]["person"] += 1
                elif after.form in ("에서", "에", "지역", "출신", "남부", "북부"):
                    self._votes[name.form]["place"] += 1
                elif after.form in ("군", "왕국", "제국", "국민"):
                    self._votes[name.form]["country"] += 2

    def category(self, name: str) -> str:
        if votes := self._votes.get(name):
            return votes.most_common(1)[0][0]
        return "person" if _FULL_NAME.fullmatch(name) else "name"


def find_phrases(text: str, sentence: Sentence, names: Names) -> list[Phrase]:
    """Dates, amounts, titles, reasons and noun phrases. A "name" is one of unknown kind."""
    low, high = sentence[0].morphemes[0].start, sentence[-1].last.end
    ends = {morpheme.end for word in sentence for morpheme in word.morphemes}
    values = [
        Phrase(*found.span(), _category(found))
        for found in _VALUE.finditer(text, low, high)
        if found.end() in ends  # 5세트 is no age
    ]
    nouns = [
        phrase
        for phrase in _noun_phrases(text, sentence, names)
        if not any(value.start < phrase.end and phrase.start < value.end for value in values)
    ]
    return values + nouns


def _category(found: re.Match[str]) -> str:
    return found["unit"] or next(name for name in _PATTERNS if found[name])


def _by_suffix(text: str) -> str | None:
    return next((name for name, suffix in _SUFFIXES.items() if suffix.search(text)), None)


def _noun_phrases(text: str, sentence: Sentence, names: Names) -> Iterator[Phrase]:
    """Runs of nouns up to a particle or the copula."""
    run: list[Morpheme] = []
    for word in sentence:
        for morpheme in word.morphemes:
            if morpheme.tag in _NOMINAL and (run or morpheme is word.morphemes[0]):
                run.append(morpheme)
                continue
            reason = morpheme.form == "때문"
            if run and (morpheme.tag[0] == "J" or morpheme.tag == "VCP" or reason):
                last = run[-2] if run[-1].form == "들" and run[1:] else run[-1]
                words = text[run[0].start : last.end]
                if 2 <= len(words) <= _LONGEST and not _NO_PHRASE.search(words):
                    own = names.category(last.form) if last.tag == "NNP" else "thing"
                    category = "reason" if reason else _by_suffix(words) or own
                    yield Phrase(run[0].start, last.end, category)
            run = []
