"""Near misses: texts and questions that keep an answerable pair's frame, and change its meaning.

A reader that never meets them learns to match the frame alone.
"""

import random
from collections import defaultdict, deque
from dataclasses import replace

from dokhae.synthesis.grammar import substitute
from dokhae.synthesis.question import Phrase, Question
from dokhae.text.sentences import sentence_around, sentence_spans

_KEPT = 2000  # recent phrases of each category
_TRIES = 8


class Stock:
    """Phrases seen so far, to stand in for others of their category."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self._seen: dict[str, deque[str]] = defaultdict(lambda: deque(maxlen=_KEPT))
        self._nearby: dict[tuple[str, str], list[str]] = defaultdict(list)

    def add(self, context: str, phrases: list[Phrase]) -> None:
        for phrase in phrases:
            self._seen[phrase.category].append(context[phrase.start : phrase.end])
            self._nearby[context, phrase.category].append(context[phrase.start : phrase.end])

    def rival(self, question: Question, phrase: Phrase, *, nearby: bool = False) -> str | None:
        """Another phrase of the category, which the passage lacks or, if `nearby`, has only in
        sentences on other matters. The second kind cannot be told by a missing word alone."""
        own = question.words(phrase)
        barred = question.text + (_possible_evidence(question, own) if nearby else question.context)
        here = self._nearby[question.context, phrase.category] if nearby else []
        pool = here or self._seen[phrase.category]
        for _ in range(_TRIES if pool else 0):
            other = self.rng.choice(pool)
            if other not in barred and own not in other and other[:3] != own[:3]:
                return other
        return None


def swap_subject(question: Question, stock: Stock) -> Question | None:
    """Ask the same of someone else, of whom the passage does not say it."""
    return _swap(question, question.subject, stock, "other subject", stock.rng.random() < 0.5)


def swap_attribute(question: Question, stock: Stock) -> Question | None:
    """Ask something else of the same subject."""
    return _swap(question, question.attribute, stock, "other attribute", False)


def add_twin(question: Question, stock: Stock) -> Question | None:
    """Put a copy of the answer's sentence beside it, with another subject and another answer."""
    subject, answer = question.subject, question.answer
    if subject is None or answer is None:
        return None
    start, end = _evidence(question)
    who, what = stock.rival(question, subject), stock.rival(question, answer)
    if not (who and what and start <= subject.start < end):
        return None
    context = question.context
    twin = substitute(context[start:end], question.words(answer), what)
    twin = substitute(twin, question.words(subject), who)
    if who not in twin or what not in twin:
        return None
    gap = "\n" if context[end : end + 1] == "\n" else " "
    if stock.rng.random() < 0.5:
        return Question(question.text, context[:end] + gap + twin + context[end:], "twin", answer)
    moved = _moved(answer, len(twin + gap))
    return Question(question.text, context[:start] + twin + gap + context[start:], "twin", moved)


def remove_evidence(question: Question) -> Question | None:
    start, end = _evidence(question)
    rest = question.context[:start] + question.context[end:].lstrip()
    return elsewhere(question, rest.strip(), "evidence removed")


def elsewhere(question: Question, context: str, kind: str) -> Question | None:
    """The question asked of another text, unless that has its answer."""
    if len(context) < 20 or (question.answer and question.words(question.answer) in context):
        return None
    return Question(question.text, context, kind)


def crop(question: Question, start: int, end: int) -> Question:
    """The question on a part of its passage, which must hold the answer."""
    answer, subject, attribute = (
        _moved(phrase, -start) if phrase and start <= phrase.start < phrase.end <= end else None
        for phrase in (question.answer, question.subject, question.attribute)
    )
    context = question.context[start:end]
    return Question(question.text, context, question.kind, answer, subject, attribute)


def _swap(
    question: Question, phrase: Phrase | None, stock: Stock, kind: str, nearby: bool
) -> Question | None:
    other = phrase and stock.rival(question, phrase, nearby=nearby)
    if phrase is None or not other:
        return None
    text = substitute(question.text, question.words(phrase), other)
    return Question(text, question.context, kind) if text != question.text else None


def _evidence(question: Question) -> tuple[int, int]:
    answer = question.answer
    return sentence_around(question.context, answer.start, answer.end) if answer else (0, 0)


def _possible_evidence(question: Question, subject: str) -> str:
    """The answer's sentence, and any other that may say the same of another subject."""
    context = question.context
    stems = {word[:2] for word in question.text.replace(subject, " ").split() if word[2:]}
    sentences = (context[start:end] for start, end in sentence_spans(context))
    alike = [each for each in sentences if 3 * sum(stem in each for stem in stems) >= len(stems)]
    return "\n".join([context[slice(*_evidence(question))], *alike])


def _moved(phrase: Phrase, shift: int) -> Phrase:
    return replace(phrase, start=phrase.start + shift, end=phrase.end + shift)
