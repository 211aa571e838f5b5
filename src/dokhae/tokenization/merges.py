"""The merge trainer of BPE and WordPiece: join the best pair of symbols, again and again.

The heap holds upper bounds of scores, and its top is chosen once that bound proves exact. A pair's
frequency only falls, so for BPE an old score is a bound. A pair's gain in likelihood rises when
either symbol gets rarer, so WordPiece keeps three bounds, the tighter ones nearer the top:

1. a ceiling that ignores the symbols' counts, until the pair first reaches the top;
2. the exact gain, until a merge uses one of its symbols;
3. the gain at the symbols' floors, a little below their counts, until a count falls through.
"""

import numpy as np
from numba import njit

from dokhae.tokenization.cells import (
    CELL,
    NONE,
    PAIR,
    Indices,
    Ints,
    link_cells,
    make_pairs,
    merge_pair,
)
from dokhae.tokenization.heap import ENTRY, Records, settle
from dokhae.tokenization.scores import gain_ceiling, likelihood_gain

# Each symbol heads two linked lists of its pairs: those with bound 2, and those with 2 or 3.
_EXACT, _ALL = 0, 1


def learn_merges(
    symbols: Indices, starts: Ints, counts: Ints, alphabet: int, limit: int, likelihood: bool
) -> list[tuple[int, int]]:
    """Return at most `limit` merges; merge i makes the symbol `alphabet + i`.

    Word w is `symbols[starts[w]:starts[w + 1]]` and occurs `counts[w]` times. A symbol is below
    `alphabet`, or NONE for a character outside it. Training ends early when no score is above 0.
    """
    size, limit = len(symbols), min(limit, len(symbols))
    cells = np.empty(size, CELL)
    occurrences = np.zeros(alphabet + limit, np.int64)
    link_cells(cells, symbols, starts, counts, occurrences)
    # In 16 bits this is a radix sort. NONE wraps around to the end.
    by_symbol = symbols.astype(np.min_scalar_type(alphabet)).argsort(kind="stable").astype(np.int32)

    # A merge uses up a cell and makes two pairs at most. Pages never written take no memory.
    pairs, heap = np.empty(3 * size, PAIR), np.empty(3 * size, ENTRY)
    sites, links = np.empty(3 * size, np.int32), np.empty((2, 6 * size), np.int32)
    known = np.full(2 * len(occurrences), NONE, np.int32)
    heads = np.full((2, len(occurrences)), NONE, np.int32)
    floors = occurrences - occurrences // 16
    merges = np.empty((limit, 2), np.int32)
    tables = (pairs, heap, sites, known, heads, links)
    done = _train(cells, by_symbol, occurrences, floors, *tables, merges, likelihood)
    return [(left, right) for left, right in merges[:done].tolist()]


@njit(cache=True)
def _train(
    cells: Records,
    scratch: Indices,
    occurrences: Ints,
    floors: Ints,
    pairs: Records,
    heap: Records,
    sites: Indices,
    known: Indices,
    heads: Indices,
    links: Indices,
    merges: Indices,
    likelihood: bool,
) -> int:
    """Fill `merges` and return how many. `scratch` starts as the cells in order of symbol."""
    total = 0
    for count in occurrences:
        total += count
    made = queued = size = start = done = 0
    for end in range(1, len(cells) + 1):
        symbol = cells[scratch[start]].symbol
        if end == len(cells) or cells[scratch[end]].symbol != symbol:
            made = make_pairs(cells, scratch[start:end], symbol, pairs, made, sites, known)
            start = end

    while done < len(merges):
        for new in range(queued, made):
            pair = pairs[new]
            bound = gain_ceiling(pair.count, total) if likelihood else float(pair.count)
            size += 1
            settle(heap, size, pairs, size - 1, bound, (pair.left << 32) + pair.right, new)
        queued = made
        if size == 0 or heap[0].score <= 0:
            break
        best = heap[0].pair
        pair = pairs[best]
        score = float(pair.count)
        if likelihood:
            score = _gain(cells, pairs, best, sites, occurrences, total)
            _watch(pairs, best, heads, links)
        if score != heap[0].score:
            settle(heap, size, pairs, 0, score, heap[0].order, best)
            continue

        symbol = len(occurrences) - len(merges) + done
        merges[done, 0], merges[done, 1] = pair.left, pair.right
        done += 1
        touched, joined = merge_pair(cells, pairs, best, symbol, sites, scratch)
        made = make_pairs(cells, scratch[:touched], symbol, pairs, made, sites, known)
        occurrences[symbol], floors[symbol] = joined, joined - joined // 16
        total -= joined
        for used in (pair.left, pair.right):
            occurrences[used] -= joined
            stale = _EXACT
            if occurrences[used] < floors[used]:
                stale, floors[used] = _ALL, occurrences[used] - occurrences[used] // 16
            _loosen(heap, size, pairs, heads[stale, used], links[stale], floors, total)
            heads[_EXACT, used] = NONE
    return done


@njit(cache=True)
def _gain(
    cells: Records, pairs: Records, number: int, sites: Indices, occurrences: Ints, total: int
) -> float:
    pair = pairs[number]
    count, same = pair.count, pair.left == pair.right
    if same and count:
        # "aaa" holds the pair (a, a) twice, but merges once.
        count, taken = 0, NONE
        for at in sites[pair.first : pair.last]:
            if at != taken and cells[at].pair == number:
                count, taken = count + cells[at].weight, cells[at].after
    if count == 0:
        return 0.0
    return likelihood_gain(count, occurrences[pair.left], occurrences[pair.right], same, total)


@njit(cache=True)
def _watch(pairs: Records, number: int, heads: Indices, links: Indices) -> None:
    """Put a pair on its symbols' lists. Entry 2p + side is pair p; `watched` has a bit a list."""
    pair = pairs[number]
    for which in (_EXACT, _ALL):
        for side, symbol in enumerate((pair.left, pair.right)):
            if not pair.watched & 1 << (2 * which + side):
                entry = 2 * number + side
                links[which, entry], heads[which, symbol] = heads[which, symbol], entry
    pair.watched = 0b1111


@njit(cache=True)
def _loosen(
    heap: Records, size: int, pairs: Records, entry: int, links: Indices, floors: Ints, total: int
) -> None:
    """Give bound 3 to the pairs on one list."""
    while entry != NONE:
        pair, bound = pairs[entry // 2], 0.0
        if pair.count and pair.left == pair.right:
            bound = gain_ceiling(pair.count, total)
        elif pair.count:
            left, right = max(floors[pair.left], pair.count), max(floors[pair.right], pair.count)
            bound = likelihood_gain(pair.count, left, right, False, total) + 1
        settle(heap, size, pairs, pair.place, bound, heap[pair.place].order, entry // 2)
        pair.watched &= ~(1 << entry % 2)
        entry = links[entry]
