"""A passage's sentences and rows, each with what it is about and the names that it mentions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from dokhae.documents.passage import Passage
from dokhae.search.collection import searched_text
from dokhae.search.terms import stems
from dokhae.text.names import find_names
from dokhae.text.normalize import nfc
from dokhae.text.sentences import sentence_spans

_QUALIFIER = re.compile(r"\s*(?:\(.*|, .*)$")  # Mercury (planet); Paris, Texas
_LONG_WORD = re.compile(r"\b[a-z][a-z\d_-]{4,40}\b")
_LINE = re.compile(r"[^\n]+")


@lru_cache(1024)
def folded(text: str) -> str:
    """The words of `text` in lower case, with a space before and after each."""
    return " ".join(["", *re.findall(r"\w+", nfc(text).lower()), ""])


def mentions(text: str, name: str) -> bool:
    """Whether `folded` text has a `folded` name. A Korean particle may follow it."""
    at = text.find(name[:-1]) if len(name) > 2 else -1
    while at >= 0:
        after = text[at + len(name) - 1]
        if after == " " or "가" <= after <= "힣":
            return True
        at = text.find(name[:-1], at + 1)
    return False


def title_share(titles: Iterable[str], text: str) -> float:
    """1 if `folded` text mentions one of `titles`; else at most half, by the words that it has."""
    best = 0.0
    for title in map(folded, titles):
        if mentions(text, title):
            return 1.0
        found = [mentions(text, f" {word} ") for word in title.split() if word[3:] or word > "z"]
        best = max(best, sum(found) / (2 * len(found) or 1))
    return best


@dataclass(frozen=True, eq=False)
class Topic:
    """The sentences at `passage.text[start:end]`, which are about what `titles` name."""

    passage: Passage
    start: int
    end: int
    titles: tuple[str, ...]

    @cached_property
    def searched(self) -> str:
        return searched_text(self.passage, self.passage.text[self.start : self.end])


@dataclass(frozen=True, eq=False)
class Fact:
    """The sentence or table row at `passage.text[start:end]`."""

    topic: Topic
    start: int
    end: int

    @property
    def passage(self) -> Passage:
        return self.topic.passage

    @cached_property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @cached_property
    def searched(self) -> str:
        """The text with its topic, for which a sentence may have only a pronoun or nothing."""
        return " ".join([*self.topic.titles, searched_text(self.passage, self.text)])

    @cached_property
    def words(self) -> str:
        return folded(self.text)

    @cached_property
    def names(self) -> list[str]:
        """Where capitals mark next to nothing, as in notes on software, any longer word will do."""
        names = [name.text for name in find_names(nfc(self.text))]
        return list(dict.fromkeys(names if names[1:] else names + _LONG_WORD.findall(self.text)))


def split_facts(passage: Passage) -> list[Fact]:
    """Cut a passage into facts. A row or paragraph opens a topic, and so may a sentence."""
    head = passage.text[: passage.body_start].split(";\n")
    headings = [_QUALIFIER.sub("", nfc(line)) for line in reversed(head) if line]
    runs: list[list[tuple[int, int]]] = []
    for line in _LINE.finditer(passage.text, passage.body_start):
        opening = None
        for start, end in [(0, len(line[0]))] if passage.rows else sentence_spans(line[0]):
            sentence = line[0][start:end]
            if opening is None or _turns(opening, sentence, headings):
                runs.append([])
                opening = sentence
            runs[-1].append((line.start() + start, line.start() + end))
    facts = []
    for run, following in zip(runs, [*runs[1:], [(len(passage.text), 0)]], strict=False):
        start, end = run[0][0], following[0][0]
        text = passage.text[start:end]
        # A title that the text never uses, such as a file's name, says little of what it is about.
        described = len(runs) == 1 and not passage.rows and title_share(headings, folded(text)) > 0
        subject = None if described else _subject(passage.text[slice(*run[0])], passage.rows)
        titles = tuple(dict.fromkeys(filter(None, [subject, *headings])))
        topic = Topic(passage, start, end, titles)
        facts += [Fact(topic, *span) for span in run]
    return facts


def _turns(opening: str, sentence: str, headings: list[str]) -> bool:
    """Whether `sentence` leaves the topic that `opening` began.

    It does if it says the same of something else, as in a staff list, or if it takes up a name
    from `opening` in a text that has no title to hold it together.
    """
    subject, before = _subject(sentence), _subject(opening)
    first, second = stems(opening), stems(sentence)
    shared = sum(a == b for a, b in zip(first, second, strict=False))
    if abs(len(first) - len(second)) <= 2 and 3 * shared >= max(len(first), len(second), 1):
        return subject not in (None, before) or second[0] == "the"
    if not subject or title_share([before or ""], folded(subject)):
        return False
    return mentions(folded(opening), folded(subject)) and not title_share(headings, folded(opening))


def _subject(sentence: str, is_row: bool = False) -> str | None:
    """A row's first value, or the name that a sentence begins with."""
    sentence = nfc(sentence)
    if is_row:
        cell = sentence.rstrip(";").partition(" | ")
        return cell[0].rpartition(": ")[2] if cell[1] else cell[0].partition(": ")[0]
    if word := _LONG_WORD.match(sentence):
        return word[0]
    for name in find_names(sentence):
        if name.is_proper:
            return name.text if len(sentence[: name.start].split()) <= 2 else None
        if name.particle:
            return name.text if name.particle in ("은", "는", "이", "가", "의") else None
    return None
