"""Word2Vec's three random choices: which words stay, how wide each window is, and the negatives."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dokhae.vectors.objectives import BLOCK

LINE_END = -1


def keep_probabilities(counts: NDArray[np.int64], sample: float) -> NDArray[np.float32]:
    """Return sqrt(t/f) + t/f, at most 1, for each word's frequency f and the threshold t."""
    ratio = sample * counts.sum() / counts if sample else np.ones(len(counts))
    return np.asarray(np.minimum(np.sqrt(ratio) + ratio, 1), np.float32)


def noise_table(counts: NDArray[np.int64]) -> NDArray[np.uint32]:
    """Return Walker's alias table (vocabulary, 2) for P(word) proportional to count ** 0.75.

    Pick a row at random; it stands for itself with probability row[0] / 2**32, else for row[1].
    """
    weights = counts**0.75
    table = np.zeros((len(counts), 2), np.uint32)
    table[:, 1] = np.arange(len(counts))
    shares = weights / weights.mean()
    _fill_aliases(table, shares, np.argsort(shares))
    return table


@njit(cache=True)
def _fill_aliases(table: Any, shares: Any, order: Any) -> None:
    # The richest word tops up the poorest; once it falls short itself, the next richest helps it.
    low, high = 0, len(order) - 1
    while low < high:
        if shares[order[high]] < 1:
            poor = order[high]
            high -= 1
        else:
            poor = order[low]
            low += 1
        table[poor, 0], table[poor, 1] = min(shares[poor] * 2.0**32, 2.0**32 - 1), order[high]
        shares[order[high]] -= 1 - shares[poor]


@njit(forceinline=True)
def _random(counter: int) -> tuple[int, int]:
    """SplitMix64's output for `counter`, as two numbers below 2**32."""
    z = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    z ^= z >> np.uint64(31)
    return np.int64(z >> np.uint64(32)), np.int64(z & np.uint64(0xFFFFFFFF))  # type: ignore[return-value]


@njit(cache=True, nogil=True, error_model="numpy")
def draw(ids: Any, keep: Any, noise: Any, window: int, negative: int, seed: int) -> tuple[Any, Any]:
    """Return the `targets` and `spans` that the kernel takes, for a run of ids and line ends.

    A window reaches 1 to `window` surviving words each way, and never past a line's end.
    """
    width = (negative // BLOCK + 1) * BLOCK
    targets = np.empty((len(ids), width), np.int32)
    spans = np.empty((len(ids), 2), np.int32)
    size = line = 0
    for i in range(len(ids) + 1):
        if i == len(ids) or ids[i] == LINE_END:
            for p in range(line, size):
                spans[p, 1] = min(spans[p, 1], size)
            line = size
            continue
        seed += 1
        chance, reach = _random(seed)
        reach = 1 + (reach * window >> 32)
        targets[size, 0] = ids[i]
        spans[size, 0], spans[size, 1] = max(line, size - reach), size + reach + 1
        size += chance < keep[ids[i]] * 2.0**32

    for p in range(size):
        for k in range(1, negative + 1):
            seed += 1
            chance, row = _random(seed)
            row = row * len(noise) >> 32
            # Arithmetic, because a branch on a random number is mispredicted half the time.
            targets[p, k] = row + (chance >= noise[row, 0]) * (noise[row, 1] - row)
        for k in range(negative + 1, width):
            targets[p, k] = targets[p, 0]
    return targets[:size], spans[:size]
