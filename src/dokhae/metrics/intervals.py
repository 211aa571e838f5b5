"""Bootstrap intervals: how far a score could move on another sample of the same questions."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000
_BATCH = 50


def resampled_sums(rows: Sequence[Sequence[float]]) -> NDArray[np.float64]:
    """`[RESAMPLES, columns]`: the column sums of as many rows, drawn with replacement.

    How often each different row is drawn is multinomial, so the cost follows the number of
    different rows, which for scores is small, and not the number of questions.
    """
    different, counts = np.unique(np.array(rows, np.float64), axis=0, return_counts=True)
    random = np.random.default_rng(0)
    batches = range(RESAMPLES // _BATCH)
    return np.concatenate(
        [random.multinomial(len(rows), counts / len(rows), _BATCH) @ different for _ in batches]
    )


def middle(values: Sequence[float] | NDArray[np.float64]) -> tuple[float, float]:
    """The middle 95% of `values`."""
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def mean_interval(values: Sequence[float]) -> tuple[float, float]:
    """The 95% percentile interval of the mean."""
    return middle(resampled_sums([[value] for value in values])[:, 0] / len(values))
