"""The public reader: load a model, ask questions."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias, TypeGuard

from dokhae.documents import Document
from dokhae.errors import InputError, require_extra, require_positive
from dokhae.reading.answer import MAX_ANSWER_LENGTH, Answer
from dokhae.reading.backend import Backend, OnnxBackend
from dokhae.reading.cache import onnx_folder
from dokhae.reading.extractor import CHUNK, Extractor
from dokhae.reading.settings import NETWORK, TOKENIZER, Settings
from dokhae.reading.spans import Span
from dokhae.reading.windows import Windower
from dokhae.storage import StrPath
from dokhae.text.sentences import sentence_around

if TYPE_CHECKING:
    from dokhae.search import Index
    from dokhae.search.collection import Collection

Context: TypeAlias = "str | Document | Iterable[str | Document] | Index"
SHORT_TEXT = 4500  # characters of plain text that are read whole, without a search


class Reader:
    """An extractive reader. One instance may be shared by several threads.

    Args:
        model: A hub name or a folder. None is the built-in reader.
        precision: "int8" or "fp32". None is int8 on a CPU and fp32 on CUDA.
        device: "cpu", "cuda" or "cuda:N". CUDA needs the `train` extra.
        threads: CPU threads. None is one for each core.
        window: The most tokens read at once. None is the model's own, usually 384.
        overlap: Tokens that neighbouring windows share. None is the model's own, usually 128.
        skim: Read the likely sentences first, and the rest only if they give no sure answer.
            None is on for the built-in reader and off for other models.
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
    ) -> None:
        require_positive(threads=threads)
        allowed = ("int8", "fp32") if device == "cpu" else ("fp32",)
        if precision not in (None, *allowed):
            raise InputError(f'precision is "{precision}"; on {device} give {" or ".join(allowed)}')
        if device == "cpu":
            folder = onnx_folder(model, precision or "int8")
            settings, tokenizer = Settings.load(folder), (folder / TOKENIZER).read_text("utf-8")
            backend: Backend = OnnxBackend(folder / NETWORK, threads)
        else:
            settings, tokenizer, backend = _load_on_cuda(model, device)
        self._curve = settings.curve
        self._last: tuple[list[Document], Collection] | None = None
        windower = Windower(tokenizer, settings.resized(window, overlap))
        self._extractor = Extractor(windower, backend, settings.skim if skim is None else skim)

    def ask(
        self,
        question: str,
        context: Context,
        *,
        top_k: int = 1,
        always_answer: bool = False,
        max_answer_length: int = MAX_ANSWER_LENGTH,
    ) -> list[Answer]:
        """Return up to `top_k` different answers, best first, or `[]` for "no answer".

        `context` is a text, a `Document`, a list of either, or an `Index`. A long one is
        searched, and only its best passages are read.
        `always_answer` gives the best span even when "no answer" is likelier.
        `max_answer_length` counts characters.
        """
        return self.ask_many(
            [(question, context)],
            top_k=top_k,
            always_answer=always_answer,
            max_answer_length=max_answer_length,
        )[0]

    def ask_many(
        self,
        pairs: Iterable[tuple[str, Context]],
        *,
        top_k: int = 1,
        always_answer: bool = False,
        max_answer_length: int = MAX_ANSWER_LENGTH,
    ) -> list[list[Answer]]:
        """`ask` each (question, context), on all cores. The answers are the same as alone."""
        require_positive(top_k=top_k, max_answer_length=max_answer_length)
        results: list[list[Answer]] = []
        pairs = iter(pairs)
        while chunk := [_checked(pair) for pair in islice(pairs, CHUNK)]:
            plain = ((q, each[0].text) for q, each in chunk if _is_short_text(each))
            read = self._extractor.read(plain, max_answer_length)
            for question, contents in chunk:
                if _is_short_text(contents):
                    spans = next(read)
                    margins = [span.margin for span in spans]
                    best = [_answer(contents[0], span) for span in spans[:top_k]]
                else:
                    margins, best = self._search(question, contents, max_answer_length)
                kept = best[:top_k] if margins and (always_answer or margins[0] > 0) else []
                scores = self._curve(margins).round(4).tolist()
                results.append([replace(a, score=s) for a, s in zip(kept, scores, strict=False)])
        return results

    def _search(
        self, question: str, contents: "list[Document] | Index", max_length: int
    ) -> tuple[list[float], list[Answer]]:
        from dokhae.reading.collection import read_collection

        collection = self._collection(contents) if isinstance(contents, list) else contents
        found = read_collection(self._extractor, question, collection, max_length)
        return [c.margin for c in found], [
            Answer(q.text, 0, q.start, q.end, c.passage.source, q.page, q.evidence)
            for c in found
            if (q := c.quote)
        ]

    def _collection(self, documents: list[Document]) -> "Collection":
        """Index `documents`, unless they were the last to be asked: questions come together."""
        from dokhae.search.collection import Collection

        last = self._last
        if last is None or last[0] != documents:
            last = self._last = documents, Collection(documents)
        return last[1]


def _checked(pair: tuple[str, Context]) -> "tuple[str, list[Document] | Index]":
    # A dict would unpack to its keys, and be answered from the word "context".
    if not (isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], str)):
        raise InputError(f"cannot ask {pair!r:.60}; give a question as text, then its context")
    return pair[0], _contents(pair[1])


def _contents(context: Context) -> "list[Document] | Index":
    if isinstance(context, str | Document):
        context = [context]
    odd: object = context
    if isinstance(context, Iterable) and not isinstance(context, Mapping):
        documents = [Document(each) if isinstance(each, str) else each for each in context]
        if not (others := [each for each in documents if not isinstance(each, Document)]):
            return documents
        odd = others[0]
    else:
        from dokhae.search import Index

        if isinstance(context, Index):
            return context
    raise InputError(
        f"cannot ask a {type(odd).__name__}; give a text, a Document, a list of them or an "
        "Index (read_document opens a file)"
    )


def _is_short_text(contents: "list[Document] | Index") -> TypeGuard[list[Document]]:
    if not isinstance(contents, list) or len(contents) != 1 or contents[0].blocks:
        return False
    text = contents[0].text
    return len(text) <= 3 * SHORT_TEXT and len(unicodedata.normalize("NFC", text)) <= SHORT_TEXT


def _answer(document: Document, span: Span) -> Answer:
    start, end = sentence_around(document.text, span.start, span.end)
    text, evidence = document.text[span.start : span.end], document.text[start:end]
    page = bisect_right(document.pages, span.start) or None
    return Answer(text, 0, span.start, span.end, document.source, page, evidence)


def _load_on_cuda(model: StrPath | None, device: str) -> tuple[Settings, str, Backend]:
    kind, _, index = device.partition(":")
    if kind != "cuda" or not (index or "0").isdecimal():
        raise InputError(f'device is "{device}"; give cpu, cuda or cuda:N')
    require_extra("train", "reading on CUDA")
    import torch

    if int(index or 0) >= torch.cuda.device_count():
        raise InputError(f"PyTorch finds no device {device}; install its CUDA build, or use cpu")
    from dokhae.reading.checkpoint import open_checkpoint
    from dokhae.reading.network import Network

    checkpoint = open_checkpoint(model)
    settings = checkpoint.settings()
    return settings, checkpoint.tokenizer_json(), Network(checkpoint, settings).to(device).eval()
