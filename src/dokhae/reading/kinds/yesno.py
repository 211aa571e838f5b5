"""A yes/no question: which sentence settles it, and whether that says yes or no.

The reader was taught that such a question has no span, so its margins are low. They still rank a
sentence on the subject above one that only shares a word, and are weighed with the shared words.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dokhae.reading.extractor import Extractor
from dokhae.reading.kinds.clues import is_negative, softmax
from dokhae.reading.kinds.detect import is_yes_no
from dokhae.reading.kinds.gather import Gathered
from dokhae.reading.kinds.weights import weights
from dokhae.reading.kinds.words import Floats, content_words, rarity, words_of

_CANDIDATES = 3  # sentences that the reader looks at
_LONGEST = 600  # characters of each
_SHORTEST = 30  # characters; a shorter line that states nothing is likely a heading
_STATES = re.compile(r"[.!다요음함\d]\W*$|[:|]|불가|금지|가능")
# These make a question of "whether", and the sentence that answers seldom repeats them.
_MODAL = re.compile(
    "가능|여부|수있|필요|허용|맞|사실|possibl|allow|permit|availabl|abl|ok|need|tru|any"
    "|get|tak|us|bring|받"
)
_CONTRAST = re.compile(
    r"\b(?:but|however|while|whereas|although)\b|;|지만|으나|되나,|반면|으며|[고며],"
)
_CELL = re.compile(r"[^|\s][^|\n]*(?<!\s)")
_VERDICTS = {
    True: ("yes", "true", "예", "네", "응", "참", "맞다", "맞습니다", "그렇다", "o"),
    False: ("no", "false", "아니오", "아니요", "아니", "아니다", "아닙니다", "거짓", "틀리다", "x"),
}


@dataclass(frozen=True)
class Sentence:
    """A sentence that may settle a question, with the clues to whether it does, and to "yes"."""

    start: int
    end: int
    settles: Floats
    verdict: Floats


def verdict_of(text: str) -> bool | None:
    """Whether `text` opens with a yes or a no; None if with neither."""
    opening = re.split("[,.!]", text.lower())[0]
    return next((verdict for verdict, words in _VERDICTS.items() if opening in words), None)


def verdicts(question: str, choices: Sequence[str]) -> list[bool | None] | None:
    """Which choices mean yes and no; or None, unless there is one of each."""
    meant = list(map(verdict_of, choices))
    if meant == [None, None] and is_yes_no(question):  # 가능하다, 불가능하다
        meant = [is_negative(choice) == is_negative(question) for choice in choices]
    return meant if meant.count(True) == meant.count(False) == 1 else None


def ranked(sentences: Sequence[Sentence]) -> list[tuple[float, Sentence]]:
    """Best first, each with the probability that it settles the question rather than none."""
    scores = [each.settles @ weights("settles") for each in sentences]
    chances = softmax(np.array([*scores, 0.0])).tolist()
    return sorted(zip(chances, sentences, strict=False), key=lambda pair: -pair[0])


def chance_of_yes(sentence: Sentence) -> float:
    return float(softmax(np.array([sentence.verdict @ weights("verdict"), 0]))[0])


def candidates(extractor: Extractor | None, question: str, gathered: Gathered) -> list[Sentence]:
    """The sentences that share the most with `question`. No extractor counts as margins of 0."""
    overlap = _Overlap(question, gathered)
    shown = [(question, overlap.shown(n)) for n in overlap.best]
    read = extractor.read(shown) if extractor else ([] for _ in shown)
    return [
        overlap.sentence(n, spans[0].margin if spans else 0)
        for n, spans in zip(overlap.best, read, strict=True)
    ]


class _Overlap:
    """What each sentence has of a question. `held` is `[stems, sentences]`."""

    def __init__(self, question: str, gathered: Gathered) -> None:
        self.question, self.words = question, words_of(gathered.text)
        stems, spans = content_words(question), self.words.sentences
        self.stems = [each for each in stems if not _MODAL.fullmatch(each)] or stems
        self.texts = [gathered.text[start:end][:_LONGEST] for start, end in spans]
        matches = self.words.matches(self.stems)
        self.held = held = self.words.by_sentence(matches)
        share = np.sqrt(rarity(matches))
        share /= share.sum() or 1
        # In a list of questions and answers, the answer leans on its question for every word.
        self.asks = np.array([text.endswith("?") for text in self.texts], bool)
        held[:, 1:] = np.maximum(held[:, 1:], held[:, :-1] * self.asks[:-1])
        body = np.array([not gathered.is_heading(*span) for span in spans], bool)
        self.coverage = share @ held * (body & ~self.asks)
        self.with_previous = share @ np.maximum(held, np.pad(held, [(0, 0), (1, 0)])[:, :-1])
        self.anywhere = share @ held.max(1, initial=0)
        order = np.argsort(-self.coverage - self.with_previous / 4, kind="stable")
        self.best: list[int] = order[self.coverage[order] > 0][:_CANDIDATES].tolist()

    def shown(self, n: int) -> str:
        return " ".join(self.texts[n - bool(n and self.asks[n - 1]) : n + 1])

    def sentence(self, n: int, margin: float) -> Sentence:
        text, stems, held = self.texts[n], self.stems, self.held[:, n]
        lacks_number = any(s[0].isdigit() and not h for s, h in zip(stems, held, strict=True))
        shared = [
            1,
            self.coverage[n],
            self.with_previous[n],
            self.anywhere,
            np.log1p((1 - self.held.max(1)).sum()),
            np.log1p(held.sum()),
            held[-1],  # what is asked usually comes last
            lacks_number and any(map(str.isdigit, text)),
            np.clip(margin / 10, -1.5, 1),
        ]
        # 대통령의 임기는… is about the president, and 원장은 대통령이 임명하고… is not.
        opens = [w for w in content_words(text) if len(w) > 1 and w.isalpha()][:1] == stems[:1]
        fragment = len(text) < _SHORTEST and not _STATES.search(text)
        settles = [*shared, opens, fragment, self.coverage[n] - self.coverage[self.best[0]]]
        start, end = _cell(self.words.text, *self.words.sentences[n], stems)
        clause = _clause(self.words.text[start:end], stems)
        opposed = is_negative(self.question) != is_negative(clause)
        # The longer the sentence, the likelier that its "not" is about something else.
        verdict = [*shared, opposed, 5 * opposed / len(text) ** 0.5]
        return Sentence(start, end, np.array(settles, np.float64), np.array(verdict, np.float64))


def _cell(text: str, start: int, end: int, stems: list[str]) -> tuple[int, int]:
    """Of a table row, the cell that is under the question's last word, or else the last cell."""
    cells = list(_CELL.finditer(text, start, end))
    if len(cells) < 2:
        return start, end
    return max(reversed(cells), key=lambda cell: stems[-1] in content_words(cell[0])).span()


def _clause(sentence: str, stems: list[str]) -> str:
    """The part of a sentence, between words such as "but", that has the most of `stems`."""
    clauses = _CONTRAST.split(sentence)
    return max(clauses, key=lambda each: len({*content_words(each)} & {*stems}))
