"""One step of gradient descent on each Word2Vec objective.

Both functions update `outputs` (vocabulary, width) in place, add the step for their i-th input
vector to `steps[i]`, and return the loss before the step. Hierarchical softmax is left out.
"""

import math
from typing import Any

from numba import njit

from dokhae.vectors.lanes import WIDTH, choose, fold, load, spread, store, total

# Six output vectors and their six steps fill the sixteen registers of AVX2.
BLOCK = 6

inlined = njit(error_model="numpy", forceinline=True)


@inlined
def _logistic(z: Any) -> tuple[Any, Any]:
    """Return sigmoid(-z) and -log sigmoid(z), to within 1e-5, without leaving the lanes."""
    zero, one, limit = spread(0), spread(1), spread(16)
    size = choose(z, z, zero - z)
    # e = exp(-|z|), as the 32nd power of a Taylor series.
    x = choose(size - limit, limit, size) * spread(-1 / 32)
    e = one + x * (one + x * (spread(1 / 2) + x * (spread(1 / 6) + x * spread(1 / 24))))
    for _ in range(5):
        e = e * e
    # log(1 + e) = 2 artanh(s), where s is at most 1/3.
    s = e / (spread(2) + e)
    q = s * s
    log = s * (spread(2) + q * (spread(2 / 3) + q * (spread(2 / 5) + q * spread(0.31))))
    return choose(z, e, one) / (one + e), log + choose(z, zero, size)


@inlined
def negative_sampling(
    inputs: Any,
    rows: Any,
    count: int,
    outputs: Any,
    targets: Any,
    rate: float,
    steps: Any,
    work: Any,
) -> float:
    """Descend L = sum_i [-log sigmoid(x_i . u_0) - sum_k log sigmoid(-x_i . u_k)].

    x_i is inputs[rows[i]] for i < count, and u_k is outputs[targets[k]]: the true word, then the
    negatives that all x_i share. A negative equal to the true word is skipped, which also pads
    `targets` to whole blocks. Sharing makes three small matrix products of it: S = X U', then
    dX = G U and dU = G' X, with G = -rate dL/dS. `work` is (count + 1, 8) or larger.
    """
    loss = spread(0)
    for b in range(0, len(targets), BLOCK):
        t0, t1, t2 = targets[b], targets[b + 1], targets[b + 2]
        t3, t4, t5 = targets[b + 3], targets[b + 4], targets[b + 5]
        for k in range(BLOCK):
            work[0, k] = 1 if b + k == 0 else 0 if targets[b + k] == targets[0] else -1

        for i in range(count):
            s0 = s1 = s2 = s3 = s4 = s5 = zero = spread(0)
            for d in range(0, outputs.shape[1], WIDTH):
                x = load(inputs, rows[i], d)
                s0, s1 = s0 + x * load(outputs, t0, d), s1 + x * load(outputs, t1, d)
                s2, s3 = s2 + x * load(outputs, t2, d), s3 + x * load(outputs, t3, d)
                s4, s5 = s4 + x * load(outputs, t4, d), s5 + x * load(outputs, t5, d)
            store(work, i + 1, 0, fold(fold(fold(s0, s1), fold(s2, s3)), fold(fold(s4, s5), zero)))

        sign = load(work, 0, 0)
        for i in range(1, count + 1):
            miss, cost = _logistic(sign * load(work, i, 0))
            store(work, i, 0, spread(rate) * sign * miss)
            loss = loss + sign * sign * cost

        for d in range(0, outputs.shape[1], WIDTH):
            u0, u1, u2 = load(outputs, t0, d), load(outputs, t1, d), load(outputs, t2, d)
            u3, u4, u5 = load(outputs, t3, d), load(outputs, t4, d), load(outputs, t5, d)
            s0 = s1 = s2 = s3 = s4 = s5 = spread(0)
            for i in range(count):
                x, g = load(inputs, rows[i], d), work[i + 1]
                g0, g1, g2 = spread(g[0]), spread(g[1]), spread(g[2])
                g3, g4, g5 = spread(g[3]), spread(g[4]), spread(g[5])
                step = load(steps, i, d) + g0 * u0 + g1 * u1 + g2 * u2 + g3 * u3 + g4 * u4 + g5 * u5
                store(steps, i, d, step)
                s0, s1, s2 = s0 + g0 * x, s1 + g1 * x, s2 + g2 * x
                s3, s4, s5 = s3 + g3 * x, s4 + g4 * x, s5 + g5 * x
            # Each row is read again, since a negative may have been drawn twice.
            store(outputs, t0, d, load(outputs, t0, d) + s0)
            store(outputs, t1, d, load(outputs, t1, d) + s1)
            store(outputs, t2, d, load(outputs, t2, d) + s2)
            store(outputs, t3, d, load(outputs, t3, d) + s3)
            store(outputs, t4, d, load(outputs, t4, d) + s4)
            store(outputs, t5, d, load(outputs, t5, d) + s5)
    return float(total(loss))


@inlined
def softmax(
    inputs: Any, row: int, outputs: Any, targets: Any, rate: float, steps: Any, scores: Any
) -> float:
    """Descend L = -sum_t log softmax(U x)[t], for x = inputs[row] and each t in `targets`.

    With n targets, dL/d(U x) = n softmax(U x) - sum_t onehot(t). `scores` is (vocabulary,).
    """
    highest = -math.inf
    for word in range(len(outputs)):
        product = spread(0)
        for d in range(0, outputs.shape[1], WIDTH):
            product = product + load(inputs, row, d) * load(outputs, word, d)
        scores[word] = total(product)
        highest = max(highest, scores[word])

    loss = mass = 0.0
    for target in targets:
        loss += highest - scores[target]
    for word in range(len(outputs)):
        scores[word] = math.exp(max(scores[word] - highest, -50))  # denormal numbers are slow
        mass += scores[word]
    for target in targets:
        scores[target] -= mass / len(targets)

    scale = -rate * len(targets) / mass
    for word in range(len(outputs)):
        g = spread(scale * scores[word])
        for d in range(0, outputs.shape[1], WIDTH):
            u = load(outputs, word, d)
            store(steps, 0, d, load(steps, 0, d) + g * u)
            store(outputs, word, d, u + g * load(inputs, row, d))
    return loss + len(targets) * math.log(mass)
