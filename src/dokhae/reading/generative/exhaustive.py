"""Exact search for a model's best sequences, by branch and bound.

Greedy and beam search can miss the likeliest sequence, because its first tokens may be unlikely.
This search cannot. No token raises a log-probability, so nothing that begins with a prefix of
log-probability `p` ranks above `p / limit ** length_penalty`. Prefixes are expanded best first,
until none could beat what has been found. See Stahlberg and Byrne (2019) for the bound.
"""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from dokhae.errors import InputError
from dokhae.reading.generative.decoding import Decoding, Hypothesis

Prefix = tuple[int, ...]
Step = Callable[[Sequence[Prefix]], NDArray[np.float32]]
"""From prefixes to `[prefixes, vocabulary]` log-probabilities; -inf for a forbidden token."""

_BATCH = 8
_AHEAD = 3.0  # a prefix this far behind the best is not worth a place in its batch


def search_exhaustively(
    step: Step, opening: Prefix, end: int, *, limit: int, wanted: int, decoding: Decoding
) -> list[Hypothesis]:
    """The `wanted` best sequences of at most `limit` tokens, best first."""
    found: list[Hypothesis] = []
    floor = -math.inf  # the log-probability that a prefix must exceed
    # A prefix's children enter the heap one at a time, each when the one before it leaves.
    frontier: list[tuple[float, int, Hypothesis, Iterator[Hypothesis]]] = []
    ties = count()

    def offer(siblings: Iterator[Hypothesis]) -> None:
        if first := next(siblings, None):
            heapq.heappush(frontier, (-first.log_probability, next(ties), first, siblings))

    offer(iter([Hypothesis(opening, 0.0)]))
    left = decoding.budget
    while frontier and (best := -frontier[0][0]) > floor:
        if not left:
            raise _over_budget(decoding)
        batch: list[Hypothesis] = []
        worst = max(floor, best - _AHEAD)
        while frontier and len(batch) < min(_BATCH, left) and -frontier[0][0] > worst:
            _, _, prefix, siblings = heapq.heappop(frontier)
            batch.append(prefix)
            offer(siblings)
        left -= len(batch)
        for prefix, row in zip(batch, step([each.ids for each in batch]), strict=True):
            totals = row.astype(np.float64) + prefix.log_probability
            if totals[end] > -math.inf:
                found.append(Hypothesis((*prefix.ids, end), float(totals[end])))
            totals[end] = -math.inf
            if len(prefix.ids) + 2 <= limit:
                # One child more than the budget can expand is enough to prove it too small.
                offer(_children(prefix.ids, totals, left + 1))
        found = heapq.nlargest(wanted, found, lambda each: each.rank(decoding.length_penalty))
        if len(found) == wanted:
            floor = found[-1].rank(decoding.length_penalty) * limit**decoding.length_penalty
    return found


def _children(prefix: Prefix, totals: NDArray[np.float64], most: int) -> Iterator[Hypothesis]:
    tokens = np.argsort(-totals)[:most].copy()
    kept = zip(tokens, totals[tokens], strict=True)
    return (Hypothesis((*prefix, int(token)), float(total)) for token, total in kept)


def _over_budget(decoding: Decoding) -> InputError:
    remedy = "length_penalty 0" if decoding.length_penalty else "a smaller top_k"
    return InputError(
        f"exhaustive search is not finished after its budget of {decoding.budget} prefixes; "
        f"give {remedy}, spans_only or a larger search_budget, or use beams"
    )
