"""WordPiece's pair score: how much a merge raises the likelihood of the corpus.

Under a unigram model, a corpus of N tokens in which symbol s occurs c(s) times has

    log-likelihood  L = sum over s of f(c(s)) - f(N),  where f(x) = x ln x.

Merging n occurrences of (a, b) takes n from each of c(a), c(b) and N, and adds a symbol of count
n. For small n the gain is about n (ln(n N / (c(a) c(b))) - 1): the pair's mutual information,
weighted by its count. The bare ratio n / (c(a) c(b)) often quoted for WordPiece lacks that weight,
and spends the vocabulary on pairs seen once. BPE's score is just n.
"""

import math

from numba import njit


@njit(cache=True)
def likelihood_gain(count: int, left: int, right: int, same: bool, total: int) -> float:
    """Return the change in L, in millionths of a nat, rounded so that equal gains tie."""
    lost = _fall(left, 2 * count) if same else _fall(left, count) + _fall(right, count)
    gain = _fall(count, count) + _fall(total, count) - lost
    return math.floor(gain * 1e6 + 0.5) / 1.0


@njit(cache=True)
def gain_ceiling(count: int, total: int) -> float:
    """Bound the gain from above, whatever the symbols' counts are now or will be."""
    return count * (math.log(total / count) + 1) * 1e6 + 1


@njit(cache=True)
def _fall(x: int, n: int) -> float:
    """f(x) - f(x - n), in a form that keeps its precision when x is large."""
    return n * math.log(x) - ((x - n) * math.log1p(-n / x) if n < x else 0.0)
