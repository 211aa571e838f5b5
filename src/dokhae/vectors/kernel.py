"""CBOW and Skip-gram over a run of word ids.

The kernel holds no lock and no GIL: threads update the same two matrices and accept the rare
lost update (Hogwild). All randomness is drawn beforehand, in `sampling`.
"""

from typing import Any

import numpy as np
from numba import njit

from dokhae.vectors.lanes import WIDTH, load, prefetch, spread, store
from dokhae.vectors.objectives import inlined, negative_sampling, softmax

SKIPGRAM, CBOW_MEAN, CBOW_SUM = range(3)
# A step sums the gradients of this many pairs at most: more overshoot when the window is wide.
_PAIRS = 10
# How many positions early a row is asked for. Waiting for memory is otherwise most of the time.
_AHEAD = 1


@inlined
def _fetch(matrix: Any, row: int) -> None:
    for d in range(0, matrix.shape[1], 2 * WIDTH):
        prefetch(matrix, row, d)


@inlined
def _add(matrix: Any, row: int, source: Any, source_row: int, scale: float) -> None:
    for d in range(0, matrix.shape[1], WIDTH):
        store(matrix, row, d, load(matrix, row, d) + spread(scale) * load(source, source_row, d))


@inlined
def _clear(matrix: Any, row: int) -> None:
    for d in range(0, matrix.shape[1], WIDTH):
        store(matrix, row, d, spread(0))


@njit(cache=True, nogil=True, error_model="numpy")
def descend(
    inputs: Any,
    outputs: Any,
    targets: Any,
    spans: Any,
    method: int,
    exact: bool,
    first_rate: float,
    last_rate: float,
) -> tuple[float, int]:
    """Take one step at each position; return the summed loss and the number of predictions.

    `inputs` and `outputs` are (vocabulary, width). `targets` is (positions, blocks * 6): the word
    at each position, then its negatives. `spans` is (positions, 2): where its window starts and
    ends. `exact` picks the softmax over negative sampling.

    As in the original word2vec, each context word of a CBOW mean takes the mean's whole step,
    which is its own gradient at n times the rate.
    """
    positions, width = len(targets), inputs.shape[1]
    context = np.zeros(positions, np.int32)
    first_row = np.zeros(1, np.int32)
    hidden = np.zeros((1, width), np.float32)
    steps = np.zeros((_PAIRS, width), np.float32)
    work = np.zeros((_PAIRS + 1, WIDTH), np.float32)
    scores = np.zeros(len(outputs) if exact else 0, np.float32)
    loss, predictions, fetched = 0.0, 0, 0

    for p in range(positions):
        ahead = min(p + _AHEAD, positions - 1)
        for k in range(targets.shape[1]):
            _fetch(outputs, targets[ahead, k])
        while fetched < spans[ahead, 1]:
            _fetch(inputs, targets[fetched, 0])
            fetched += 1

        count = 0
        for q in range(spans[p, 0], spans[p, 1]):
            context[count] = targets[q, 0]
            count += q != p
        if count == 0:
            continue
        rate = first_rate + (last_rate - first_rate) * p / positions

        if method == SKIPGRAM:
            predictions += count
            for start in range(0, count, _PAIRS):
                size = min(_PAIRS, count - start)
                rows = context[start : start + size]
                if exact:
                    loss += softmax(inputs, targets[p, 0], outputs, rows, rate, steps, scores)
                    _add(inputs, targets[p, 0], steps, 0, 1.0)
                    _clear(steps, 0)
                    continue
                # The same pairs, taken the other way round: each neighbour predicts the centre.
                loss += negative_sampling(
                    inputs, rows, size, outputs, targets[p], rate, steps, work
                )
                for i in range(size):
                    _add(inputs, rows[i], steps, i, 1.0)
                    _clear(steps, i)
        else:
            predictions += 1
            for i in range(count):
                _add(hidden, 0, inputs, context[i], 1 / count if method == CBOW_MEAN else 1.0)
            if exact:
                loss += softmax(hidden, 0, outputs, targets[p, :1], rate, steps, scores)
            else:
                loss += negative_sampling(
                    hidden, first_row, 1, outputs, targets[p], rate, steps, work
                )
            for i in range(count):
                _add(inputs, context[i], steps, 0, 1.0)
            _clear(hidden, 0)
            _clear(steps, 0)
    return loss, predictions
