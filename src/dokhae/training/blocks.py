"""A corpus as blocks of whole sentences, in a file of token ids that is mapped, not loaded."""

import hashlib
import logging
import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from dokhae.errors import InputError
from dokhae.reading.windows import PIECE
from dokhae.terminal import progress
from dokhae.text.corpus import read_corpus
from dokhae.text.normalize import normalize
from dokhae.text.sentences import sentence_spans
from dokhae.tokenization.tokenizer import Tokenizer

log = logging.getLogger(__name__)

# A block is a row of `width` cells. A cell is 2 * id, plus 1 if a sentence starts there.
Row = NDArray[np.int32]

LOCK = ".dokhae-lock"
_EMPTY = -2
_PREFIX = ".dokhae-blocks"
_CHARACTERS_AT_ONCE = 200_000


def unpack(row: Row) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """A block's token ids, and the indices at which its sentences start."""
    cells = row[row != _EMPTY]
    return cells >> 1, np.flatnonzero(cells & 1)


def pack(texts: Iterable[str], tokenizer: Tokenizer, width: int) -> Iterator[Row]:
    """Fill each block with the sentences that come next. Only one longer than a block is cut."""
    row, used = np.full(width, _EMPTY, np.int32), 0
    for sentence in _sentences(texts, tokenizer):
        for at in range(0, len(sentence), width):
            piece = sentence[at : at + width]
            if used + len(piece) > width:
                yield row
                row, used = np.full(width, _EMPTY, np.int32), 0
            row[used : used + len(piece)] = 2 * piece
            row[used] += 1
            used += len(piece)
    if used:
        yield row


def stored_blocks(
    files: list[Path], tokenizer: Tokenizer, width: int, limit: int | None, folder: Path
) -> tuple[Row, str]:
    """The first `limit` blocks `[blocks, width]`, and a digest of them.

    They are written into `folder` once, for all the processes of a run and for `--resume`.
    """
    stamps = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
    key = hashlib.sha256(ascii((stamps, tokenizer.definition, width, limit)).encode())
    stem = f"{_PREFIX}-{key.hexdigest()[:16]}"
    with FileLock(folder / LOCK):
        if not (file := next(folder.glob(f"{stem}-*"), None)):
            remove_blocks(folder)
            file = _write(pack(read_corpus(files), tokenizer, width), limit, folder / stem)
    if not file.stat().st_size:
        raise InputError(f"{files[0]}: the corpus gives no tokens; give one with some text")
    return np.memmap(file, np.int32, "r").reshape(-1, width), file.name.rpartition("-")[2]


def remove_blocks(folder: Path) -> None:
    for file in folder.glob(f"{_PREFIX}-*"):
        file.unlink()


def _write(rows: Iterator[Row], limit: int | None, partial: Path) -> Path:
    digest = hashlib.sha256()
    log.info("tokenizing the corpus")
    with partial.open("wb") as file, progress("tokenizing", limit) as advance:
        for row in islice(rows, limit):
            file.write(row.data)
            digest.update(row.data)
            advance(1)
        file.flush()
        os.fsync(file.fileno())
    return partial.replace(f"{partial}-{digest.hexdigest()[:12]}")


def _sentences(texts: Iterable[str], tokenizer: Tokenizer) -> Iterator[NDArray[np.int32]]:
    for group in _groups(texts):
        # Whole texts are encoded, because a sentence alone would lose the space before it.
        encodings = tokenizer.encode_batch(group, special_tokens=False)
        for text, encoding in zip(group, encodings, strict=True):
            ends = [end for _, end in sentence_spans(text)[:-1]]
            cuts = np.searchsorted([start for start, _ in encoding.offsets], ends)
            yield from np.split(np.array(encoding.ids, np.int32), cuts)


def _groups(texts: Iterable[str]) -> Iterator[list[str]]:
    """Texts as a reader sees them, in groups that bound the tokenizer's memory."""
    group: list[str] = []
    size = 0
    for text in texts:
        for piece in PIECE.finditer(normalize(text).text.strip()):
            group.append(piece[0])
            size += len(piece[0])
            if size >= _CHARACTERS_AT_ONCE:
                yield group
                group, size = [], 0
    yield group
