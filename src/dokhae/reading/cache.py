"""Where a model's ONNX form is. A converted model is found without the network or PyTorch."""

import hashlib
import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from dokhae.errors import InputError
from dokhae.reading.settings import BUILT_IN, NETWORK
from dokhae.storage import MANIFEST, StrPath

_CONVERSION = 1  # raise it when a conversion's output changes, so that old ones are made again


def cache_folder() -> Path:
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("DOKHAE_CACHE") or shared / "dokhae")


def stored_kind(folder: Path) -> str | None:
    kind: str | None = _peek(folder / MANIFEST).get("kind")
    return kind


def _peek(file: Path) -> dict[str, Any]:
    """A JSON object, or nothing. Whoever opens the model says what is wrong with it."""
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def onnx_folder(model: StrPath | None, precision: str) -> Path:
    """The folder with `model`'s network, tokenizer and settings, converted on first use."""
    folder = BUILT_IN if model is None else Path(model)
    if precision == "int8" and (folder / NETWORK).exists() and (folder / MANIFEST).exists():
        return folder
    if folder.is_dir():
        name = str(folder.resolve())
        files = [(file.name, file.stat()) for file in sorted(folder.iterdir()) if file.is_file()]
        state = [(file, stat.st_size, stat.st_mtime_ns, stat.st_ino) for file, stat in files]
    else:
        name, state = str(model), []
    family = _digest(name, precision)
    entry = cache_folder() / f"{family}-{_digest(_CONVERSION, state)}"
    if not entry.exists():
        _fill(entry, model, precision)
        for outdated in set(entry.parent.glob(f"{family}-*")) - {entry}:
            shutil.rmtree(outdated, ignore_errors=True)
    return entry


def _fill(entry: Path, model: StrPath | None, precision: str) -> None:
    from dokhae.reading.convert import convert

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
        convert(model, made, int8=precision == "int8")
        try:
            made.rename(entry)
        except OSError:
            if not entry.exists():  # otherwise another process got there first
                raise


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
