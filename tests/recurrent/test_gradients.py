import json
import math

import numpy as np
import pytest
import torch

from dokhae import InputError
from dokhae.recurrent import analyze_gradients
from dokhae.recurrent.gradients import measure
from dokhae.recurrent.network import Recurrence, Shape


@pytest.mark.parametrize(
    ("radius", "verdict"), [(0.5, "vanishes"), (1, "holds"), (1.5, "explodes")]
)
def test_a_linear_rnns_slope_is_the_log_of_its_radius(radius, verdict):
    report = analyze_gradients(spectral_radius=radius, cell="linear", hidden_size=16, lags=2000)
    assert report.slope == pytest.approx(math.log(radius), abs=1e-4)
    assert report.measured == pytest.approx(report.predicted, abs=1e-6)
    assert report.spectrum.spectral_radius == pytest.approx(radius)
    assert report.verdict == verdict
    json.dumps(report.as_dict(), allow_nan=False)  # 1.5 ** 2000 is beyond a float


def test_a_radius_above_one_need_not_explode_a_tanh_rnn():
    report = analyze_gradients(weights=3 * np.eye(8))  # every unit saturates
    assert report.predicted[-1] == pytest.approx(100 * math.log(3))
    assert report.verdict == "vanishes"
    assert "tanh" in report.summary


def test_a_non_normal_matrix_grows_the_gradient_for_a_while():
    weights = np.array([[0.8, 50], [0, 0.7]])
    report = analyze_gradients(weights=weights, cell="linear")
    spectrum = report.spectrum
    assert spectrum.eigenvalues == pytest.approx([0.8, 0.7])
    assert spectrum.top_singular_value == pytest.approx(50, rel=1e-3)
    vectors = spectrum.eigenvectors
    assert vectors * spectrum.eigenvalues @ np.linalg.inv(vectors) == pytest.approx(weights)
    assert max(report.measured) > math.log(20)
    assert report.verdict == "vanishes"
    assert "first grows" in report.summary


@pytest.mark.parametrize("weights", [[[0.5, 1], [0, 0.5]], [[0, 1], [0, 0]]])
def test_a_defective_matrix_gets_the_measurement_alone(weights):
    report = analyze_gradients(weights=weights, cell="linear")
    assert (report.predicted, report.verdict) == (None, "vanishes")
    json.dumps(report.as_dict(), allow_nan=False)


@pytest.mark.parametrize("cell", ["lstm", "gru"])
def test_gated_cells_get_the_measured_curve(cell):
    report = analyze_gradients(spectral_radius=0.01, cell=cell, lags=20)
    assert (report.spectrum, report.predicted, len(report.measured)) == (None, None, 21)
    assert report.slope == pytest.approx(
        math.log(0.5), abs=0.02
    )  # gates without bias are half open


@pytest.mark.parametrize("cell", ["rnn", "lstm", "gru"])
@pytest.mark.parametrize("layer", [0, 1])
def test_the_measurement_equals_one_backward_pass(cell, layer):
    torch.manual_seed(0)
    recurrence = Recurrence(Shape(cell, 3, 4, layers=2)).double()
    inputs, probe = torch.randn(9, 1, 3).double(), torch.full((1, 4), 0.5).double()
    states = [recurrence.zero_state(1)]
    for x in inputs:
        states.append(recurrence(x[None], states[-1])[1])
    gradients = torch.autograd.grad((states[-1][0, layer] * probe).sum(), states[-7:])
    expected = [gradient[:, layer].norm().log().item() for gradient in reversed(gradients)]
    assert measure(recurrence, inputs, states[0], probe, layer, 6) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either a trained model"),
        ({"model": "m", "spectral_radius": 1}, "either a trained model"),
        ({"model": "m", "cell": "gru"}, "with a random one"),
        ({"spectral_radius": math.inf}, "spectral_radius is inf"),
        ({"spectral_radius": 1, "lags": 10**9}, "at most"),
        ({"weights": [[1, 2]]}, "1 by 1"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        analyze_gradients(**options)
