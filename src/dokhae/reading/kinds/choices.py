"""Multiple choice: a probability for each choice, whichever kind of model scores them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dokhae.reading.answer import Answer
from dokhae.reading.extractor import Extractor
from dokhae.reading.kinds import yesno
from dokhae.reading.kinds.cloze import as_question, cloze_clues
from dokhae.reading.kinds.clues import choice_clues, softmax
from dokhae.reading.kinds.detect import BLANK
from dokhae.reading.kinds.gather import Gathered
from dokhae.reading.kinds.weights import weights
from dokhae.reading.kinds.words import Floats, content_words, occurrences, rarity, words_of
from dokhae.text.normalize import normalize


@dataclass(frozen=True)
class Posed:
    """A normalised question, the text to answer it from, and its choices as the user wrote them."""

    question: str
    gathered: Gathered
    choices: Sequence[str]

    @property
    def job(self) -> tuple[str, str, list[str]]:
        return self.question, self.gathered.text, [normalize(c).text.strip() for c in self.choices]

    @property
    def verdicts(self) -> list[bool | None] | None:
        return yesno.verdicts(self.question, self.job[2])


Scorer = Callable[[Sequence[Posed]], Iterable[Iterable[float]]]  # a logit for each choice


def choose(scorer: Scorer, questions: Sequence[Posed]) -> Iterator[list[Answer]]:
    """Each question's choices, likeliest first. Their scores sum to 1."""
    for posed, logits in zip(questions, scorer(questions), strict=True):
        chances = softmax(np.fromiter(logits, np.float64))
        order = np.argsort(-chances, kind="stable")
        placed = _placed(posed)
        yield [replace(placed[n], score=round(float(chances[n]), 4)) for n in order]


def reader_scores(extractor: Extractor, questions: Sequence[Posed]) -> Iterator[Floats]:
    """The logits that an extractive reader gives the choices."""
    meanings = [posed.verdicts for posed in questions]
    clues = read_clues(extractor, [p for p, m in zip(questions, meanings, strict=True) if not m])
    for posed, meant in zip(questions, meanings, strict=True):
        if not meant:
            yield next(clues) @ weights("cloze" if BLANK.search(posed.question) else "choice")
            continue
        ranked = yesno.ranked(yesno.candidates(extractor, posed.question, posed.gathered))
        yes = yesno.chance_of_yes(ranked[0][1]) if ranked else 0.5
        # A third choice, such as "not stated", is right when no sentence settles the question.
        settled = float(np.clip(sum(chance for chance, _ in ranked), 0.01, 0.99))
        chances = {True: settled * yes, False: settled * (1 - yes)}
        rest = (1 - settled) / max(len(meant) - 2, 1)
        yield np.log([rest if each is None else chances[each] for each in meant])


def read_clues(extractor: Extractor, questions: Sequence[Posed]) -> Iterator[Floats]:
    """`[choices, clues]` for each question, from one reading of its whole text."""
    pairs = [(as_question(posed.question), posed.gathered.text) for posed in questions]
    for posed, spans in zip(questions, replace(extractor, skim=False).read(pairs), strict=True):
        yield (cloze_clues if BLANK.search(posed.question) else choice_clues)(*posed.job, spans)


def _placed(posed: Posed) -> list[Answer]:
    """Each choice with the sentence that has the most of its words and the question's, and with
    its offsets if the text has it exactly."""
    question, text, choices = posed.job
    words, asked, verdicts = words_of(text), content_words(question), posed.verdicts
    body = [not posed.gathered.is_heading(*span) for span in words.sentences]
    placed = []
    for written, choice in zip(posed.choices, choices, strict=True):
        matches = words.matches(asked if verdicts else asked + 2 * content_words(choice))
        shared = rarity(matches) @ words.by_sentence(matches) * body
        answer = Answer(written, 0, None, None)
        if shared.any() and (at := posed.gathered.answer(*words.sentences[shared.argmax()], 0)):
            answer = replace(at, text=written, start=None, end=None)
        starts = [start for start, _ in words.sentences]
        places = [] if verdicts else occurrences(choice, text)
        if places:
            best = shared[np.searchsorted(starts, [start for start, _ in places], "right") - 1]
            exact = posed.gathered.answer(*places[best.argmax()], 0)
            answer = exact if exact and exact.text == written else answer
        placed.append(answer)
    return placed
