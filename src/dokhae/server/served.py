"""The documents that the server was started with, as they are on disk now."""

import logging
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from copy import copy
from pathlib import Path
from time import monotonic

from fastapi import HTTPException

from dokhae.documents import Document
from dokhae.documents.files import find_files
from dokhae.errors import InputError
from dokhae.reading.answer import Answer
from dokhae.reading.asking import index_among, open_paths
from dokhae.reading.contents import SHORT_TEXT
from dokhae.reading.reader import Reader
from dokhae.search import Index
from dokhae.server.schema import Question
from dokhae.storage import MANIFEST, StrPath

log = logging.getLogger(__name__)

_REST = 20  # times as long as a check for changes took, before the next


class Served:
    """Files, folders or an index, opened again when they change. Threads may share one."""

    def __init__(self, paths: Sequence[StrPath], reader: Reader) -> None:
        # A reader keeps the search terms of the last documents only. The copy shares the model,
        # and clients' own texts cannot push these documents out of it.
        self._paths, self._keeper = paths, copy(reader)
        self._lock = threading.Lock()
        self._next_check = 0.0
        self._open()

    def ask(self, asked: list[Question], reader: Reader) -> list[list[Answer]]:
        """The questions have the same options."""
        with _unavailable():
            contents = self._current()
        if isinstance(contents, list) and sum(len(d.text) for d in contents) > SHORT_TEXT:
            reader = self._keeper
        # An index reads its files as it searches. Other refusals are about the question.
        with _unavailable() if isinstance(contents, Index) else nullcontext():
            items = [(each.question, contents, each.choices) for each in asked]
            return reader.ask_many(items, **asked[0].keywords)

    def _current(self) -> list[Document] | Index:
        with self._lock:
            began = monotonic()
            if began >= self._next_check:
                changed = any(_version(path) != seen for path, seen in self._versions.items())
                rest = _REST * (monotonic() - began)
                if changed:
                    self._open()
                self._next_check = monotonic() + rest
            return self._contents

    def _open(self) -> None:
        """Versions are taken before reading, so that a change meanwhile is seen next time."""
        if (index := index_among(self._paths)) is not None:
            versions = _versions([Path(index, MANIFEST)])  # an index watches its own files
            files: Sequence[StrPath] = ()
        else:
            versions = _versions(list(_folders(self._paths)))
            files = find_files(self._paths)
        versions |= _versions(files)
        contents = open_paths(files or self._paths)
        self._keeper._readable(contents)  # so that no client waits for the search terms
        self._contents, self._versions = contents, versions


@contextmanager
def _unavailable() -> Iterator[None]:
    """The cause names the server's files, so it is for the log."""
    try:
        yield
    except InputError as error:
        log.error("%s", error)
        raise HTTPException(
            503, "the served documents cannot be read; the server's log has the cause"
        ) from None


def _folders(paths: Sequence[StrPath]) -> Iterator[str]:
    for path in paths:
        for folder, inner, _ in os.walk(path):
            inner[:] = [name for name in inner if not name.startswith(".")]
            yield folder


def _versions(paths: Sequence[StrPath]) -> dict[StrPath, tuple[int, ...]]:
    return {path: _version(path) for path in paths}


def _version(path: StrPath) -> tuple[int, ...]:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
