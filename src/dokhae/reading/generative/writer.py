"""From windows to the texts that a model writes for them, by whichever search was asked for."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dokhae.reading.generative.constraint import SpanTree
from dokhae.reading.generative.decoding import MOST_BEAMS, Decoding, Hypothesis
from dokhae.reading.generative.prompts import UNKNOWN, Prompter
from dokhae.reading.generative.translator import Translator
from dokhae.storage import StrPath

if TYPE_CHECKING:
    from dokhae.reading.generative.stepper import Stepper

Window = tuple[Sequence[int], str]  # the encoder's input, and the text in it

_SPARE_TOKENS = 4  # a target's opening and end, and a lone space
_MOST_TOKENS = 512


@dataclass(frozen=True)
class Written:
    """`text` is None for "no answer"."""

    text: str | None
    log_probability: float
    rank: float


class Writer:
    def __init__(
        self,
        model: StrPath,
        prompter: Prompter,
        translator: Translator,
        decoding: Decoding,
        device: str,
        threads: int | None,
    ) -> None:
        self._model, self._device, self._threads = model, device, threads
        self._prompter, self._translator, self._decoding = prompter, translator, decoding
        self._nothing = tuple(prompter.target(None))
        self._loaded: Stepper | None = None
        self._lock = threading.Lock()

    def write(self, windows: Sequence[Window], wanted: int, max_length: int) -> list[list[Written]]:
        """What each window's search finds, best first. A beam is at least `wanted` wide."""
        wanted += wanted > 1  # one of them may be "no answer"
        if self._decoding.exhaustive or self._decoding.spans_only:
            return [self._step(window, wanted, max_length, refusal=True) for window in windows]
        sources = [ids for ids, _ in windows]
        found = self._translator.write(sources, self._widened(wanted), self._limit(max_length))
        return [[self._spell(each, max_length) for each in some] for some in found]

    def insist(
        self, windows: Sequence[Window], refusals: Sequence[Written], max_length: int
    ) -> list[list[Written]]:
        """For windows that gave only "no answer", the best that the model has besides."""
        if self._decoding.exhaustive or self._decoding.spans_only:
            return [self._step_past_refusals(window, max_length) for window in windows]
        found = self._translator.alternatives([ids for ids, _ in windows], self._limit(max_length))
        results = []
        for some, refusal in zip(found, refusals, strict=True):
            # An empty answer's probability was shared out among the rest; take it back.
            share = 0 if self._prompter.template.no_answer else log_complement(refusal)
            scaled = [replace(h, log_probability=h.log_probability + share) for h in some]
            results.append([self._spell(each, max_length) for each in scaled])
        return results

    def _step(
        self, window: Window, wanted: int, max_length: int, *, refusal: bool
    ) -> list[Written]:
        (source, text), decoding, limit = window, self._widened(wanted), self._limit(max_length)
        if not decoding.spans_only:
            found = self._stepper().exhaust(source, decoding, limit=limit, wanted=wanted, tree=None)
            return [self._spell(each, max_length) for each in found]
        tree = SpanTree(self._prompter, text, max_length, refusal=refusal)
        if not tree.texts:
            return []
        limit = min(max(map(len, [*tree.texts, self._nothing])), self._limit(_MOST_TOKENS))
        if decoding.exhaustive:
            found = self._stepper().exhaust(source, decoding, limit=limit, wanted=wanted, tree=tree)
        else:
            # A greedy path that stays among the spans by itself needs no mask, and no PyTorch.
            free = decoding.beams == 1 and refusal
            found = self._translator.write([source], decoding, limit)[0] if free else []
            if not (found and found[0].ids[-1] in tree.following(found[0].ids[:-1])):
                found = self._stepper().follow(source, decoding, limit=limit, tree=tree)
        penalty = decoding.length_penalty
        return [Written(tree.texts.get(h.ids), h.log_probability, h.rank(penalty)) for h in found]

    def _step_past_refusals(self, window: Window, max_length: int) -> list[Written]:
        """Free search cannot rule "no answer" out, and a model may have a few ways to spell it."""
        for wanted in (1,) if self._decoding.spans_only else (2, 4):
            found = self._step(window, wanted, max_length, refusal=False)
            if any(written.text for written in found):
                break
        return found

    def _widened(self, wanted: int) -> Decoding:
        if self._decoding.exhaustive:
            return self._decoding
        return replace(self._decoding, beams=max(self._decoding.beams, min(wanted, MOST_BEAMS)))

    def _spell(self, hypothesis: Hypothesis, max_length: int) -> Written:
        text = self._prompter.text(hypothesis.ids)
        if text.casefold() == self._prompter.text(self._nothing).casefold():
            text = ""
        if len(text) > max_length:
            text = (text[: max_length + 1].rpartition(" ")[0] or text[:max_length]).rstrip()
        legible = text.replace(UNKNOWN, "").strip()
        rank = hypothesis.rank(self._decoding.length_penalty)
        return Written(text if legible else None, hypothesis.log_probability, rank)

    def _limit(self, max_length: int) -> int:
        """The most tokens in a target. Byte-level BPE may spend three on a syllable."""
        tokens = max_length * (3 if self._prompter.byte_level else 1) + _SPARE_TOKENS
        positions = self._prompter.template.positions or math.inf
        return int(min(max(tokens, len(self._nothing)), _MOST_TOKENS, positions - 1))

    def _stepper(self) -> "Stepper":
        from dokhae.reading.checkpoint import open_generative
        from dokhae.reading.generative.stepper import Stepper

        with self._lock:
            if self._loaded is None:
                checkpoint = open_generative(self._model)
                self._loaded = Stepper(checkpoint, self._prompter, self._device, self._threads)
            return self._loaded


def log_complement(written: Written) -> float:
    """`log(1 - P)`, kept finite, and below zero."""
    return min(math.log1p(-min(math.exp(written.log_probability), 1 - 1e-7)), -1e-30)
