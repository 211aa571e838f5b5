"""From margins to the probability that an answer is right."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RIGHT_F1 = 0.8  # an answer is right from this F1: a stray particle passes, half an answer does not
_FEWEST = 100


@dataclass(frozen=True)
class Curve:
    """`confidence = sigmoid(margin * m + lead * l + bias)`, for a span with margin m and lead l.

    A span's lead is its margin less the log-sum-exp of its rivals': the other spans, and "no
    answer" at 0. The defaults are close to the built-in reader's values.
    """

    margin: float = 0.02
    lead: float = 0.16
    bias: float = -0.8

    def __call__(self, margins: Sequence[float]) -> NDArray[np.float64]:
        """The confidence in each of one question's spans, given the margins of all of them."""
        return _sigmoid(features(margins) @ [self.margin, self.lead, self.bias])


def features(margins: Sequence[float]) -> NDArray[np.float64]:
    """`[spans, 3]`: margin, lead and 1."""
    values = np.array([0.0, *margins])
    before = np.logaddexp.accumulate(values)[:-1]
    after = np.logaddexp.accumulate(np.append(values, -np.inf)[:1:-1])[::-1]
    leads = values[1:] - np.logaddexp(before, after)
    return np.stack([values[1:], leads, np.ones(len(margins))], 1)


def fit_curve(margins: Sequence[Sequence[float]], right: Sequence[bool], prior: Curve) -> Curve:
    """Logistic regression of whether each question's best span was `right`.

    A Gaussian prior holds the curve near `prior`, which stands if the questions are too few.
    """
    if len(margins) < _FEWEST:
        return prior
    x = np.array([features(each)[0] for each in margins]).reshape(-1, 3)
    centre = np.array([prior.margin, prior.lead, prior.bias], np.float64)
    precision = np.diag([50.0, 50.0, 2.0])
    # The logistic loss curves by at most x'x / 4, so steps under that bound never overshoot.
    bound = np.linalg.inv(x.T @ x / 4 + precision)
    weights = centre.copy()
    for _ in range(500):
        weights -= bound @ (x.T @ (_sigmoid(x @ weights) - right) + precision @ (weights - centre))
    # A negative slope would give a worse span the higher score.
    weights[:2] = weights[:2].clip(0)
    return Curve(*weights.round(4).tolist())


def _sigmoid(x: NDArray[np.float64]) -> NDArray[np.float64]:
    return 0.5 + 0.5 * np.tanh(x / 2)
