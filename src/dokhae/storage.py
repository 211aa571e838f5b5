"""Outputs that cannot lose data: atomic files, and folders that say whose they are."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dokhae.errors import InputError

StrPath = str | os.PathLike[str]
MANIFEST = "dokhae.json"
_STREAM = re.compile(r"-|/dev/std\w+|/(?:dev|proc/\w+)/fd/\d+")


def listed(paths: StrPath | Iterable[StrPath]) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


@contextmanager
def replacing(path: StrPath, inputs: Iterable[StrPath] = ()) -> Iterator[Path]:
    """Yield a temporary file that becomes `path` if the block succeeds.

    Enter it before the long work, so that a bad output path is refused at once.
    """
    # A stream may lead to a file that the shell is appending to.
    if _STREAM.fullmatch(os.fspath(path)):
        raise InputError(f"{path}: is a stream; name a file to write")
    if Path(path).exists():
        if not Path(path).is_file():
            raise InputError(f"{path}: is not an ordinary file; name a file to write")
        if any(Path(source).exists() and Path(path).samefile(source) for source in inputs):
            raise InputError(f"{path}: is also an input; choose another output")
    target = Path(path).resolve()
    temporary = target.with_name(f".dokhae-{os.urandom(6).hex()}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary.touch(exist_ok=False)
    except OSError as error:
        raise InputError(
            f"{path}: cannot write ({error.strerror}); choose another output"
        ) from None
    try:
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("r+b") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def claim_folder(path: StrPath, kind: str, version: int) -> Path:
    """Return an output folder that is new, empty, or already holds one of our `kind`."""
    folder = Path(path)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{path}: is a file; name a new or empty folder")
    if (folder / MANIFEST).is_file():
        read_manifest(folder, kind, version)
    elif folder.exists() and any(
        not p.name.startswith((".dokhae-", MANIFEST)) for p in folder.iterdir()
    ):  # the exceptions are another process of this run, or what a killed one left
        raise InputError(f"{path}: holds files that are not ours; name a new or empty folder")
    else:
        write_manifest(folder, kind, version)
    return folder


def is_finished(folder: Path) -> bool:
    """Whether a claimed folder holds a result: its manifest then says more than what it is."""
    manifest = folder / MANIFEST
    return manifest.exists() and json.loads(manifest.read_bytes()).keys() > {"kind", "format"}


def write_manifest(folder: Path, kind: str, version: int, **fields: Any) -> None:
    """Record what `folder` holds. Written last, this is the moment a change takes effect."""
    manifest = {"kind": kind, "format": version, **fields}
    with replacing(folder / MANIFEST) as file:
        file.write_text(json.dumps(manifest, ensure_ascii=False, indent=1) + "\n", "utf-8")


def read_manifest(folder: Path, kind: str, newest: int) -> dict[str, Any]:
    """Return the manifest of a folder of `kind`, in a format no later than `newest`."""
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        found, version = manifest["kind"], int(manifest["format"])
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{folder}: has no readable {MANIFEST}; expected a dokhae {kind} folder"
        ) from None
    if found != kind:
        raise InputError(f"{folder}: holds a dokhae {found}; expected a dokhae {kind} folder")
    if version > newest:
        raise InputError(
            f"{folder}: has {kind} format {version} and this release reads up to {newest}; "
            "upgrade dokhae"
        )
    return manifest
