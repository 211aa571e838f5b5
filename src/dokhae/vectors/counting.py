"""Count a corpus's words and rewrite it as ids on disk, so that epochs do not parse text again.

Words are known by a 64-bit hash, and a spelling is kept only once it reaches `min_count`. Memory
follows the number of distinct words, up to a limit, and never the length of the corpus.
"""

import logging
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dokhae.errors import InputError
from dokhae.vectors.sampling import LINE_END

log = logging.getLogger(__name__)

MAX_DISTINCT_WORDS = 1 << 24
_BLOCK = 1 << 18
_WIDE_SPACES = [c for c in map(chr, range(0x80, 0x3001)) if c.isspace()]


def encode_corpus(
    texts: Iterable[str], min_count: int, ids_file: IO[bytes]
) -> tuple[list[str], NDArray[np.int64]]:
    """Return the words and their counts, most frequent first, and write int32 ids to `ids_file`.

    Words are split at white space. Rarer words are dropped; line ends become `LINE_END`.
    """
    spellings: dict[int, str] = {}
    table, size = _table(np.empty((0, 2), np.int64), 0), 0
    with tempfile.TemporaryFile() as keys_file:
        for block in _blocks(texts):
            keys, spans = _hash_words(np.frombuffer(block, np.uint8))
            keys_file.write(keys.data)
            if 4 * (size + len(keys)) > 3 * len(table):
                entries = _prune(table[table[:, 0] != 0], min_count)
                table, size = _table(entries, len(keys)), len(entries)
            new, reached = _add(table, keys, np.ones_like(keys), min_count)
            size += new
            for key, (start, end) in zip(
                keys[reached].tolist(), spans[reached].tolist(), strict=True
            ):
                spellings[key] = block[start:end].decode()

        keys = np.fromiter(spellings, np.int64)
        counts = _find(table, keys)
        keys = keys[order := np.argsort(-counts, kind="stable")]
        table = _table(np.column_stack([keys, np.arange(1, len(keys) + 1)]), 0)
        keys_file.seek(0)
        while block := keys_file.read(8 * _BLOCK):
            found = np.frombuffer(bytearray(block), np.int64)
            ranks = _find(table, found)
            ids = np.where(ranks, ranks - 1, LINE_END)[(ranks > 0) | (found == 0)]
            ids_file.write(ids.astype(np.int32).data)
    return [spellings[key] for key in keys.tolist()], counts[order]


def _blocks(texts: Iterable[str]) -> Iterator[bytes]:
    def joined(lines: list[str]) -> bytes:
        block = "\n".join([*lines, ""])
        for space in _WIDE_SPACES:
            if space in block:
                block = block.replace(space, " ")
        return block.encode()

    lines, length = [], 0
    for text in texts:
        lines.append(text)
        length += len(text) + 1
        if length >= _BLOCK:
            yield joined(lines)
            lines, length = [], 0
    yield joined(lines)


def _prune(entries: NDArray[np.int64], min_count: int) -> NDArray[np.int64]:
    """Past the limit, forget the rarest half of the (key, count) rows, as word2vec does."""
    if len(entries) <= MAX_DISTINCT_WORDS:
        return entries
    floor = int(np.median(entries[:, 1]))
    if floor >= min_count:
        raise InputError(
            f"the corpus has over {MAX_DISTINCT_WORDS // 2:,} words that occur {min_count} times; "
            "raise min_count, or use a tokenizer"
        )
    log.warning("over %d distinct words: forgetting those seen %d times", MAX_DISTINCT_WORDS, floor)
    return np.asarray(entries[entries[:, 1] > floor])


def _table(entries: NDArray[np.int64], room: int) -> NDArray[np.int64]:
    """Return an open-addressing table of (key, value) rows. Key 0 marks a free row."""
    table = np.zeros((1 << ((len(entries) + room) * 3 // 2 + 1).bit_length(), 2), np.int64)
    _add(table, entries[:, 0].copy(), entries[:, 1].copy(), 0)
    return table


@njit(cache=True)
def _hash_words(text: Any) -> tuple[Any, Any]:
    """Return each word's key (FNV-1a, mixed) and byte span. A line end has the key 0."""
    keys = np.empty(len(text), np.int64)
    spans = np.empty((len(text), 2), np.int32)
    size = start = 0
    basis = key = np.uint64(0xCBF29CE484222325)
    for i in range(len(text)):
        if text[i] > 0x20:
            key = (key ^ np.uint64(text[i])) * np.uint64(0x100000001B3)
            continue
        if i > start:
            keys[size], spans[size, 0], spans[size, 1] = key ^ (key >> np.uint64(32)), start, i
            size += 1
        if text[i] == 0x0A:
            keys[size] = 0
            size += 1
        key, start = basis, i + 1
    return keys[:size], spans[:size]


@njit(forceinline=True)
def _slot(table: Any, key: int) -> int:
    slot = key & (len(table) - 1)
    while table[slot, 0] != key and table[slot, 0] != 0:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@njit(cache=True)
def _add(table: Any, keys: Any, amounts: Any, goal: int) -> tuple[int, Any]:
    """Add `amounts`; return how many keys were new, and a mask of those that reached `goal`."""
    new, reached = 0, np.zeros(len(keys), np.bool_)
    for i in range(len(keys)):
        if keys[i]:
            slot = _slot(table, keys[i])
            new += table[slot, 0] == 0
            table[slot, 0] = keys[i]
            table[slot, 1] += amounts[i]
            reached[i] = table[slot, 1] == goal
    return new, reached


@njit(cache=True)
def _find(table: Any, keys: Any) -> Any:
    values = np.empty_like(keys)
    for i in range(len(keys)):
        values[i] = table[_slot(table, keys[i]), 1]
    return values
