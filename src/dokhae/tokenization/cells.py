"""Words as linked cells, and the pairs of symbols in them.

The distinct words lie end to end, and each pair lists the cells where it starts, so a merge
touches only its own occurrences. Every pair that a merge creates holds the new symbol; its other
symbol therefore identifies it, and no hash table is needed.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dokhae.tokenization.heap import Records

Indices = NDArray[np.int32]
Ints = NDArray[np.int64]

NONE = -1
# `pair` is the one that starts at this cell; `weight` is the count of the cell's word.
CELL = np.dtype(
    [(name, "i4") for name in ("symbol", "pair", "before", "after")] + [("weight", "i8")]
)
# `sites[first:last]` are the cells at which the pair started when it was made, in order.
PAIR = np.dtype(
    [("count", "i8")]
    + [(name, "i4") for name in ("left", "right", "first", "last", "place", "watched")]
)


@njit(cache=True)
def link_cells(
    cells: Records, symbols: Indices, starts: Ints, counts: Ints, occurrences: Ints
) -> None:
    for word in range(len(counts)):
        before = NONE
        for at in range(starts[word], starts[word + 1]):
            cell = cells[at]
            cell.symbol, cell.weight = symbols[at], counts[word]
            cell.pair, cell.before, cell.after = NONE, before, NONE
            if cell.symbol == NONE:
                before = NONE
                continue
            occurrences[cell.symbol] += cell.weight
            if before != NONE:
                cells[before].after = at
            before = at


@njit(cache=True)
def merge_pair(
    cells: Records, pairs: Records, best: int, symbol: int, sites: Indices, changed: Indices
) -> tuple[int, int]:
    """Merge from left to right. Return how many cells start a new pair, and the merges' weight."""
    touched = joined = 0
    for at in sites[pairs[best].first : pairs[best].last]:
        cell = cells[at]
        if cell.pair != best:
            continue
        gone = cells[cell.after]
        for broken in (cell.before, at, cell.after):
            if broken != NONE and cells[broken].pair != NONE:
                pairs[cells[broken].pair].count -= cell.weight
                cells[broken].pair = NONE
        if cell.before != NONE and cells[cell.before].symbol != symbol:
            changed[touched] = cell.before
            touched += 1
        changed[touched] = at
        touched += 1
        cell.symbol, cell.after, gone.symbol = symbol, gone.after, NONE
        if cell.after != NONE:
            cells[cell.after].before = at
        joined += cell.weight
    return touched, joined


@njit(cache=True)
def make_pairs(
    cells: Records,
    where: Indices,
    symbol: int,
    pairs: Records,
    made: int,
    sites: Indices,
    known: Indices,
) -> int:
    """Record the pairs that start at the cells `where` and hold `symbol`. Return the new `made`."""
    first_new = made
    for at in where:
        cell = cells[at]
        if cell.after != NONE:
            left, right = cell.symbol, cells[cell.after].symbol
            key = 2 * right if left == symbol else 2 * left + 1
            if known[key] < first_new:
                known[key], pair = made, pairs[made]
                pair.left, pair.right, pair.count, pair.last, pair.watched = left, right, 0, 0, 0
                made += 1
            cell.pair = known[key]
            pairs[cell.pair].count += cell.weight
            pairs[cell.pair].last += 1
    # A counting sort: `last` has counted each pair's sites, and now says where the next one goes.
    free = pairs[first_new - 1].last if first_new else 0
    for new in range(first_new, made):
        pair = pairs[new]
        pair.first, pair.last, free = free, free, free + pair.last
    for at in where:
        if cells[at].pair != NONE:
            pair = pairs[cells[at].pair]
            sites[pair.last] = at
            pair.last += 1
    return made
