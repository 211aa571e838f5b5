"""BM25, as Lucene has it, over postings that are plain arrays and so can be memory-mapped.

    score = sum over the question's terms of  idf * tf / (tf + K1 * (1 - B + B * L / mean L))
    idf = ln(1 + (N - df + 0.5) / (df + 0.5))

`tf` counts the term in a passage of `L` terms, and `df` the passages, of `N`, that hold it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

K1, B = 0.9, 0.4


@dataclass(frozen=True)
class Postings:
    """Term `keys[n]` is in `passages[starts[n]:starts[n + 1]]`, `counts` times in each."""

    keys: NDArray[np.uint32]
    starts: NDArray[np.uint32]
    passages: NDArray[np.uint32]
    counts: NDArray[np.uint8]
    lengths: NDArray[np.uint32]

    @classmethod
    def build(cls, keys: NDArray[np.uint32], owners: NDArray[np.intp], size: int) -> Self:
        """Invert the terms of `size` passages; `owners` gives the passage of each term."""
        pairs, counts = np.unique(
            keys.astype(np.uint64) << np.uint64(32) | owners.astype(np.uint64), return_counts=True
        )
        ordered = (pairs >> np.uint64(32)).astype(np.uint32)
        starts = np.flatnonzero(np.diff(ordered, prepend=~ordered[:1]))
        return cls(
            ordered[starts],
            np.append(starts, len(pairs)).astype(np.uint32),
            pairs.astype(np.uint32),
            np.minimum(counts, 255).astype(np.uint8),
            np.bincount(owners, minlength=size).astype(np.uint32),
        )

    @cached_property
    def size(self) -> int:
        """How many terms the passages have in all."""
        return int(self.lengths.sum())

    def ranges(self, keys: NDArray[np.uint32]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Where the postings of each of `keys` begin, and how many they are."""
        first = self.starts[self.keys.searchsorted(keys)].astype(np.int64)
        return first, self.starts[self.keys.searchsorted(keys, "right")] - first


def score_passages(
    parts: Sequence[Postings], keys: NDArray[np.uint32]
) -> tuple[list[NDArray[np.float64]], NDArray[np.float64]]:
    """Return the score of each passage of each part, as one collection, and each key's idf."""
    ranges = [part.ranges(keys) for part in parts]
    total = sum(len(part.lengths) for part in parts)
    mean_length = max(sum(part.size for part in parts), 1) / max(total, 1)
    frequency = sum((sizes for _, sizes in ranges), np.zeros(len(keys)))
    idf = np.log1p((total - frequency + 0.5) / (frequency + 0.5))
    scores = []
    for part, (first, sizes) in zip(parts, ranges, strict=True):
        runs = [slice(0), *map(slice, first.tolist(), (first + sizes).tolist())]
        passages = np.concatenate([part.passages[run] for run in runs], dtype=np.intp)
        tf = np.concatenate([part.counts[run] for run in runs], dtype=np.float64)
        damping = part.lengths.take(passages) * (K1 * B / mean_length) + K1 * (1 - B)
        weights = idf.repeat(sizes) * tf / (tf + damping)
        scores.append(np.bincount(passages, weights, len(part.lengths)).astype(float, copy=False))
    return scores, idf
