"""Answers from a sequence-to-sequence model: which windows to read, and whose text to trust.

An answer's score is the probability that the model gives to writing it. Its margin is
`-log(1 - P(answer))`, above zero, if the model chose to answer in that window, and
`log(1 - P(no answer))`, below zero, if it did not.
"""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from dokhae.cores import cores
from dokhae.errors import InputError, require_extra
from dokhae.reading.answer import Answer
from dokhae.reading.cache import translator_folder
from dokhae.reading.contents import Readable
from dokhae.reading.generative.decoding import Decoding
from dokhae.reading.generative.prompts import Prompt, Prompter
from dokhae.reading.generative.sheets import Sheet, make_sheets
from dokhae.reading.generative.template import Template
from dokhae.reading.generative.writer import Window, Writer, Written, log_complement
from dokhae.reading.loading import checked_precision
from dokhae.reading.settings import TOKENIZER
from dokhae.storage import StrPath

__all__ = ["Decoding", "Generator"]

log = logging.getLogger(__name__)

Job = tuple[str, Readable]

_SURE = 0.7  # after an answer this likely, no more of a search's passages are read
_ILLEGIBLE = 0.12  # the share of unknown tokens at which a text is likely in the wrong language


@dataclass
class _Reading:
    """One window, and what the model wrote for it."""

    sheet: Sheet
    prompt: Prompt
    written: list[Written]

    @property
    def window(self) -> Window:
        return self.prompt.ids, self.sheet.text[self.prompt.start : self.prompt.end]

    @property
    def answered(self) -> bool:
        return bool(self.written) and self.written[0].text is not None


class Generator:
    """A BART or T5 model, converted on first use. `Reader` documents the options."""

    def __init__(
        self,
        model: StrPath,
        *,
        precision: str | None = None,
        device: str = "cpu",
        threads: int | None = None,
        window: int | None = None,
        overlap: int | None = None,
        decoding: Decoding = Decoding(),  # noqa: B008 (frozen)
        threshold: float | None = None,
    ) -> None:
        require_extra("generate", f"reading with {model}")
        from dokhae.reading.generative.translator import Translator

        precision = checked_precision(precision, device)
        folder = translator_folder(model, precision)
        template = Template.load(folder).resized(window, overlap)
        self.threshold = template.threshold if threshold is None else threshold
        self._decoding = decoding
        self._prompter = prompter = Prompter((folder / TOKENIZER).read_text("utf-8"), template)
        self._translator = Translator(
            folder,
            prompter.opening,
            prompter.end,
            precision=precision,
            device=device,
            threads=threads or cores(),
        )
        self._writer = Writer(model, prompter, self._translator, decoding, device, threads)
        self._unwarned: StrPath | None = model

    def answer(
        self, jobs: Sequence[Job], *, top_k: int, always_answer: bool, max_length: int
    ) -> list[list[Answer]]:
        """Each job's different answers, best first; none for "no answer"."""
        insist = always_answer or self.threshold < 0
        return [
            [answer for _, answer in found]
            if found and (always_answer or found[0][0] > self.threshold)
            else []
            for found in self.read(jobs, top_k=top_k, max_length=max_length, insist=insist)
        ]

    def read(
        self, jobs: Sequence[Job], *, top_k: int, max_length: int, insist: bool = True
    ) -> list[list[tuple[float, Answer]]]:
        """Each job's answers with their margins, best first.

        Where the model writes only "no answer", `insist` has it write its next best too.
        """
        unread = [make_sheets(self._prompter, *job) for job in jobs]
        readings: list[list[_Reading]] = [[] for _ in jobs]
        while turn := [(n, sheets.pop(0)) for n, sheets in enumerate(unread) if sheets]:
            fresh = [(n, _Reading(sheet, each, [])) for n, sheet in turn for each in sheet.prompts]
            written = self._writer.write([r.window for _, r in fresh], top_k, max_length)
            for (n, reading), found in zip(fresh, written, strict=True):
                self._check_legible(reading.prompt)
                reading.written = found
                readings[n].append(reading)
                if reading.answered and found[0].log_probability >= math.log(_SURE) and top_k == 1:
                    unread[n].clear()
        if insist:
            self._insist(readings, max_length)
        return [self._ranked(each, top_k) for each in readings]

    def likelihoods(self, jobs: Sequence[tuple[str, str, Sequence[str]]]) -> list[list[float]]:
        """For each (question, passage, choices), every choice's log-probability among them.

        The windows of a long passage are averaged.
        """
        prompter = self._prompter
        # A passage may be empty, and the question still have a likeliest answer.
        windows = [
            prompter.prompts(question, passage, choices) or prompter.prompts(question, ".", choices)
            for question, passage, choices in jobs
        ]
        targets = [prompter.choice_targets(choices) for _, _, choices in jobs]
        for prompts, each in zip(windows, targets, strict=True):
            self._check_legible(prompts[0])
            if (longest := max(map(len, each))) > prompter.template.window:
                raise InputError(f"a choice has {longest} tokens, more than a window; shorten it")
        pairs = [(p.ids, each) for some, each in zip(windows, targets, strict=True) for p in some]
        letters = prompter.template.choice_prompt is not None
        scores = iter(self._translator.score(pairs, letters=letters))
        results = []
        for prompts in windows:
            table = np.array(list(islice(scores, len(prompts))))
            total = np.logaddexp.reduce(table - np.logaddexp.reduce(table, 1)[:, None])
            results.append((total - math.log(len(prompts))).tolist())
        return results

    def _insist(self, readings: list[list[_Reading]], max_length: int) -> None:
        """A job with no answer at all gets one from the window that was least sure of that."""
        doubtful = [
            max(refused, key=lambda r: log_complement(r.written[0]) + math.log(r.sheet.weight))
            for each in readings
            if (refused := [r for r in each if r.written])
            and not any(written.text for r in refused for written in r.written)
        ]
        windows, refusals = [r.window for r in doubtful], [r.written[0] for r in doubtful]
        more = self._writer.insist(windows, refusals, max_length)
        for reading, found in zip(doubtful, more, strict=True):
            reading.written += found

    def _ranked(self, readings: list[_Reading], top_k: int) -> list[tuple[float, Answer]]:
        found = [(r, written) for r in readings for written in r.written if written.text]
        found.sort(key=lambda c: (not c[0].answered, -c[1].rank - math.log(c[0].sheet.weight)))
        alike: dict[str, list[tuple[_Reading, Written]]] = {}
        for reading, written in found:
            alike.setdefault(written.text or "", []).append((reading, written))
        kept: dict[str, tuple[float, Answer]] = {}
        for text, writers in alike.items():
            reading, written = writers[0]
            # Several windows may write the same words, and only one of them hold them.
            places = [r.sheet.place(text, r.prompt) for r, _ in writers]
            answer = min(places, key=lambda place: place.start is None)
            if answer.start is None and self._decoding.spans_only:
                continue  # the model copied a label of ours, such as a file's name
            if reading.answered:
                margin = -log_complement(written)
            else:
                margin = log_complement(reading.written[0])
            score = round(math.exp(written.log_probability), 4)
            kept.setdefault(answer.text, (margin, replace(answer, score=score)))
            if len(kept) == top_k:
                break
        return list(kept.values())

    def _check_legible(self, prompt: Prompt) -> None:
        unknown = sum(token == self._prompter.tokenizer.unknown_id for token in prompt.ids)
        if self._unwarned and unknown > _ILLEGIBLE * len(prompt.ids):
            log.warning(
                "%s: its vocabulary lacks much of this text; use a model of the text's language",
                self._unwarned,
            )
            self._unwarned = None
