"""KorQuAD 2.0 and 2.1: whole Wikipedia pages as HTML, streamed one at a time.

The set is gigabytes of zipped JSON, so a `Dataset` of it holds only questions and answers, and
reads the pages again when they are wanted.
"""

import codecs
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import ijson

from dokhae.datasets.example import Dataset, Example, Page
from dokhae.datasets.offsets import place
from dokhae.errors import InputError
from dokhae.storage import StrPath

_LAYOUT = "expected KorQuAD 2 layout"
_LARGEST_PAGE = 64 << 20  # bytes of JSON
_DEEPEST = 5000


def is_korquad2(path: StrPath) -> bool:
    """Whether `path` is a folder, a zip file, or JSON whose articles hold their own "qas"."""
    if not Path(path).is_file():
        return Path(path).is_dir()
    with (
        suppress(OSError, InputError, ijson.JSONError, UnicodeError),
        Path(path).open("rb") as file,
    ):
        if file.peek(4).startswith(b"PK\x03\x04"):
            return True
        depth = 0
        for event, value in islice(ijson.basic_parse(_Stream(file, path)), 200):
            depth += event.startswith("start_") - event.startswith("end_")
            if (depth, event) == (3, "map_key") and value in ("qas", "paragraphs"):
                return bool(value == "qas")
    return False


def load_korquad2(path: StrPath, limit: int | None = None) -> Dataset:
    """Read the first `limit` questions of a JSON file, a zip of them, or a folder of either."""
    examples = (
        Example(e.id, e.question, "", e.answers, None, e.placement, e.labelled)
        for page in read_pages(path)
        for e in page.examples
    )
    dataset = Dataset(
        str(path), tuple(islice(examples, limit)), "korquad2", partial(read_pages, path)
    )
    if not dataset.examples:
        raise InputError(f"{path}: has no questions; {_LAYOUT}, in .json or .zip files")
    return dataset


def read_pages(path: StrPath) -> Iterator[Page]:
    for name, file in _json_files(Path(path)):
        stream, number = _Stream(file, name), 0
        try:
            for number, article in enumerate(ijson.items(stream, "data.item"), 1):
                stream.pending = stream.depth = 0
                yield _page(article, f"{name}: page {number}")
        except (ijson.JSONError, UnicodeError, zipfile.BadZipFile, zlib.error, EOFError):
            raise InputError(
                f"{name}: is truncated or not valid JSON after page {number}; download it again"
            ) from None


class _Stream:
    """A JSON file less its BOM, which refuses a page that is too long or too deep."""

    def __init__(self, file: IO[bytes], name: StrPath) -> None:
        self._file, self._name, self._begun = file, name, False
        self.pending = self.depth = 0

    def read(self, size: int) -> bytes:
        data = self._file.read(size)
        if data and not self._begun:
            data, self._begun = data.removeprefix(codecs.BOM_UTF8), True
        self.pending += len(data)
        if self.pending > _LARGEST_PAGE:
            raise InputError(f"{self._name}: has a page over {_LARGEST_PAGE >> 20} MiB; {_LAYOUT}")
        # Brackets in strings count too, so this is rough; the parser is quadratic in the depth.
        self.depth += sum(map(data.count, b"[{")) - sum(map(data.count, b"]}"))
        if self.depth > _DEEPEST:
            raise InputError(f"{self._name}: its JSON is nested too deeply; {_LAYOUT}")
        return data


def _is_data(name: str, *suffixes: str) -> bool:
    """macOS adds a hidden twin of each file to the archives that it makes."""
    return name.lower().endswith(suffixes) and not Path(name).name.startswith(".")


def _json_files(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.is_dir():
        files = [file for file in sorted(path.iterdir()) if _is_data(file.name, ".json", ".zip")]
        # Archives that have been unpacked beside themselves would give each question twice.
        unpacked = [file for file in files if _is_data(file.name, ".json") and is_korquad2(file)]
        for file in unpacked:
            yield from _json_files(file)
        for file in files:
            if _is_data(file.name, ".zip"):
                yield from _members(file, {each.name for each in unpacked})
        return
    with path.open("rb") as stream:
        if not stream.peek(4).startswith(b"PK\x03\x04"):
            yield str(path), stream
            return
    yield from _members(path, set())


def _members(path: Path, known: set[str]) -> Iterator[tuple[str, IO[bytes]]]:
    try:
        with zipfile.ZipFile(path) as archive:
            for name in sorted(archive.namelist()):
                if _is_data(name, ".json") and Path(name).name not in known:
                    with archive.open(name) as stream:
                        yield f"{path}: {name}", stream
    except (zipfile.BadZipFile, NotImplementedError, RuntimeError):
        raise InputError(f"{path}: is truncated or encrypted; download it again") from None


def _page(article: Any, where: str) -> Page:
    match article:
        case {"context": str(html), "qas": list(questions)}:
            examples = tuple(_example(question, html, where) for question in questions)
            return Page(where, html, examples)
    raise InputError(f'{where} has no "context" or no "qas"; {_LAYOUT}')


def _example(record: Any, html: str, where: str) -> Example:
    match record:
        case {"id": str() | int(), "question": str(question)} if question.strip():
            name = str(record["id"])
        case _:
            raise InputError(f'{where} has a question with no "id" or no "question"; {_LAYOUT}')
    match record.get("answer"):
        case None:
            return Example(name, question, html, labelled=False)
        case {"text": str(text)} as answer if text.strip():
            start = answer.get("answer_start")
            span, placement = place(text, start if isinstance(start, int) else None, html, question)
            return Example(name, question, html, (text,), span, placement)
    raise InputError(f'{where}: the answer to question {name} has no "text"; {_LAYOUT}')
