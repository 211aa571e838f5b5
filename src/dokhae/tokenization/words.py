"""Counting the distinct words of a stream of texts. Memory follows their number, not the stream.

A word is what `pipeline` hands to the model: one punctuation mark, or a run of other characters
that are not white space. It may begin with a mark that says how it joins the word before.
"""

import string
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dokhae.errors import InputError
from dokhae.tokenization.options import Options
from dokhae.tokenization.pipeline import BOUNDARY, ESCAPE, SPACE

Codes = NDArray[np.uint32]
Ints = NDArray[np.int64]

BLOCK_CHARACTERS = 1 << 17
# The merge trainer's 32-bit indices reach three times this.
MAX_CHARACTERS = 700_000_000
_UNSEEN, _LETTER, _PUNCTUATION, _WHITE, _BOUNDARY = range(5)
_HASH, _WORD = 0, 1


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
    counter = _Counter(options)
    # Counting frees the interpreter, so the next block is read and unpacked meanwhile.
    with ThreadPoolExecutor(1) as pool:
        counting = pool.submit(int)
        for block in code_blocks(texts, options):
            counting.result()
            counting = pool.submit(counter.add, block)
        counting.result()
    starts = counter.starts[: counter.size + 1]
    return Words(counter.characters[: starts[-1]], starts, counter.counts[: counter.size])


class _Counter:
    """A hash table with open addressing. A slot holds a word's hash and its number plus one."""

    def __init__(self, options: Options) -> None:
        self.size = 0
        self.slots = np.zeros((1, 2), np.uint32)
        self.characters = np.zeros(1, np.uint32)
        self.starts, self.counts = np.zeros(1, np.int64), np.zeros(1, np.int64)
        self.classes = np.full(sys.maxunicode + 1, _UNSEEN, np.uint8)
        self.classes[ord(BOUNDARY)] = _BOUNDARY
        # After which class a word is marked, with what, and where a long word is cut.
        self.rule = (_UNSEEN, 0, MAX_CHARACTERS)
        if options.kind == "wordpiece":
            self.rule = (_BOUNDARY, ord(BOUNDARY), options.longest_word)
        elif options.kind != "word":
            self.rule = (_WHITE, ord(SPACE), options.longest_word)
            self.classes[[ord(SPACE), ord(ESCAPE)]] = _WHITE

    def add(self, block: Codes) -> None:
        for code in np.unique(block[self.classes.take(block) == _UNSEEN]).tolist():
            self.classes[code] = _classify(chr(code))
        # Room for the worst case, in which every character is a new word.
        words, characters = self.size + len(block), self.starts[self.size] + 2 * len(block)
        if characters > MAX_CHARACTERS:
            raise InputError(
                f"the corpus's distinct words have over {MAX_CHARACTERS:,} characters; "
                "train on a sample of it"
            )
        self.characters = _at_least(self.characters, characters)
        self.starts, self.counts = _at_least(self.starts, words), _at_least(self.counts, words)
        if 2 * words > len(self.slots):
            larger = np.zeros((2 << words.bit_length(), 2), np.uint32)
            _rehash(self.slots, larger)
            self.slots = larger
        table = (self.slots, self.characters, self.starts, self.counts)
        self.size = _count(block, self.classes, *self.rule, *table, self.size)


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


@njit(cache=True, nogil=True)
def _rehash(slots: Codes, larger: Codes) -> None:
    for old in range(len(slots)):
        if slots[old, _WORD]:
            slot = slots[old, _HASH] & (len(larger) - 1)
            while larger[slot, _WORD]:
                slot = (slot + 1) & (len(larger) - 1)
            larger[slot, _HASH], larger[slot, _WORD] = slots[old, _HASH], slots[old, _WORD]


@njit(cache=True, nogil=True)
def _count(
    block: Codes,
    classes: NDArray[np.uint8],
    marked_after: int,
    mark: int,
    longest: int,
    slots: Codes,
    characters: Codes,
    starts: Ints,
    counts: Ints,
    size: int,
) -> int:
    """Add the words of `block`, which begins and ends with a line end. Return the new `size`."""
    at = 1
    while at < len(block):
        if classes[block[at]] >= _WHITE:
            at += 1
            continue
        # Write the word after the last one. It stays there only if it is new.
        start = end = starts[size]
        letters = classes[block[at]] == _LETTER
        if classes[block[at - 1]] == marked_after and (
            marked_after == _WHITE or (letters and classes[block[at - 2]] == _LETTER)
        ):
            characters[end] = mark
            end += 1
        digest, stop = end - start, at + (longest if letters else 1)
        while at < stop and (not letters or classes[block[at]] == _LETTER):
            characters[end] = block[at]
            digest = (digest + block[at] + 1) * 0x2545F4914F6CDD1D
            digest ^= digest >> 29
            end, at = end + 1, at + 1
        digest &= 0xFFFFFFFF

        slot = digest & (len(slots) - 1)
        while slots[slot, _WORD]:
            word = slots[slot, _WORD] - 1
            if slots[slot, _HASH] == digest and starts[word + 1] - starts[word] == end - start:
                here, there = start, starts[word]
                while here < end and characters[here] == characters[there]:
                    here, there = here + 1, there + 1
                if here == end:
                    break
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot, _WORD]:
            size += 1
            slots[slot, _HASH], slots[slot, _WORD], starts[size] = digest, size, end
        counts[slots[slot, _WORD] - 1] += 1
    return size
