"""The merge trainer of BPE and WordPiece: join the best pair of symbols, again and again.

The distinct words lie end to end in linked cells, and each pair lists the cells where it starts,
so a merge touches only its own occurrences. Every pair that a merge creates holds the new symbol;
its other symbol therefore identifies it, and no hash table is needed.

The heap holds upper bounds of scores, and the top is chosen once its bound proves exact. A pair's
frequency only falls, so an old one is a bound. Its gain in likelihood rises when either symbol gets
rarer. A pair therefore waits under a ceiling that ignores its symbols, and after it has reached the
top it is watched: scored again whenever a merge uses one of them.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dokhae.tokenization.heap import ENTRY, Records, settle
from dokhae.tokenization.scores import gain_ceiling, likelihood_gain

Indices = NDArray[np.int32]
Ints = NDArray[np.int64]

NONE = -1
# `pair` is the one that starts at this cell; `weight` is the count of the cell's word.
_CELL = np.dtype(
    [(name, "i4") for name in ("symbol", "pair", "before", "after")] + [("weight", "i8")]
)
# `sites[first:last]` are the cells at which the pair started when it was made, in order.
_PAIR = np.dtype(
    [("count", "i8")]
    + [(name, "i4") for name in ("left", "right", "first", "last", "place", "watched")]
)


def learn_merges(
    symbols: Indices, starts: Ints, counts: Ints, alphabet: int, limit: int, likelihood: bool
) -> list[tuple[int, int]]:
    """Return at most `limit` merges; merge i makes the symbol `alphabet + i`.

    Word w is `symbols[starts[w]:starts[w + 1]]` and occurs `counts[w]` times. A symbol is below
    `alphabet`, or NONE for a character outside it. Training ends early when no score is above 0.
    """
    size, limit = len(symbols), min(limit, len(symbols))
    cells = np.empty(size, _CELL)
    occurrences = np.zeros(alphabet + limit, np.int64)
    _link(cells, symbols, starts, counts, occurrences)
    # In 16 bits this is a radix sort. NONE wraps around to the end.
    by_symbol = symbols.astype(np.min_scalar_type(alphabet)).argsort(kind="stable").astype(np.int32)

    # A merge uses up a cell and makes two pairs at most. Pages never written take no memory.
    pairs, heap = np.empty(3 * size, _PAIR), np.empty(3 * size, ENTRY)
    sites, watches = np.empty(3 * size, np.int32), np.empty(6 * size, np.int32)
    known = np.full(2 * len(occurrences), NONE, np.int32)
    watchers = np.full(len(occurrences), NONE, np.int32)
    merges = np.empty((limit, 2), np.int32)
    tables = (pairs, heap, sites, known, watchers, watches)
    done = _train(cells, by_symbol, occurrences, *tables, merges, likelihood)
    return [(left, right) for left, right in merges[:done].tolist()]


@njit(cache=True)
def _link(cells: Records, symbols: Indices, starts: Ints, counts: Ints, occurrences: Ints) -> None:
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
def _train(
    cells: Records,
    scratch: Indices,
    occurrences: Ints,
    pairs: Records,
    heap: Records,
    sites: Indices,
    known: Indices,
    watchers: Indices,
    watches: Indices,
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
            made = _make_pairs(cells, scratch[start:end], symbol, pairs, made, sites, known)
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
        if likelihood and not pair.watched:
            # Each symbol heads a linked list of watches; watch 2p + side is on pair p.
            pair.watched = True
            for side, symbol in enumerate((pair.left, pair.right)):
                watches[2 * best + side], watchers[symbol] = watchers[symbol], 2 * best + side
        if score != heap[0].score:
            settle(heap, size, pairs, 0, score, heap[0].order, best)
            continue

        symbol = len(occurrences) - len(merges) + done
        merges[done, 0], merges[done, 1] = pair.left, pair.right
        done += 1
        touched, joined = _merge(cells, pairs, best, symbol, sites, scratch)
        made = _make_pairs(cells, scratch[:touched], symbol, pairs, made, sites, known)
        occurrences[symbol] = joined
        occurrences[pair.left] -= joined
        occurrences[pair.right] -= joined
        total -= joined
        for symbol in (pair.left, pair.right):
            watch = watchers[symbol]
            while watch != NONE:
                other, place = watch // 2, pairs[watch // 2].place
                score = _gain(cells, pairs, other, sites, occurrences, total)
                settle(heap, size, pairs, place, score, heap[place].order, other)
                watch = watches[watch]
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
def _merge(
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
def _make_pairs(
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
