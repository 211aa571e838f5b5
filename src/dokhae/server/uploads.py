"""Uploaded files become documents. A file's name is a label, and never part of a path."""

import hashlib
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from fastapi import UploadFile

from dokhae.documents import Document
from dokhae.documents.files import parse_document
from dokhae.documents.limits import FILE_BYTES
from dokhae.errors import InputError

_NAME_LENGTH = 255


@dataclass(frozen=True)
class Uploaded:
    digests: dict[str, bytes]
    documents: list[Document]
    warnings: list[str]


class Uploads:
    """Keeps the last upload's documents in memory, since questions about it come together."""

    def __init__(self) -> None:
        self._last = Uploaded({}, [], [])

    def read(self, files: Sequence[UploadFile]) -> Uploaded:
        contents: dict[str, bytes] = {}
        for file in files:
            name = (file.filename or "upload")[-_NAME_LENGTH:]
            if name in contents:
                raise InputError(f"{name}: two files have this name; rename one")
            contents[name] = file.file.read()
        digests = {name: hashlib.sha256(data).digest() for name, data in contents.items()}
        last = self._last
        if list(last.digests.items()) != list(digests.items()):
            read = [_read(name, data) for name, data in contents.items()]
            warnings = [line for _, lines in read for line in lines]
            last = self._last = Uploaded(digests, [document for document, _ in read], warnings)
        return last


def _read(name: str, data: bytes) -> tuple[Document, list[str]]:
    if len(data) > FILE_BYTES:
        raise InputError(f"{name}: is over the limit of {FILE_BYTES >> 20:,} MiB; split it")
    with _warnings() as warnings:
        return replace(parse_document(data, name), source=name), warnings


@contextmanager
def _warnings() -> Iterator[list[str]]:
    """Collect what reading warns of in this thread: the client has to hear it too."""
    lines: list[str] = []
    thread = threading.get_ident()

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                lines.append(record.getMessage())

    log = logging.getLogger("dokhae.documents")
    log.addHandler(handler := Collector(logging.WARNING))
    try:
        yield lines
    finally:
        log.removeHandler(handler)
