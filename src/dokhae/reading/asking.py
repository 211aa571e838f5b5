"""What `ask` and `serve` share: the meaning of their paths, and the shape of their JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dokhae.documents import Document, read_documents
from dokhae.errors import InputError
from dokhae.reading.answer import Answer
from dokhae.storage import MANIFEST, StrPath

if TYPE_CHECKING:
    from dokhae.search import Index


@dataclass(frozen=True)
class Reply:
    """A question and its answers, best first. There are none for "no answer"."""

    question: str
    answers: list[Answer]


def as_json_object(value: Any) -> dict[str, Any]:
    """A dataclass as a dict. Only a multi-hop answer has the key "support"."""
    return asdict(value, dict_factory=lambda pairs: {k: v for k, v in pairs if v or k != "support"})


def index_among(paths: Sequence[StrPath]) -> StrPath | None:
    indexes = [path for path in paths if Path(path, MANIFEST).is_file()]
    if indexes and len(paths) > 1:
        raise InputError(
            f"{indexes[0]}: an index is asked alone; index all the documents in one command"
        )
    return indexes[0] if indexes else None


def open_paths(paths: Sequence[StrPath]) -> "list[Document] | Index":
    """Read files and folders, or open one index."""
    if (folder := index_among(paths)) is None:
        return read_documents(paths)
    from dokhae.search import Index

    return Index.open(folder)
