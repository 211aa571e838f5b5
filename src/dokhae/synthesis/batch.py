"""The questions of a batch of passages. The batch supplies the names and rivals that they need."""

import random
from collections.abc import Iterator

from dokhae.documents import Document
from dokhae.search.collection import Collection
from dokhae.synthesis import misses
from dokhae.synthesis.phrases import Names, find_phrases
from dokhae.synthesis.prose import Asker, Synonym
from dokhae.synthesis.question import Question
from dokhae.synthesis.sources import Source
from dokhae.synthesis.tables import table_questions
from dokhae.synthesis.words import analyse

_TWIN_SHARE = 0.3
_HEADLESS_SHARE = 0.6  # of prose is given without its title, as a benchmark's or a user's text is
# A common noun is the easiest phrase to find, and makes the vaguest question.
_THING_WEIGHT = 0.25


class Batch:
    def __init__(self, sources: list[Source], synonym: Synonym, rng: random.Random) -> None:
        self._rng, self._synonym, self._stock = rng, synonym, misses.Stock(rng)
        self._sources = [
            Source(s.text[s.body :], 0, s.title, s.rows)
            if not s.rows and rng.random() < _HEADLESS_SHARE
            else s
            for s in sources
        ]
        self._collection = Collection([Document(source.text) for source in self._sources])

    def answerable(self, per_passage: int) -> Iterator[Question]:
        analysed = list(analyse("" if s.rows else s.text for s in self._sources))
        names = Names(sentence for sentences in analysed for sentence in sentences)
        for source, sentences in zip(self._sources, analysed, strict=True):
            found: list[Question] = []
            if source.rows:
                found += table_questions(source.text, source.title, self._rng)
                for each in found:
                    parts = (each.answer, each.subject, each.attribute)
                    self._stock.add(source.text, [part for part in parts if part])
            asker = Asker(source.text, source.title, self._synonym, self._rng)
            for sentence in sentences:
                if sentence[0].last.start >= source.body:
                    phrases = find_phrases(source.text, sentence, names)
                    self._stock.add(source.text, phrases)
                    found += asker.questions(sentence, phrases)
            # Two answers to one question would teach that either is wrong.
            texts = [question.text for question in found]
            found = [question for question in found if texts.count(question.text) == 1]
            yield from sorted(found, key=self._lot, reverse=True)[:per_passage]

    def vary(self, question: Question) -> Question:
        """The question, at times with a twin of its sentence put into the passage."""
        twinned = self._rng.random() < _TWIN_SHARE and misses.add_twin(question, self._stock)
        return twinned or question

    def unanswerable(self, question: Question) -> Question | None:
        """One near miss of `question`, of the hardest kinds where they can be made."""
        makers = [
            lambda: misses.swap_subject(question, self._stock),
            lambda: misses.swap_attribute(question, self._stock),
        ]
        others = [lambda: misses.remove_evidence(question), lambda: self._searched(question)]
        self._rng.shuffle(makers)
        self._rng.shuffle(others)
        return next(filter(None, (make() for make in makers + others)), None)

    def _searched(self, question: Question) -> Question | None:
        hits = self._collection.search(question.text, 4).hits
        texts = (hit.passage.text.strip() for hit in hits)
        return next(filter(None, (misses.elsewhere(question, t, "searched") for t in texts)), None)

    def _lot(self, question: Question) -> float:
        """Sorting by `u ** (1 / weight)` draws a weighted sample."""
        vague = question.answer and question.answer.category == "thing"
        weight = (_THING_WEIGHT if vague else 1) * (2 if question.subject else 1)
        return float(self._rng.random() ** (1 / weight))
