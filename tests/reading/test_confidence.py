import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dokhae.reading.confidence import Curve, fit_curve


def test_the_plain_curve_is_the_softmax_share_beside_no_answer():
    # exp(margin) is 6 and 3, and 1 for "no answer"
    assert Curve(0, 1, 0)([math.log(6), math.log(3)]) == pytest.approx([0.6, 0.3])
    assert len(Curve()([])) == 0


@given(st.lists(st.floats(-900, 900), min_size=1, max_size=20))
def test_confidence_is_a_probability_that_follows_the_ranking(margins):
    scores = Curve(0.2, 0.3, -1)(sorted(margins, reverse=True))
    assert ((scores >= 0) & (scores <= 1)).all()
    assert (np.diff(scores) <= 1e-9).all()


def test_fitting_recovers_a_known_curve():
    rng = np.random.default_rng(0)
    truth = Curve(0.2, 0.4, -2.0)
    margins = [sorted(rng.normal(4, 5, 2), reverse=True) for _ in range(4000)]
    right = [rng.random() < truth(each)[0] for each in margins]
    fitted = fit_curve(margins, right, Curve(0, 1, 0))
    assert (fitted.margin, fitted.lead) == pytest.approx((0.2, 0.4), abs=0.05)
    assert fitted.bias == pytest.approx(-2, abs=0.2)
    assert fit_curve([], [], truth) == truth
