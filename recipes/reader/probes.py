"""Probes: from a middle layer's state of each token, whether the reader will answer near it.

They let the later layers read fewer tokens. They learn from the reader's own logits, not labels.
"""

import numpy as np
import onnx
import torch

from dokhae.reading import bert
from dokhae.reading.runtime import onnxruntime
from dokhae.reading.windows import Windower

_TWELFTHS = (5, 7, 8)  # of the layers; before the fifth of twelve, no probe finds the answer
_REACH = 3  # tokens on each side of an answer that its boundaries depend on
_TEMPERATURE = 2.0  # runners-up are wanted too


def fit_probes(checkpoint, questions):
    """Return the probes as weights to add to the checkpoint's."""
    depth = checkpoint.config["num_hidden_layers"]
    layers = [depth * twelfths // 12 - 1 for twelfths in _TWELFTHS]
    states, targets = zip(*observe(checkpoint, questions, layers), strict=True)
    return {
        f"{bert.PROBE}.{layer}.weight": fit([each[n] for each in states], targets)
        for n, layer in enumerate(layers)
    }


def observe(checkpoint, questions, layers):
    """For each window: its passage tokens' states at `layers`, and how near the answer each is."""
    settings = checkpoint.settings()
    encoder = bert.Encoder(checkpoint.weights(), checkpoint, int8=True)
    states = [encoder.embed()]
    for layer in range(encoder.layers):
        states.append(encoder.layer(states[-1], layer))
    model = encoder.finish(encoder.head(states[-1], settings))
    model.graph.output.extend(onnx.ValueInfoProto(name=states[layer + 1]) for layer in layers)
    session = onnxruntime.InferenceSession(model.SerializeToString(), _plain())
    windower = Windower(checkpoint.tokenizer_json(), settings)
    for question in questions:
        pair = windower.question(question.text), windower.tokenize(question.context)
        window = windower.window(*pair, *next(windower.ranges(*pair)))
        feed = {wanted.name: getattr(window, wanted.name) for wanted in session.get_inputs()}
        logits, *seen = session.run(None, feed)
        chances = torch.tensor(logits[1:] / _TEMPERATURE).softmax(0).sum(1).numpy()
        count = len(window.ids) - window.first - 1
        by_token = np.bincount(window.rows[1:, 0] - window.first, chances, count)
        kernel = np.bartlett(2 * _REACH + 3)[1:-1]
        near = np.convolve(by_token, kernel)[_REACH:-_REACH]
        yield [each[0, window.first : -1] for each in seen], near / near.sum()


def fit(states, targets):
    """Logistic regression under a softmax over each window's tokens."""
    x, y = torch.tensor(np.concatenate(states)), torch.tensor(np.concatenate(targets)).float()
    owner = torch.arange(len(states)).repeat_interleave(torch.tensor([*map(len, states)]))
    spread = x.std(0)
    x = (x - x.mean(0)) / spread
    weight = torch.zeros(x.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([weight], max_iter=40, line_search_fn="strong_wolfe")

    def loss():
        optimizer.zero_grad()
        scores = x @ weight
        totals = torch.zeros(len(states)).index_add(0, owner, scores.exp())
        value = (totals.log().sum() - y @ scores) / len(states) + 0.05 * weight.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    return (weight / spread).detach().numpy()


def _plain():
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return options
