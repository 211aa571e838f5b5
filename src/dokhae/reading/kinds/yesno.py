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
# These make a question of "whether", and the sentence that answers seldom repeats them.
_MODAL = re.compile(
    "가능|여부|수있|필요|허용|맞|사실|possibl|allow|permit|availabl|abl|ok|need|tru|any"
    "|get|tak|us|bring|받"
)
_CONTRAST = re.compile(
    r"\b(?:but|however|while|whereas|although)\b|;|지만|으나|되나,|반면|으며|[고며],"
)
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


def verdicts(question: str, choices: Sequence[str]) -> list[bool | None] | None:
    """Which choices mean yes and no; or None, unless there is one of each."""
    meanings = {word: verdict for verdict, words in _VERDICTS.items() for word in words}
    meant = [meanings.get(re.split("[,.!]", choice.lower())[0]) for choice in choices]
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
    words, stems = words_of(gathered.text), content_words(question)
    stems = [each for each in stems if not _MODAL.fullmatch(each)] or stems
    matches = words.matches(stems)
    held, share = words.by_sentence(matches), np.sqrt(rarity(matches))
    share /= share.sum() or 1
    texts = [gathered.text[start:end][:_LONGEST] for start, end in words.sentences]
    # In a list of questions and answers, the answer leans on its question for every word.
    asks = np.array([text.endswith("?") for text in texts], bool)
    held[:, 1:] = np.maximum(held[:, 1:], held[:, :-1] * asks[:-1])
    leaning = np.maximum(held, np.roll(held, 1, 1) * (np.arange(len(texts)) > 0))
    body = np.array([not gathered.is_heading(*span) for span in words.sentences], bool)
    coverage = share @ held * (body & ~asks)
    order = np.argsort(-coverage - share @ leaning / 4, kind="stable")
    best = order[coverage[order] > 0][:_CANDIDATES].tolist()
    shown = [f"{texts[n - 1]} {texts[n]}" if n and asks[n - 1] else texts[n] for n in best]
    read = extractor.read((question, text) for text in shown) if extractor else ([] for _ in best)

    anywhere = held.max(1, initial=0)
    numbers = np.array([each[0].isdigit() for each in stems], bool)
    sentences = []
    for n, spans in zip(best, read, strict=True):
        margin = float(np.clip(spans[0].margin / 10, -1.5, 1)) if spans else 0.0
        other_number = (numbers & (held[:, n] == 0)).any() and bool(re.search(r"\d", texts[n]))
        fragment = len(texts[n]) < 30 and not re.search(
            r"[.!다요음함\d]\W*$|[:|]|불가|금지|가능", texts[n]
        )
        shared = [
            1,
            coverage[n],
            share @ leaning[:, n],
            share @ anywhere,
            np.log1p((1 - anywhere).sum()),
            np.log1p(held[:, n].sum()),
            held[-1, n],
            other_number,
            margin,
        ]
        opposed = is_negative(question) != is_negative(_clause(texts[n], stems))
        # 대통령의 임기는… is about the president, and 원장은 대통령이 임명하고… is not.
        opens = [w for w in content_words(texts[n]) if len(w) > 1 and w.isalpha()][:1] == stems[:1]
        settles = np.array([*shared, opens, fragment, coverage[n] - coverage[best[0]]], np.float64)
        verdict = np.array([*shared, opposed, opposed / len(texts[n]) ** 0.5 * 5], np.float64)
        sentences.append(Sentence(*words.sentences[n], settles, verdict))
    return sentences


def _clause(sentence: str, stems: list[str]) -> str:
    """The part of a sentence, between words such as "but", that has the most of `stems`."""
    clauses = _CONTRAST.split(sentence)
    return max(clauses, key=lambda each: len({*content_words(each)} & {*stems}))
