"""Sorting questions by kind, and answering each kind with what the model offers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from dokhae.reading.answer import Answer
from dokhae.reading.contents import Asked, Contents, Readable, Wanted
from dokhae.reading.extractor import Extractor
from dokhae.reading.kinds import cloze, yesno
from dokhae.reading.kinds.choices import Posed, Scorer, choose, reader_scores
from dokhae.reading.kinds.detect import BLANK, is_yes_no, offers_alternatives
from dokhae.reading.kinds.gather import gather
from dokhae.reading.kinds.head import head_scores
from dokhae.text.normalize import normalize

if TYPE_CHECKING:
    from dokhae.reading.generative.generator import Generator


@dataclass(frozen=True)
class Router:
    """`spans` answers ordinary questions. `head` says that the extractor is a choice model."""

    model: "Extractor | Generator"
    head: bool
    readable_of: Callable[[Contents], Readable]
    spans: Callable[[Sequence[Asked], Wanted], list[list[Answer]]]

    def answer(self, chunk: Sequence[Asked], wanted: Wanted) -> list[list[Answer]]:
        chunk = [a._replace(question=normalize(a.question).text.strip()) for a in chunk]
        chosen = choose(self._scorer, [self._posed(asked) for asked in chunk if asked.choices])
        rest = [asked for asked in chunk if not asked.choices]
        spanned = [
            a._replace(question=cloze.as_question(a.question)) for a in rest if self._reads(a)
        ]
        read = iter(self.spans(spanned, wanted) if spanned else ())
        results = []
        for asked in chunk:
            if asked.choices:
                results.append(next(chosen)[: wanted.top_k])
                continue
            answers = next(read) if self._reads(asked) else []
            if BLANK.search(asked.question):
                posed = self._posed(asked)
                answers = cloze.fill(posed.question, posed.gathered, answers, wanted.max_length)
            elif is_yes_no(asked.question):
                answers = self._settled(asked, answers, wanted)
            results.append(answers[: wanted.top_k or 1])
        return results

    def _reads(self, asked: Asked) -> bool:
        """A span answers "red or blue?", and a generative model can write "yes" itself."""
        question = asked.question
        return bool(
            not is_yes_no(question)
            or BLANK.search(question)
            or offers_alternatives(question)
            or not isinstance(self.model, Extractor)
        )

    def _posed(self, asked: Asked) -> Posed:
        question, choices = asked.question, list(dict.fromkeys(asked.choices))
        searched = () if yesno.verdicts(question, choices) else choices
        readable = self.readable_of(asked.contents)
        return Posed(question, gather(readable, BLANK.sub(" ", question), searched), choices)

    @property
    def _scorer(self) -> Scorer:
        model = self.model
        if not isinstance(model, Extractor):
            return lambda questions: model.likelihoods([_blanked(*p.job) for p in questions])
        if self.head:
            return lambda questions: head_scores(model, [posed.job for posed in questions])
        return partial(reader_scores, model)

    def _settled(self, asked: Asked, read: list[Answer], wanted: Wanted) -> list[Answer]:
        """The model's own yes, no or alternative, with evidence; else the settling sentence."""
        if not offers_alternatives(asked.question):
            read = [answer for answer in read if yesno.verdict_of(answer.text) is not None]
        if read and all(answer.evidence for answer in read):
            return read
        sentences = list(self._sentences(self._posed(asked), wanted.always_answer or bool(read)))
        if not (read and sentences):
            return read or sentences
        place = {name: getattr(sentences[0], name) for name in ("source", "page", "evidence")}
        return [answer if answer.evidence else replace(answer, **place) for answer in read]

    def _sentences(self, posed: Posed, always_answer: bool) -> Iterator[Answer]:
        extractor = self.model if isinstance(self.model, Extractor) else None
        ranked = yesno.ranked(yesno.candidates(extractor, posed.question, posed.gathered))
        if always_answer or sum(chance for chance, _ in ranked) > 0.5:
            for chance, sentence in ranked:
                if answer := posed.gathered.answer(sentence.start, sentence.end, round(chance, 4)):
                    yield answer


def _blanked(question: str, passage: str, choices: list[str]) -> tuple[str, str, list[str]]:
    return BLANK.sub("___", question), passage, choices
