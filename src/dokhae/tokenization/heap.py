"""A binary max-heap of pairs, in which any pair's score can be changed in O(log n).

A pair remembers its `place` in the heap. Of equal scores, the pair of lower ids comes first.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Records = NDArray[Any]

# `order` is the two symbols' ids as one number, kept here so that sifting reads no pair.
ENTRY = np.dtype([("score", "f8"), ("order", "i8"), ("pair", "i8")])


@njit(cache=True)
def settle(
    heap: Records, size: int, pairs: Records, place: int, score: float, order: int, pair: int
) -> None:
    """Fill the hole at `place` with the given entry, and sift it up or down to where it belongs."""
    while True:
        other = (place - 1) // 2
        if place == 0 or not _precedes(score, order, heap[other].score, heap[other].order):
            other = 2 * place + 1
            if other + 1 < size:
                left, right = heap[other], heap[other + 1]
                other += _precedes(right.score, right.order, left.score, left.order)
            if other >= size or _precedes(score, order, heap[other].score, heap[other].order):
                break
        heap[place] = heap[other]
        pairs[heap[place].pair].place = place
        place = other
    heap[place].score, heap[place].order, heap[place].pair = score, order, pair
    pairs[pair].place = place


@njit(cache=True)
def _precedes(score: float, order: int, other_score: float, other_order: int) -> bool:
    return score > other_score or (score == other_score and order < other_order)
