"""The word2vec text and binary formats.

Both start with the line `count dim`. Each word is followed by a space, then by `dim` decimals and
a line end, or by `dim` little-endian float32. Text without the first line (GloVe) is read too.
"""

import gzip
import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dokhae.errors import InputError, require_extra
from dokhae.storage import StrPath
from dokhae.text.files import decode

Matrix = NDArray[np.float32]
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,12})[ \t]+(\d{1,6})\s*")
_TEXT_ROW = re.compile(rb"\s*\S+[ \t][-+.,\deEnNaAiIfF \t]+\r?(?:\n|\Z)")
_BUFFER = 1 << 20


def write_vectors(path: Path, words: Sequence[str], matrix: Matrix, named: Any) -> None:
    """Write to `path` the format that the name `named` asks for: .bin or text, .gz or not."""
    name = Path(named).name.lower()
    rows: Iterator[bytes]
    if name.removesuffix(".gz").endswith(".bin"):
        rows = (row.tobytes() for row in matrix.astype("<f4", copy=False))
    else:
        require_extra("vectors", "writing word vectors as text")
        from orjson import OPT_SERIALIZE_NUMPY, dumps

        # The shortest decimals that read back as the same float32.
        rows = (dumps(row, option=OPT_SERIALIZE_NUMPY)[1:-1].replace(b",", b" ") for row in matrix)
    with gzip.open(path, "wb", 1) if name.endswith(".gz") else path.open("wb", _BUFFER) as file:
        file.write(b"%d %d\n" % matrix.shape)
        file.writelines(b"%s %s\n" % (w.encode(), row) for w, row in zip(words, rows, strict=True))


def read_vectors(path: StrPath, limit: int | None = None) -> tuple[list[str], Matrix]:
    """Return the first `limit` words, in NFC, and their (words, dim) matrix."""
    try:
        opener: Any = gzip.open if Path(path).suffix.lower() == ".gz" else open
        with opener(path, "rb") as raw:
            words, matrix = _read(BufferedReader(raw, _BUFFER), limit)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: {cause}; check the path, and that the file is whole") from None
    except ValueError as error:
        raise InputError(
            f"{path}: {error}; expected a whole word2vec text or binary file"
        ) from None
    return unicodedata.normalize("NFC", decode(b"\n".join(words), path)).split("\n"), matrix


def _read(file: BufferedReader, limit: int | None) -> tuple[list[bytes], Matrix]:
    first = file.readline(_BUFFER)
    if header := _HEADER.fullmatch(first):
        count, dim = int(header[1]), int(header[2])
        wanted = min(count, limit or count)
        row = _TEXT_ROW.match(file.peek(_BUFFER))
        # A float32 can look like a digit or two and a line end, but not like a whole row of them.
        if row and (len(row[0].split()) > min(dim, 2)):
            words, matrix = _read_text(file, dim, limit)
        else:
            words, matrix = _read_binary(file, dim, wanted)
        if len(words) != wanted:
            raise ValueError(f"its first line promises {count:,} words and {len(words):,} follow")
        return words, matrix
    if not _TEXT_ROW.match(first):
        raise ValueError('does not start with "count dim" or a word and its numbers, in UTF-8')
    return _read_text(chain([first], file), len(first.split()) - 1, limit)


def _read_text(lines: Iterator[bytes], dim: int, limit: int | None) -> tuple[list[bytes], Matrix]:
    words = []

    def numbers() -> Iterator[bytes]:
        for line in islice((line for line in lines if not line.isspace()), limit):
            word, *rest = line.split(None, 1)
            words.append(word)
            yield rest[0] if rest else b"missing"

    try:
        matrix = np.loadtxt(numbers(), np.float32, comments=None, ndmin=2, encoding="ascii")
    except ValueError:
        raise ValueError(f"word {len(words):,} is not followed by {dim} numbers") from None
    if matrix.shape[1] != dim:
        raise ValueError(f"its first line promises {dim} numbers a word, not {matrix.shape[1]}")
    return words, matrix


def _read_binary(file: BufferedReader, dim: int, count: int) -> tuple[list[bytes], Matrix]:
    # The header is not trusted with an allocation: memory grows with what is really there.
    entry = re.compile(rb"\n?([^ \n]{1,4096}) (.{%d})" % (4 * dim), re.DOTALL)
    words: list[bytes] = []
    numbers, held = bytearray(), b""
    while len(words) < count and len(held) < 4 * dim + 4098 and (block := file.read(_BUFFER)):
        held, start = held + block, 0
        while len(words) < count and (found := entry.match(held, start)):
            words.append(found[1])
            numbers += found[2]
            start = found.end()
        held = held[start:]
    return words, np.frombuffer(numbers, "<f4").reshape(len(words), dim)
