"""Where a passage has the words of a question or a choice, whatever their endings.

Search's terms have no positions, and keep `walk` and `walked` apart. Here an English word is its
stem, and a Korean one the syllable pairs before its particle or ending.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from dokhae.text.sentences import sentence_spans

Floats = NDArray[np.float64]

WORD = re.compile(r"[가-힣]+|\d+(?:[.,]\d+)*|[^\W\d_가-힣]+(?:['’][a-z]{1,2}\b)?")
_MOST_STEMS = 256  # of a question or a choice; each costs an array as long as the passage
_ENDING = re.compile(
    r"(?<=.)(?:"
    r"(?:에서|에게|으로|부터|까지|보다|처럼|에|로)[는도의]?|[은는을를의와과도이가]"
    r"|(?:[하했되됐이였]|[되하이]?[었았였])?(?:다|나요?|는[가지]요?|[어아]요?|습니[다까]|을까요?|[고며면])"
    r"|[한된인](?:다|가요?|지)?|[합됩입]니[다까]|[할될일](?:까요?)?|[하되][는여기]|[해돼][도야서요]?"
    r")$"
)
_SUFFIX = re.compile(r"(?<=\w{3})(?:ing|ed|es|ly|(?<!s)s)$|(?<=\w\w)(?:ies|ied)$")
_GOES_ON = re.compile(r"[^\W가-힣]{2}|\d[.,]\d")  # a Korean particle or unit may follow
_JOINED = re.compile(r"[^\W가-힣]{2}|[가-힣]{2}|(?<=\d)[.,]\d")
_SPOKEN = "zero one two three four five six seven eight nine ten eleven twelve"
_IRREGULAR = (
    "eat ate eaten,go went gone goes going,get got,give gave given,take took taken,make made,"
    "see saw seen,say said,tell told,find found,buy bought,bring brought,think thought,run ran,"
    "come came,feel felt,fall fell,sit sat,leave left,keep kept,win won,lose lost,catch caught,"
    "throw threw,fly flew,ride rode,drive drove,write wrote written,sing sang,swim swam,meet met,"
    "know knew known,sleep slept,wake woke,wear wore,break broke broken,drink drank,hear heard,"
    "build built,grow grew,choose chose,begin began,hide hid,hold held,teach taught,sell sold,"
    "pay paid,send sent,child children,man men,woman women,mom mother,dad father"
)
_BASE = {form: forms[0] for forms in map(str.split, _IRREGULAR.split(",")) for form in forms}
_BASE |= {word: str(number) for number, word in enumerate(_SPOKEN.split())}
_EMPTY = re.compile(
    r"an?|the|[ia]s|a[mt]|are|was|were|be(?:en|ing)?|do(?:es)?|did|ha(?:[sd]|ve)|[wc]ould|should"
    r"|will|can|may|must|to|o[fnr]|i[nt]?|for|with|by|from|and|but|so|th(?:at|is|e[nmy]|ere|eir)"
    r"|s?he|hi[sm]|her|its|we|you|your|my|me|wh(?:at|ich|om?|ose|en|ere|y)|how|many|much|because"
    r"|(?:무엇|무슨|누구|누가|언제|어디|얼마|몇|어떤|어느|어떻|때문|그리고|그러나|하지만).*"
    r"|[있없않][다나는어었았습을으고지].*|[하되]?(?:나요?|는가|다)|[한된합됩입인][다가니].*|것.{0,3}"
    r"|[은는이가을를의에와과도수등및그왜할될한된안못돼]|돼요|에서|으로"
)


@lru_cache(1 << 14)
def stem(word: str) -> str:
    word = word.lower()
    if "가" <= word[0] <= "힣":
        return _ENDING.sub("", word, 1)
    word = re.split("['’]", word)[0].replace(",", "")
    word = _SUFFIX.sub("", _BASE.get(word, word))
    # hop(p)ing, bak(e), cit(y): what an ending changes is left out of the bare word too.
    return re.sub(r"(?<=[a-z]{2})[ey]$|(?<=([a-z]))\1$", "", word)


def content_words(text: str) -> list[str]:
    """The different stems of `text`, less question words, pronouns, auxiliaries and the like."""
    words = [word for word in WORD.findall(text) if not _EMPTY.fullmatch(word.lower())]
    return list(dict.fromkeys(map(stem, words)))[-_MOST_STEMS:]


def _pairs(word: str) -> list[str]:
    return [word[i : i + 2] for i in range(len(word) - 1)] if "가" <= word[0] <= "힣" else []


@dataclass(frozen=True)
class Words:
    """A normalised passage. `offsets` is `[words, 2]`, and `sentence` numbers each word's."""

    text: str
    offsets: NDArray[np.int64]
    sentences: list[tuple[int, int]]
    sentence: NDArray[np.int64]
    places: dict[str, list[int]]

    def matches(self, stems: list[str]) -> Floats:
        """`[stems, words]`: the share of each stem that each word has."""
        found = np.zeros((len(stems), len(self.offsets)))
        for row, each in zip(found, stems, strict=True):
            terms = _pairs(each) or [each]
            for term in terms:
                row[self.places.get(term, [])] += 1 / len(terms)
        return found

    def by_sentence(self, matches: Floats) -> Floats:
        """`[stems, words]` to `[stems, sentences]`, by each sentence's best word."""
        best = np.zeros((len(self.sentences), len(matches)))
        np.maximum.at(best, self.sentence, matches.T)
        return best.T


@lru_cache(4)  # a passage's questions come together
def words_of(text: str) -> Words:
    found = list(WORD.finditer(text))
    places = defaultdict(list)
    for number, word in enumerate(found):
        pairs = _pairs(word[0])
        for term in {word[0][0], *pairs} if pairs else {stem(word[0])}:
            places[term].append(number)
    offsets = np.array([word.span() for word in found], np.int64).reshape(-1, 2)
    sentences = sentence_spans(text)
    sentence = np.searchsorted([start for start, _ in sentences], offsets[:, 0], "right") - 1
    return Words(text, offsets, sentences, sentence, dict(places))


def rarity(matches: Floats) -> Floats:
    """`log(1 + 1 / count)` for each stem, as in MCTest's sliding window; an absent one counts 1."""
    weights: Floats = np.log1p(1 / matches.sum(1).clip(1))
    return weights


def occurrences(phrase: str, text: str) -> list[tuple[int, int]]:
    """Where `phrase` stands in `text`, other than inside a word or a number."""
    places, start = [], text.find(phrase)
    while start >= 0:
        end = start + len(phrase)
        if not (start and _JOINED.match(text, start - 1)) and not _GOES_ON.match(text, end - 1):
            places.append((start, end))
        start = text.find(phrase, end)
    return places
