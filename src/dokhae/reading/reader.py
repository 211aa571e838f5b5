"""The public reader: load a model, ask questions."""

from collections.abc import Iterable
from itertools import tee

from dokhae.errors import InputError, require_extra, require_positive
from dokhae.reading.answer import MAX_ANSWER_LENGTH, Answer
from dokhae.reading.backend import Backend, OnnxBackend
from dokhae.reading.cache import onnx_folder
from dokhae.reading.extractor import Extractor
from dokhae.reading.settings import NETWORK, TOKENIZER, Settings
from dokhae.reading.spans import Span, answered
from dokhae.reading.windows import Windower
from dokhae.storage import StrPath
from dokhae.text.sentences import sentence_around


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
        windower = Windower(tokenizer, settings.resized(window, overlap))
        self._extractor = Extractor(windower, backend, settings.skim if skim is None else skim)

    def ask(
        self,
        question: str,
        context: str,
        *,
        top_k: int = 1,
        always_answer: bool = False,
        max_answer_length: int = MAX_ANSWER_LENGTH,
    ) -> list[Answer]:
        """Return up to `top_k` different answers, best first, or `[]` for "no answer".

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
        pairs: Iterable[tuple[str, str]],
        *,
        top_k: int = 1,
        always_answer: bool = False,
        max_answer_length: int = MAX_ANSWER_LENGTH,
    ) -> list[list[Answer]]:
        """`ask` each (question, context), on all cores. The answers are the same as alone."""
        require_positive(top_k=top_k, max_answer_length=max_answer_length)
        pairs, ahead = tee(pairs)
        found = self._extractor.read(ahead, max_answer_length)
        results = []
        for (_, context), spans in zip(pairs, found, strict=True):
            scores = self._curve([span.margin for span in spans])
            best = spans[:top_k] if always_answer or answered(spans) else []
            results.append([_answer(context, *each) for each in zip(best, scores, strict=False)])
        return results


def _answer(context: str, span: Span, score: float) -> Answer:
    start, end = sentence_around(context, span.start, span.end)
    text = context[span.start : span.end]
    return Answer(text, round(float(score), 4), span.start, span.end, evidence=context[start:end])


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
