"""What a reader loads: an encoder on a CPU or on CUDA, and word vectors."""

from typing import TYPE_CHECKING

from dokhae.errors import InputError, require_extra
from dokhae.reading.backend import Backend, OnnxBackend
from dokhae.reading.cache import onnx_folder
from dokhae.reading.settings import NETWORK, TOKENIZER, Settings
from dokhae.storage import StrPath

if TYPE_CHECKING:
    from dokhae.search.widening import Thesaurus, Vectors


def load_thesaurus(vectors: "Vectors | None") -> "Thesaurus | None":
    if vectors is None:
        return None
    from dokhae.search.widening import Thesaurus

    return Thesaurus(vectors)


def checked_precision(precision: str | None, device: str) -> str:
    """The precision to use, once the device is known to exist and to run it."""
    allowed = ("int8", "fp32") if device == "cpu" else ("fp32",)
    if precision not in (None, *allowed):
        raise InputError(f'precision is "{precision}"; on {device} give {" or ".join(allowed)}')
    if device != "cpu":
        kind, _, index = device.partition(":")
        if kind != "cuda" or not (index or "0").isdecimal():
            raise InputError(f'device is "{device}"; give cpu, cuda or cuda:N')
        require_extra("train", "reading on CUDA")
        import torch

        if int(index or 0) >= torch.cuda.device_count():
            raise InputError(
                f"PyTorch finds no device {device}; install its CUDA build, or use cpu"
            )
    return precision or allowed[0]


def load_encoder(
    model: StrPath | None, precision: str | None, device: str, threads: int | None
) -> tuple[Settings, str, Backend]:
    """A model's settings, the JSON of its tokenizer, and its network."""
    precision = checked_precision(precision, device)
    if device == "cpu":
        folder = onnx_folder(model, precision)
        settings, tokenizer = Settings.load(folder), (folder / TOKENIZER).read_text("utf-8")
        return settings, tokenizer, OnnxBackend(folder / NETWORK, threads)
    from dokhae.reading.checkpoint import open_checkpoint
    from dokhae.reading.network import Network

    checkpoint = open_checkpoint(model)
    settings = checkpoint.settings()
    return settings, checkpoint.tokenizer_json(), Network(checkpoint, settings).to(device).eval()
