"""Uploaded files become documents. A file's name is a label, and never part of a path."""

import hashlib
import logging
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import UploadFile

from dokhae.documents import Document, read_document
from dokhae.errors import InputError

_NAME_LENGTH = 255
_SUFFIX = re.compile(r"\.[A-Za-z]{1,8}\Z")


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
    with TemporaryDirectory(prefix="dokhae-") as folder, _warnings() as warnings:
        path = Path(folder, "upload" + "".join(_SUFFIX.findall(name)))
        path.write_bytes(data)
        try:
            document = read_document(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
    return replace(document, source=name), [line.replace(str(path), name) for line in warnings]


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
