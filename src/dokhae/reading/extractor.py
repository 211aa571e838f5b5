"""Questions and passages to ranked spans: the one path of `ask`, `eval` and validation."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import islice, tee

from dokhae.documents.passages import size
from dokhae.errors import InputError
from dokhae.reading.answer import MAX_ANSWER_LENGTH
from dokhae.reading.backend import Backend
from dokhae.reading.quantities import checked_quantities
from dokhae.reading.skim import excerpt
from dokhae.reading.spans import Span, decode, merge
from dokhae.reading.windows import Windower
from dokhae.text.hangul import is_syllable
from dokhae.text.normalize import nfc, normalize

CHUNK = 256  # pairs in memory at once: enough to keep every core busy
_SAMPLE = 400  # characters that tell a text's language
_USUAL_BYTES = 800
_LEAST, _MOST = 0.5, 1.7  # doublings of that size which count


@dataclass(frozen=True)
class Extractor:
    windower: Windower
    backend: Backend
    skim: bool = False
    brief: bool = True  # whether to apply the model's length prior

    def read(
        self, pairs: Iterable[tuple[str, str]], max_length: int = MAX_ANSWER_LENGTH
    ) -> Iterator[list[Span]]:
        """Yield each (question, passage)'s spans, best first, in the passage's own offsets.

        Spans below "no answer" are included.
        """
        pairs = iter(pairs)
        while chunk := list(islice(pairs, CHUNK)):
            passages = list(map(cache(normalize), (passage for _, passage in chunk)))
            jobs = [(_question(q), p.text) for (q, _), p in zip(chunk, passages, strict=True)]
            found = self._skim(jobs, max_length) if self.skim else {}
            rest = [index for index in range(len(jobs)) if index not in found]
            found.update(zip(rest, self._read([jobs[i] for i in rest], max_length), strict=True))
            for index, passage in enumerate(passages):
                yield [Span(*passage.to_original(s.start, s.end), s.margin) for s in found[index]]

    def allowance(self, text: str) -> float:
        """What a plain Korean text adds to its margins. A reader that learnt many Korean near
        misses is too wary, and more so of long texts."""
        text = nfc(text)
        if sum(map(is_syllable, text[:_SAMPLE])) < len(text[:_SAMPLE]) / 20:
            return 0.0
        doublings = math.log2(max(size(text), 1) / _USUAL_BYTES)
        return self.windower.settings.leniency * min(max(doublings, _LEAST), _MOST)

    def _skim(self, jobs: list[tuple[str, str]], max_length: int) -> dict[int, list[Span]]:
        """The spans of each job that its likely sentences settle."""
        # Lazily, so that the cores read the first excerpts while later ones are chosen.
        excerpts, ahead = tee((i, part) for i, job in enumerate(jobs) if (part := excerpt(*job)))
        read = self._read(((jobs[i][0], part.text) for i, part in ahead), max_length)
        # An excerpt never settles for "no answer".
        sure, threshold = self.windower.settings.sure, self.windower.settings.threshold
        return {
            index: settled
            for (index, part), spans in zip(excerpts, read, strict=True)
            if (
                settled := part.settle(spans, max(sure, threshold - self.allowance(jobs[index][1])))
            )
        }

    def _read(self, jobs: Iterable[tuple[str, str]], max_length: int) -> Iterator[list[Span]]:
        tokenize = lru_cache(4)(self.windower.tokenize)  # a passage's questions come together
        pairs, ahead = tee((self.windower.question(q), tokenize(passage)) for q, passage in jobs)
        scored = self.backend.run(
            replace(self.windower.window(*pair, *tokens), narrowed=self.skim)
            for pair in ahead
            for tokens in self.windower.ranges(*pair)
        )
        for question, passage in pairs:
            spans: list[Span] = []
            # English answers run longer, and lose by the prior.
            brief = self.brief and any(map(is_syllable, question.text))
            brevity = self.windower.settings.brevity * brief
            for _ in self.windower.ranges(question, passage):
                window, logits = next(scored)
                spans += decode(logits, window, passage.text, max_length, brevity)
            yield checked_quantities(question.text, merge(spans, passage.text), passage.text)


def _question(text: str) -> str:
    question = normalize(text).text.strip()
    if not question:
        raise InputError("the question is empty; write one")
    return question
