"""The public reader: load a model, and hand each question to the code for its kind."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from dokhae.documents import Document
from dokhae.errors import InputError, require_positive
from dokhae.reading.answer import MAX_ANSWER_LENGTH, Answer
from dokhae.reading.cache import is_generative
from dokhae.reading.contents import (
    Asked,
    Contents,
    Context,
    Item,
    Readable,
    Wanted,
    checked,
    is_short_text,
)
from dokhae.reading.extractor import CHUNK, Extractor
from dokhae.reading.generative.decoding import BUDGET, LENGTH_PENALTY, Decoding
from dokhae.reading.kinds.detect import BLANK, is_yes_no
from dokhae.reading.loading import load_encoder, load_thesaurus
from dokhae.reading.ranking import Ranked, rank
from dokhae.reading.windows import Windower
from dokhae.storage import StrPath

if TYPE_CHECKING:
    from dokhae.reading.generative.generator import Generator
    from dokhae.search import Index
    from dokhae.search.collection import Collection
    from dokhae.search.widening import Vectors


class Reader:
    """An extractive, generative or choice model. Threads may share one instance.

    Args:
        model: A hub name or a folder. None is the built-in reader.
        precision: "int8" or "fp32". None is int8 on a CPU and fp32 on CUDA.
        device: "cpu", "cuda" or "cuda:N". CUDA needs the `train` extra.
        threads: CPU threads. None is one for each core.
        window: The most tokens read at once. None is the model's own, usually 384.
        overlap: Tokens that neighbouring windows share. None is the model's own, usually 128.
        skim: Read the likely sentences first, and the rest only if they give no sure answer.
            None is on for the built-in reader and off for other models.
        threshold: A best margin at or below it is "no answer". None is the model's own.
        beams: A generative model's beam width; 1 is greedy search.
        length_penalty: The exponent of the length that divides a beam's log-probability.
        exhaustive: Find a generative model's likeliest answers exactly.
        spans_only: Let a generative model write only what the passage says.
        search_budget: The most prefixes that exhaustive search may expand in a window.
        vectors: Word vectors or their file, with which search widens a question.
    """

    def __init__(
        self,
        model: StrPath | None = None,
        *,
        precision: str | None = None,
        device: str = "cpu",
        threads: int | None = None,
        window: int | None = None,
        overlap: int | None = None,
        skim: bool | None = None,
        threshold: float | None = None,
        beams: int = 1,
        length_penalty: float = LENGTH_PENALTY,
        exhaustive: bool = False,
        spans_only: bool = False,
        search_budget: int = BUDGET,
        vectors: "Vectors | None" = None,
    ) -> None:
        require_positive(threads=threads)
        if threshold is not None and math.isnan(threshold):
            raise InputError("threshold is nan; give a number")
        decoding = Decoding(beams, length_penalty, exhaustive, spans_only, search_budget)
        self._last: tuple[list[Document], Collection] | None = None
        self._thesaurus = load_thesaurus(vectors)
        self._generator: Generator | None = None
        self._chooses = False
        if model is not None and is_generative(model):
            from dokhae.reading.generative import generator

            self._generator = generator.Generator(
                model,
                precision=precision,
                device=device,
                threads=threads,
                window=window,
                overlap=overlap,
                decoding=decoding,
                threshold=threshold,
            )
            return
        if beams > 1 or exhaustive:
            raise InputError(
                f"{model or 'the built-in reader'}: is not generative; "
                "leave out beams and exhaustive"
            )
        settings, tokenizer, backend = load_encoder(model, precision, device, threads)
        settings = settings.resized(window, overlap)
        self._chooses = settings.task == "choice"
        self._curve = settings.curve
        self._threshold = settings.threshold if threshold is None else threshold
        windower = Windower(tokenizer, replace(settings, threshold=self._threshold))
        self._extractor = Extractor(windower, backend, settings.skim if skim is None else skim)

    def ask(
        self,
        question: str,
        context: Context,
        *,
        choices: Sequence[str] | None = None,
        hops: int = 1,
        top_k: int | None = None,
        always_answer: bool = False,
        max_answer_length: int = MAX_ANSWER_LENGTH,
    ) -> list[Answer]:
        """Return up to `top_k` different answers, best first, or `[]` for "no answer".

        `context` is a text, a `Document`, a list of either, or an `Index`. A long one is
        searched, and only its best passages are read.
        `choices` are the possible answers. Each is returned with its probability.
        `hops` is how many documents in turn the answer may rest on.
        `top_k` is by default 1, or with `choices` all of them.
        `always_answer` gives the best span even when "no answer" is likelier.
        `max_answer_length` counts characters.
        """
        return self.ask_many(
            [(question, context, choices)],
            hops=hops,
            top_k=top_k,
            always_answer=always_answer,
            max_answer_length=max_answer_length,
        )[0]

    def ask_many(
        self,
        pairs: Iterable[Item],
        *,
        hops: int = 1,
        top_k: int | None = None,
        always_answer: bool = False,
        max_answer_length: int = MAX_ANSWER_LENGTH,
    ) -> list[list[Answer]]:
        """`ask` each (question, context) or (question, context, choices), on all cores.

        The answers are the same as alone.
        """
        require_positive(hops=hops, top_k=top_k, max_answer_length=max_answer_length)
        wanted = Wanted(top_k, always_answer, max_answer_length)
        results: list[list[Answer]] = []
        pairs = iter(pairs)
        while chunk := [checked(pair) for pair in islice(pairs, CHUNK)]:
            if hops > 1:
                results += [self._follow(asked, hops, wanted) for asked in chunk]
            else:
                results += self._answer(chunk, wanted)
        return results

    def _answer(self, chunk: Sequence[Asked], wanted: Wanted) -> list[list[Answer]]:
        if all(map(self._wants_span, chunk)):
            return self._spans(chunk, wanted)
        from dokhae.reading.kinds.routing import Router

        model = self._generator or self._extractor
        return Router(model, self._chooses, self._readable, self._spans).answer(chunk, wanted)

    def _wants_span(self, asked: Asked) -> bool:
        if self._chooses and not asked.choices:
            raise InputError("the model was trained for multiple choice; give it choices")
        return not (asked.choices or BLANK.search(asked.question) or is_yes_no(asked.question))

    def _spans(self, chunk: Sequence[Asked], wanted: Wanted) -> list[list[Answer]]:
        top_k, always_answer, max_length = wanted.top_k or 1, *wanted[1:]
        if self._generator:
            jobs = [(asked.question, self._readable(asked.contents)) for asked in chunk]
            return self._generator.answer(
                jobs, top_k=top_k, always_answer=always_answer, max_length=max_length
            )
        return [self._scored(each, always_answer) for each in self._rank(chunk, top_k, max_length)]

    def _rank(self, chunk: Sequence[Asked], top_k: int, max_length: int) -> Iterator[Ranked]:
        return rank(self._extractor, self._readable, chunk, top_k, max_length)

    def _scored(self, ranked: Ranked, always_answer: bool) -> list[Answer]:
        best, margins = ranked
        kept = best if margins and (always_answer or margins[0] > self._threshold) else []
        scores = self._curve(margins).round(4).tolist()
        return [replace(answer, score=score) for answer, score in zip(kept, scores, strict=False)]

    def _follow(self, asked: Asked, hops: int, wanted: Wanted) -> list[Answer]:
        from dokhae.reading.hops import across, follow

        collection = self._searchable(asked.contents)
        if self._wants_span(asked) and not self._generator:
            best, margins = follow(
                self._extractor, asked.question, collection, hops, wanted.max_length
            )
            return self._scored(Ranked(best[: wanted.top_k or 1], margins), wanted.always_answer)

        def read(text: str) -> list[Answer]:
            return self._answer([asked._replace(contents=[Document(text)])], wanted)[0]

        return across(read, asked.question, collection, hops)

    def _readable(self, contents: Contents) -> Readable:
        return contents[0] if is_short_text(contents) else self._searchable(contents)

    def _searchable(self, contents: Contents) -> "Collection | Index":
        """Documents are indexed, unless they were the last asked: questions come together."""
        if not isinstance(contents, list):
            return contents.widened(self._thesaurus)
        from dokhae.search.collection import Collection

        last = self._last
        if last is None or last[0] != contents:
            last = self._last = contents, Collection(contents)
        return last[1].widened(self._thesaurus)
