"""Measure how a gradient shrinks or grows on its way back through time.

For h_t = tanh(W h_{t-1} + U x_t), each step back multiplies the gradient by diag(1 - h_t^2) W.
The eigenvalues of W tell the whole story only without the tanh, and only in the long run, so the
verdict comes from autograd and the spectrum is shown beside it.
"""

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from dokhae.errors import InputError, require_positive
from dokhae.plotting import figure
from dokhae.recurrent.language_model import LanguageModel
from dokhae.recurrent.network import Cell, Recurrence, Shape
from dokhae.recurrent.report import GradientReport
from dokhae.recurrent.spectrum import SMALLEST, decompose
from dokhae.recurrent.streams import Streams, encode_texts, line_end
from dokhae.storage import StrPath
from dokhae.text.corpus import corpus_files, read_corpus

MAX_LAGS = 5000
_SEQUENCES = 16
_WARM_UP = 32  # steps that take the state away from zero before the measured ones
_INPUT_SCALE = 0.1

Step = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


def analyze_gradients(
    model: LanguageModel | StrPath | None = None,
    output: StrPath | None = None,
    *,
    corpus: StrPath | Iterable[StrPath] | None = None,
    layer: int | None = None,
    spectral_radius: float | None = None,
    weights: ArrayLike | None = None,
    cell: Cell | Literal["linear"] | None = None,
    hidden_size: int | None = None,
    lags: int = 100,
    seed: int = 0,
) -> GradientReport:
    """Analyse a trained `model`, or a random one; draw the plot to `output` if given.

    A trained model reads `corpus`, or else its own samples; `layer` counts from 1 and is the top
    one unless given. A random model has a `cell` (rnn) of `hidden_size` (64) units, and a W_hh
    that is Gaussian with the given `spectral_radius`, gate by gate, or is the matrix `weights`.
    """
    require_positive(
        lags=lags, spectral_radius=spectral_radius, layer=layer, hidden_size=hidden_size
    )
    if lags > MAX_LAGS:
        raise InputError(f"lags is {lags}; give at most {MAX_LAGS:,}")
    if sum(source is not None for source in (model, spectral_radius, weights)) != 1:
        raise InputError("give either a trained model or the spectral radius of a random one")
    if (corpus or layer) if model is None else (cell or hidden_size):
        raise InputError(
            "corpus and layer go with a trained model, cell and hidden_size with a random one"
        )
    files = corpus_files(corpus) if corpus else []
    random, steps = torch.Generator().manual_seed(seed % 2**63), _WARM_UP + lags

    with nullcontext() if output is None else figure(output, 11, 5, files) as drawing:
        if model is None:
            recurrence = _random_cells(cell, hidden_size, spectral_radius, weights, random)
            size = (steps, _SEQUENCES, recurrence.shape.embedding_size)
            inputs = _INPUT_SCALE * torch.randn(size, generator=random, dtype=torch.float64)
        else:
            model = model if isinstance(model, LanguageModel) else LanguageModel.load(model)
            recurrence = copy.deepcopy(model.network.recurrence).double().eval()
            inputs = model.network.embedding(_read(model, files, steps, random)).detach().double()
        index = (layer or recurrence.shape.layers) - 1
        if index >= recurrence.shape.layers:
            raise InputError(f"layer is {layer}; the model has {recurrence.shape.layers}")
        gates = recurrence.requires_grad_(False).hidden_weights(index)

        def linear(_: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
            return state, state @ gates[0].T  # inputs do not affect a linear cell's gradient

        probes = torch.randn(inputs.shape[1], gates.shape[1], generator=random).double()
        probes /= probes.norm(dim=1, keepdim=True)
        step = linear if cell == "linear" else recurrence
        state = recurrence.zero_state(len(probes))
        spectrum = decompose(gates[0].numpy()) if len(gates) == 1 else None
        report = GradientReport(
            cell=cell or recurrence.shape.cell,
            measured=measure(step, inputs, state, probes, index, lags),
            predicted=spectrum.log_norms(probes.numpy(), lags) if spectrum else None,
            spectrum=spectrum,
        )
        if drawing is not None:
            report.draw(drawing)
    return report


@contextmanager
def _one_thread() -> Iterator[None]:
    """Thousands of tiny products: threads gain nothing, and stall them when the cores are busy."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@_one_thread()
def measure(
    step: Step, inputs: Tensor, state: Tensor, probes: Tensor, layer: int, lags: int
) -> list[float]:
    """Return the mean of log |d(v . h_T) / d state_{T-k}| in one layer, for k = 0..lags.

    `inputs` is (steps, sequences, embedding); `probes` holds one unit vector v a sequence. The
    gradient is scaled back to length 1 at each step, so that any growth or decay can be followed.
    """
    states = [state]
    with torch.no_grad():
        for x in inputs[:-1]:
            states.append(step(x[None], states[-1])[1])
    carried, course = torch.zeros_like(state), [0.0]
    carried[0, layer] = probes
    for t in range(len(inputs) - 1, len(inputs) - 1 - lags, -1):
        before = states.pop().requires_grad_()
        with torch.enable_grad():
            [gradient] = torch.autograd.grad(step(inputs[t, None], before)[1], before, carried)
        norms = torch.linalg.vector_norm(gradient[:, layer], dim=(0, 2)).clamp(SMALLEST)
        carried[:, layer] = gradient[:, layer] / norms[:, None]
        course.append(course[-1] + norms.log().mean().item())
    return course


def _read(model: LanguageModel, files: list[Path], steps: int, random: torch.Generator) -> Tensor:
    """Return ids of (steps, sequences) from the start of the corpus, or sampled."""
    if not files:
        return model.draw(torch.full((1, _SEQUENCES), line_end(model.tokenizer)), steps, random)
    ids = encode_texts(islice(read_corpus(files), steps), model.tokenizer)
    if len(ids) <= steps:
        raise InputError(f"{files[0]}: has {len(ids)} tokens; give over {steps}, or fewer lags")
    streams = Streams(ids, min(_SEQUENCES, (len(ids) - 1) // steps))
    return streams.chunk(0, steps - 1, torch.device("cpu"))


def _random_cells(
    cell: Cell | Literal["linear"] | None,
    hidden_size: int | None,
    radius: float | None,
    weights: ArrayLike | None,
    random: torch.Generator,
) -> Recurrence:
    """Return one layer without biases, whose gates each take the input as it is."""
    given = None if weights is None else np.atleast_2d(np.asarray(weights, np.float64))
    size = hidden_size or (64 if given is None else len(given))
    if given is not None and not (given.shape == (size, size) and np.isfinite(given).all()):
        raise InputError(f"weights has shape {given.shape}; give finite numbers, {size} by {size}")
    if radius is not None and not 1e-6 <= radius <= 1e6:
        raise InputError(f"spectral_radius is {radius}; give 1e-6 to 1e6")
    shape = Shape("rnn" if cell is None or cell == "linear" else cell, size, size)
    recurrence = Recurrence(shape).double().requires_grad_(False)
    for parameter in recurrence.parameters():
        parameter.zero_()
    recurrence.cells.get_parameter("weight_ih_l0").view(-1, size, size).copy_(torch.eye(size))
    for gate in recurrence.hidden_weights(0):
        if given is None:
            gate.normal_(generator=random)
            gate *= radius / torch.linalg.eigvals(gate).abs().max()
        else:
            gate.copy_(torch.tensor(given))
    return recurrence
