"""Telling whether a file is still what was indexed."""

import hashlib
from pathlib import Path
from typing import NamedTuple


class Stamp(NamedTuple):
    path: str
    size: int
    modified: int
    changed: int
    """Unlike `modified`, this cannot be set back by a copy that keeps times."""
    digest: str


def take_stamp(path: str, known: Stamp | None = None) -> Stamp | None:
    """Stamp a file, or return None if it is gone. With the times of `known`, it is not read."""
    try:
        status = Path(path).stat()
        facts = path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if known and known[:4] == facts:
            return known
        with Path(path).open("rb") as file:
            return Stamp(*facts, hashlib.file_digest(file, "sha256").hexdigest()[:32])
    except OSError:
        return None
