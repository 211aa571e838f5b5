"""The public reader: load a model, and hand each question to the code for its kind."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from dokhae.documents import Document
from dokhae.errors import InputError, require_positive
from dokhae.reading import cache
from dokhae.reading.answer import MAX_ANSWER_LENGTH, Answer
from dokhae.reading.contents import (
    Asked,
    Contents,
    Context,
    Item,
    Readable,
    answer_at,
    checked,
    is_short_text,
)
from dokhae.reading.extractor import CHUNK, Extractor
from dokhae.reading.loading import load_encoder
from dokhae.reading.windows import Windower
from dokhae.storage import StrPath

if TYPE_CHECKING:
    from dokhae.reading.generative.generator import Generator
    from dokhae.search.collection import Collection


class Ranked(NamedTuple):
    """One question's best spans, without scores, and the margins of all its spans."""

    answers: list[Answer]
    margins: list[float]


class Reader:
    """A reader of any kind that the model is. One instance may be shared by several threads.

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
        vectors: A file of word vectors, with which search widens a question.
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
        length_penalty: float = 1.0,
        exhaustive: bool = False,
        spans_only: bool = False,
        vectors: StrPath | None = None,
    ) -> None:
        require_positive(threads=threads, beams=beams)
        if threshold is not None and math.isnan(threshold):
            raise InputError("threshold is nan; give a number")
        self._last: tuple[list[Document], Collection] | None = None
        self._generator: Generator | None = None
        if model is not None and hasattr(cache, "is_generative") and cache.is_generative(model):
            from dokhae.reading.generative import generator

            if threshold is not None:
                raise InputError(f"{model}: is generative, and has no threshold; leave it out")
            self._generator = generator.Generator(
                model,
                precision=precision,
                device=device,
                threads=threads,
                window=window,
                overlap=overlap,
                decoding=generator.Decoding(
                    beams=beams,
                    length_penalty=length_penalty,
                    exhaustive=exhaustive,
                    spans_only=spans_only,
                ),
            )
            return
        if beams != 1 or length_penalty != 1 or exhaustive:
            raise InputError(
                "beams, length_penalty and exhaustive are for a generative model, and "
                f"{model or 'the built-in reader'} is not one; leave them out"
            )
        settings, tokenizer, backend = load_encoder(model, precision, device, threads)
        self._curve = settings.curve
        self._threshold = settings.threshold if threshold is None else threshold
        windower = Windower(tokenizer, settings.resized(window, overlap))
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
        results: list[list[Answer]] = []
        pairs = iter(pairs)
        while chunk := [checked(pair) for pair in islice(pairs, CHUNK)]:
            if hops > 1:
                from dokhae.reading.hops import follow

                results += [
                    follow(
                        self,
                        asked.question,
                        asked.contents,
                        hops,
                        top_k=top_k or 1,
                        always_answer=always_answer,
                        max_answer_length=max_answer_length,
                    )
                    for asked in chunk
                ]
            else:
                results += self._spans(chunk, top_k or 1, always_answer, max_answer_length)
        return results

    def _spans(
        self, chunk: Sequence[Asked], top_k: int, always_answer: bool, max_length: int
    ) -> list[list[Answer]]:
        if self._generator:
            jobs = [(asked.question, self._readable(asked.contents)) for asked in chunk]
            return self._generator.answer(
                jobs, top_k=top_k, always_answer=always_answer, max_length=max_length
            )
        results = []
        for best, margins in self._rank(chunk, top_k, max_length):
            kept = best if margins and (always_answer or margins[0] > self._threshold) else []
            scores = self._curve(margins).round(4).tolist()
            results.append([replace(a, score=s) for a, s in zip(kept, scores, strict=False)])
        return results

    def _rank(self, chunk: Sequence[Asked], top_k: int, max_length: int) -> Iterator[Ranked]:
        """An extractive model's best spans, those below "no answer" included."""
        plain = ((q, each[0].text) for q, each, _ in chunk if is_short_text(each))
        read = self._extractor.read(plain, max_length)
        for question, contents, _ in chunk:
            readable = self._readable(contents)
            if isinstance(readable, Document):
                spans = next(read)
                best = [answer_at(readable, span.start, span.end) for span in spans[:top_k]]
                yield Ranked(best, [span.margin for span in spans])
                continue
            from dokhae.reading.collection import read_collection

            found = read_collection(self._extractor, question, readable, max_length)
            best = [
                Answer(q.text, 0, q.start, q.end, c.passage.source, q.page, q.evidence)
                for c in found
                if (q := c.quote)
            ]
            yield Ranked(best[:top_k], [c.margin for c in found])

    def _readable(self, contents: Contents) -> Readable:
        """Documents are indexed, unless they were the last asked: questions come together."""
        if is_short_text(contents):
            return contents[0]
        if not isinstance(contents, list):
            return contents
        from dokhae.search.collection import Collection

        last = self._last
        if last is None or last[0] != contents:
            last = self._last = contents, Collection(contents)
        return last[1]
