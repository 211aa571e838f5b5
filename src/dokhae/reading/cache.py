"""Where a model's converted form is. It is found again without the network or PyTorch."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from dokhae.errors import InputError
from dokhae.reading.generative import template
from dokhae.reading.settings import BUILT_IN, KIND, NETWORK
from dokhae.storage import MANIFEST, StrPath

TRANSLATOR = "model.bin"
_CONVERSION = 1  # raise it when a conversion's output changes, so that old ones are made again


def cache_folder() -> Path:
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("DOKHAE_CACHE") or shared / "dokhae")


def local_folder(model: StrPath | None) -> Path:
    """Where `model` is, unless it is a hub name. None and "built-in" are the built-in reader."""
    named = model == "built-in" and not Path("built-in").is_dir()
    return BUILT_IN if model is None or named else Path(model)


def stored_kind(folder: Path) -> str | None:
    kind: str | None = _peek(folder / MANIFEST).get("kind")
    return kind


def _peek(file: Path) -> dict[str, Any]:
    """A JSON object, or nothing. Whoever opens the model says what is wrong with it."""
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def is_generative(model: StrPath | None) -> bool:
    """Whether `model` writes its answers, by its config, or by what it was once converted to."""
    folder = local_folder(model)
    if not folder.is_dir():
        for entry in (_entry(model, precision) for precision in ("int8", "fp32")):
            if entry.exists():
                return stored_kind(entry) == template.KIND
        from dokhae.reading.checkpoint import find_config

        folder = find_config(model)
    if (kind := stored_kind(folder)) in (KIND, template.KIND):
        return kind == template.KIND
    config = _peek(folder / "config.json")
    writes = config.get("is_encoder_decoder") or config.get("model_type") in template.FAMILIES
    return bool(writes) and "QuestionAnswering" not in str(config.get("architectures"))


def onnx_folder(model: StrPath | None, precision: str) -> Path:
    """The folder with `model`'s network, tokenizer and settings, converted on first use."""
    return _converted(model, precision, NETWORK, "dokhae.reading.convert")


def translator_folder(model: StrPath, precision: str) -> Path:
    """The same for a generative model, whose network is CTranslate2's."""
    return _converted(model, precision, TRANSLATOR, "dokhae.reading.generative.convert")


def _converted(model: StrPath | None, precision: str, network: str, converter: str) -> Path:
    """`converter` names the module that makes the file `network`. It is slow to import."""
    folder = local_folder(model)
    if precision == "int8" and (folder / network).exists() and (folder / MANIFEST).exists():
        return folder
    entry = _entry(model, precision)
    if not entry.exists():
        _fill(entry, partial(import_module(converter).convert, model, int8=precision == "int8"))
        family = entry.name.partition("-")[0]
        for outdated in set(entry.parent.glob(f"{family}-*")) - {entry}:
            shutil.rmtree(outdated, ignore_errors=True)
    return entry


def _entry(model: StrPath | None, precision: str) -> Path:
    folder = local_folder(model)
    if folder.is_dir():
        name = str(folder.resolve())
        files = [(file.name, file.stat()) for file in sorted(folder.iterdir()) if file.is_file()]
        state = [(file, stat.st_size, stat.st_mtime_ns, stat.st_ino) for file, stat in files]
    else:
        name, state = str(model), []
    return cache_folder() / f"{_digest(name, precision)}-{_digest(_CONVERSION, state)}"


def _fill(entry: Path, convert: Callable[[Path], None]) -> None:
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(dir=entry.parent, prefix=".converting-")
    except OSError as error:
        raise InputError(
            f"{entry.parent}: cannot hold converted models ({error.strerror}); "
            "set DOKHAE_CACHE to a folder that can"
        ) from None
    with scratch:
        made = Path(scratch.name, "model")
        made.mkdir()
        convert(made)
        try:
            made.rename(entry)
        except OSError:
            if not entry.exists():  # otherwise another process got there first
                raise


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
