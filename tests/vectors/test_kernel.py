"""The kernel against PyTorch's autograd on the losses as the papers write them."""

import numpy as np
import pytest
import torch
from torch.nn.functional import logsigmoid

from dokhae.vectors import kernel
from dokhae.vectors.lanes import padded_zeros

WORDS, RATE = 40, 0.1
CONTEXT, CENTRE = [3, 4, 3, 7], 5  # a word may stand twice in a window


def one_step(method, dim, negatives, scale=0.5):
    """Step at the centre only. Return the matrices before, the steps over -RATE, and the loss."""
    random = np.random.default_rng(dim)
    matrices = [padded_zeros(WORDS, dim), padded_zeros(WORDS, dim)]
    for matrix in matrices:
        matrix[:, :dim] = random.normal(0, scale, (WORDS, dim))
    before = [torch.tensor(m[:, :dim], dtype=torch.float64, requires_grad=True) for m in matrices]
    line = [*CONTEXT[:2], CENTRE, *CONTEXT[2:]]
    targets = np.repeat(np.int32(line)[:, None], (len(negatives) // 6 + 1) * 6, axis=1)
    targets[2, 1 : 1 + len(negatives)] = negatives
    spans = np.int32([(0, 5) if p == 2 else (p, p + 1) for p in range(5)])
    loss, count = kernel.descend(*matrices, targets, spans, method, not negatives, RATE, RATE)
    assert count == (4 if method == kernel.SKIPGRAM else 1)
    assert not any(matrix[:, dim:].any() for matrix in matrices)
    steps = [
        (b.detach().numpy() - m[:, :dim]) / RATE for b, m in zip(before, matrices, strict=True)
    ]
    return before, steps, loss


def reference_loss(method, inputs, outputs, negatives):
    if method == kernel.SKIPGRAM and not negatives:
        return -(outputs @ inputs[CENTRE]).log_softmax(0)[CONTEXT].sum()
    hidden = inputs[CONTEXT]
    if method != kernel.SKIPGRAM:
        hidden = hidden.sum(0) / (len(CONTEXT) if method == kernel.CBOW_MEAN else 1)
    if not negatives:
        return -(outputs @ hidden).log_softmax(0)[CENTRE]
    noise = outputs[[word for word in negatives if word != CENTRE]]
    return -logsigmoid(hidden @ outputs[CENTRE]).sum() - logsigmoid(-hidden @ noise.T).sum()


@pytest.mark.parametrize("method", [kernel.SKIPGRAM, kernel.CBOW_MEAN, kernel.CBOW_SUM])
@pytest.mark.parametrize("dim", [1, 16, 100])
@pytest.mark.parametrize(
    "negatives",
    [[], [9], [9, 10, 11, 12, 13], [9, 9, CENTRE, 3, 13], list(range(10, 25))],
    ids=["softmax", "one", "five", "repeated", "fifteen"],
)
def test_steps_equal_autograd_gradients(method, dim, negatives):
    (inputs, outputs), steps, loss = one_step(method, dim, negatives)
    expected = reference_loss(method, inputs, outputs, negatives)
    expected.backward()
    # word2vec's convention: the words of a mean move n times as far as their gradient says.
    factor = len(CONTEXT) if method == kernel.CBOW_MEAN else 1
    assert loss == pytest.approx(expected.item(), rel=1e-4)
    np.testing.assert_allclose(steps[0], factor * inputs.grad, atol=1e-4)
    np.testing.assert_allclose(steps[1], outputs.grad, atol=1e-4)


def test_saturated_scores_keep_their_loss_and_gradient():
    (inputs, outputs), steps, loss = one_step(kernel.SKIPGRAM, 100, [9, 10, 11], scale=3)
    expected = reference_loss(kernel.SKIPGRAM, inputs, outputs, [9, 10, 11])
    expected.backward()
    assert loss == pytest.approx(expected.item(), rel=1e-4)
    np.testing.assert_allclose(steps[1], outputs.grad, atol=1e-3)
