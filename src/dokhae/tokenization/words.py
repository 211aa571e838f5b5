"""Counting the distinct words of a stream of texts. Memory follows their number, not the stream.

A word is what `pipeline` hands to the model: one punctuation mark, or a run of other characters
that are not white space. It may begin with a mark that says how it joins the word before.

The table knows a word by its 64-bit hash alone, which saves two cache misses a word. Among ten
million distinct words, the chance that any two share a count for that reason is 3 in a million.
"""

import string
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dokhae.errors import InputError
from dokhae.tokenization.cells import Ints
from dokhae.tokenization.options import Options
from dokhae.tokenization.pipeline import BOUNDARY, ESCAPE, SPACE

Codes = NDArray[np.uint32]

BLOCK_CHARACTERS = 1 << 17
# The merge trainer's 32-bit indices reach three times this.
MAX_CHARACTERS = 700_000_000
_UNSEEN, _LETTER, _PUNCTUATION, _WHITE, _BOUNDARY = range(5)
# A slot of the table: a word's hash, and its number counted from 1.
_HASH, _WORD = 0, 1
# Unsigned, because signed overflow is undefined in compiled code.
_MIX = np.uint64(0x2545F4914F6CDD1D)


@dataclass(frozen=True)
class Words:
    """Word i is the code points `characters[starts[i]:starts[i + 1]]`, seen `counts[i]` times."""

    characters: Codes
    starts: Ints
    counts: Ints

    def strings(self) -> Iterator[str]:
        text, starts = self.characters.tobytes().decode("utf-32-le"), self.starts.tolist()
        return (text[starts[i] : starts[i + 1]] for i in range(len(self.counts)))


def code_blocks(texts: Iterable[str], options: Options) -> Iterator[Codes]:
    """Yield the NFC `texts` as code points, normalised as `pipeline` will, a line each."""
    for lines in _batches(texts):
        block = "\n".join(["", *lines, ""])
        if options.lowercase:
            # The library lowers letter by letter, so it never writes a final sigma.
            block = block.replace("Σ", "σ").lower()
        if options.jamo:
            block = unicodedata.normalize("NFD", block)
        yield np.frombuffer(block.encode("utf-32-le", "replace"), np.uint32)


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1
        if size >= BLOCK_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch


def count_words(texts: Iterable[str], options: Options) -> Words:
    """Count the words of NFC `texts`, in the order in which they first appear."""
    classes = np.full(sys.maxunicode + 1, _UNSEEN, np.uint8)
    classes[ord(BOUNDARY)] = _BOUNDARY
    marked_after, mark, longest = _UNSEEN, 0, MAX_CHARACTERS
    if options.kind == "wordpiece":
        marked_after, mark, longest = _BOUNDARY, ord(BOUNDARY), options.longest_word
    elif options.kind != "word":
        marked_after, mark, longest = _WHITE, ord(SPACE), options.longest_word
        classes[[ord(SPACE), ord(ESCAPE)]] = _WHITE

    size, slots = 0, np.zeros((1, 2), np.int64)
    characters, starts, counts = (
        np.zeros(1, np.uint32),
        np.zeros(1, np.int64),
        np.zeros(1, np.int64),
    )
    for block in code_blocks(texts, options):
        kinds = classes.take(block)
        if not kinds.all():
            for code in set(block[kinds == _UNSEEN].tolist()):
                classes[code] = _classify(chr(code))
            kinds = classes.take(block)
        found = np.empty((len(block), 4), np.int64)
        found = found[: _find_words(block, kinds, marked_after, longest, found)]

        # Room for the worst case, in which every word is new.
        words = size + len(found) + 1
        characters = _at_least(characters, starts[size] + 2 * len(block))
        starts, counts = _at_least(starts, words), _at_least(counts, words)
        if 2 * words > len(slots):
            slots, smaller = np.zeros((2 << words.bit_length(), 2), np.int64), slots
            _rehash(smaller, slots)
        size = _tally(block, found, mark, slots, characters, starts, counts, size)
        if starts[size] > MAX_CHARACTERS:
            raise InputError(
                f"the corpus's distinct words have over {MAX_CHARACTERS:,} characters; "
                "train on a sample of it"
            )
    return Words(characters[: starts[size]], starts[: size + 1], counts[:size])


def _classify(character: str) -> int:
    if character.isspace() and character not in "\x1c\x1d\x1e\x1f":
        return _WHITE
    if character in string.punctuation or unicodedata.category(character)[0] == "P":
        return _PUNCTUATION
    return _LETTER


def _at_least(array: NDArray[Any], size: int) -> NDArray[Any]:
    if size <= len(array):
        return array
    larger = np.zeros(2 * size, array.dtype)
    larger[: len(array)] = array
    return larger


@njit(cache=True)
def _find_words(
    block: Codes, kinds: NDArray[np.uint8], marked_after: int, longest: int, found: Ints
) -> int:
    """Write a row (hash, marked, start, end) for each word of `block`; return how many."""
    count, at = 0, 1
    while at < len(block):
        if kinds[at] >= _WHITE:
            at += 1
            continue
        start, letters = at, kinds[at] == _LETTER
        marked = kinds[at - 1] == marked_after
        if marked and marked_after == _BOUNDARY:
            marked = letters and kinds[at - 2] == _LETTER
        digest = _MIX + np.uint64(marked)
        while at == start or (letters and kinds[at] == _LETTER and at - start < longest):
            digest = (digest * _MIX + block[at]) * _MIX
            digest ^= digest >> np.uint64(32)
            at += 1
        found[count, 0], found[count, 1] = digest, marked
        found[count, 2], found[count, 3] = start, at
        count += 1
    return count


@njit(cache=True)
def _tally(
    block: Codes,
    found: Ints,
    mark: int,
    slots: Ints,
    characters: Codes,
    starts: Ints,
    counts: Ints,
    size: int,
) -> int:
    """Count the words `found`, and append the new ones. Return the new number of words."""
    for row in range(len(found)):
        slot = _slot(slots, found[row, 0])
        if not slots[slot, _WORD]:
            end = starts[size]
            characters[end] = mark
            end += found[row, 1]
            for at in range(found[row, 2], found[row, 3]):
                characters[end] = block[at]
                end += 1
            size += 1
            slots[slot, _HASH], slots[slot, _WORD], starts[size] = found[row, 0], size, end
        counts[slots[slot, _WORD] - 1] += 1
    return size


@njit(cache=True)
def _rehash(smaller: Ints, slots: Ints) -> None:
    for old in range(len(smaller)):
        if smaller[old, _WORD]:
            slot = _slot(slots, smaller[old, _HASH])
            slots[slot, _HASH], slots[slot, _WORD] = smaller[old, _HASH], smaller[old, _WORD]


@njit(cache=True)
def _slot(slots: Ints, digest: int) -> int:
    """Return the slot that holds `digest`, or the free one where it belongs."""
    slot = digest & (len(slots) - 1)
    while slots[slot, _WORD] and slots[slot, _HASH] != digest:
        slot = (slot + 1) & (len(slots) - 1)
    return slot
