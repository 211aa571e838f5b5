import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dokhae.vectors.sampling import LINE_END, draw, keep_probabilities, noise_table


@given(st.lists(st.integers(1, 10**9), min_size=1, max_size=50))
def test_alias_table_holds_the_three_quarter_power(counts):
    counts = np.array(counts)
    table = noise_table(counts)
    own = table[:, 0] / 2**32
    mass = own + np.bincount(table[:, 1], 1 - own, len(counts))
    np.testing.assert_allclose(mass / len(counts), counts**0.75 / (counts**0.75).sum(), atol=1e-8)


def test_subsampling_formula():
    # t/f = 0.01 / 0.25 = 0.04, and sqrt(0.04) + 0.04 = 0.24
    assert keep_probabilities(np.array([250, 749, 1]), 0.01)[[0, 2]] == pytest.approx([0.24, 1])
    assert keep_probabilities(np.array([250, 750]), 0).tolist() == [1, 1]


def test_draws_follow_their_distributions():
    ids = np.tile(np.int32([0, 1]), 20_000)
    targets, spans = draw(ids, np.float32([0.25, 1]), noise_table(np.array([81, 16])), 4, 3, 7)
    assert np.bincount(targets[:, 0]) == pytest.approx([5000, 20_000], rel=0.04)
    assert targets[:, 1:4].mean() == pytest.approx(8 / 35, abs=0.01)  # 81 and 16 give 27 and 8
    assert (targets[:, 4:] == targets[:, :1]).all()
    reach = (np.arange(len(spans)) - spans[:, 0])[4:]
    assert np.bincount(reach) / len(reach) == pytest.approx([0, 0.25, 0.25, 0.25, 0.25], abs=0.02)


def test_windows_stop_at_line_ends():
    ids = np.int32([0, 1, LINE_END, LINE_END, 0, LINE_END, 1, 0])
    _, spans = draw(ids, np.float32([1, 1]), noise_table(np.array([1, 1])), 50, 1, 0)
    assert spans.tolist() == [[0, 2], [0, 2], [2, 3], [3, 5], [3, 5]]
