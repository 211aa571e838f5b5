"""Run the kernel over a corpus of ids, on several threads."""

import math
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray

from dokhae.errors import InputError
from dokhae.vectors import kernel
from dokhae.vectors.lanes import padded_zeros
from dokhae.vectors.sampling import draw, keep_probabilities, noise_table

# Ids that a thread takes at a time. No window crosses a run's edge.
_RUN = 1 << 14
_LAST_RATE = 0.004  # as a share of the first


@dataclass(frozen=True)
class Settings:
    method: int
    dim: int
    window: int
    negative: int  # 0 stands for the exact softmax
    epochs: int
    sample: float
    learning_rate: float
    threads: int
    seed: int


class Word2Vec:
    """The two matrices, and the file of int32 ids that they are trained on."""

    def __init__(self, ids_file: IO[bytes], counts: NDArray[np.int64], settings: Settings) -> None:
        self._file, self._settings = ids_file, settings
        self._length = ids_file.seek(0, 2) // 4
        self._random = np.random.default_rng(settings.seed)
        self._keep = keep_probabilities(counts, settings.sample)
        self._noise = noise_table(counts)
        self._inputs = padded_zeros(len(counts), settings.dim)
        self._outputs = padded_zeros(len(counts), settings.dim)
        self._random.random(dtype=np.float32, out=self._inputs)
        self._inputs -= 0.5
        self._inputs *= 2 / settings.dim
        self._inputs[:, settings.dim :] = 0  # the padding gets no gradient, so it stays zero
        self.vectors = self._inputs[:, : settings.dim]

    def run_epoch(self, epoch: int, advance: Callable[[float], None]) -> float:
        """Train once over the corpus and return the mean loss, or NaN if nothing was predicted."""
        settings, runs = self._settings, self._runs(epoch)
        lock, stop = threading.Lock(), threading.Event()

        def work() -> tuple[float, int]:
            loss, predictions = 0.0, 0
            while not stop.is_set():
                with lock:
                    run = next(runs, None)
                if run is None:
                    break
                ids, seed, rates = run
                drawn = draw(ids, self._keep, self._noise, settings.window, settings.negative, seed)
                cost, count = kernel.descend(
                    self._inputs,
                    self._outputs,
                    *drawn,
                    settings.method,
                    not settings.negative,
                    *rates,
                )
                loss, predictions = loss + cost, predictions + count
                # Guessing costs under 1 a negative. Far past that, the steps only overshoot.
                if not cost <= 1000 * (settings.negative + 1) * count:
                    raise InputError(
                        f"training diverged at learning_rate {settings.learning_rate}; lower it"
                    )
                advance(len(ids) / self._length)
            return loss, predictions

        with ThreadPoolExecutor(settings.threads) as pool:
            try:
                workers = [pool.submit(work) for _ in range(settings.threads)]
                losses, counts = zip(*(worker.result() for worker in workers), strict=True)
            finally:
                stop.set()  # so that Ctrl-C does not wait for the epoch
        return float(sum(losses) / sum(counts)) if sum(counts) else math.nan

    def _runs(self, epoch: int) -> Iterator[tuple[NDArray[np.int32], int, tuple[float, float]]]:
        """Yield runs of ids in random order, each with a seed and its first and last rate."""
        done = epoch * self._length
        for run in self._random.permutation(-(-self._length // _RUN)):
            self._file.seek(4 * _RUN * int(run))
            ids = np.frombuffer(self._file.read(4 * _RUN), np.int32)
            seed = int(self._random.integers(1 << 62))
            yield ids, seed, (self._rate(done), self._rate(done + len(ids)))
            done += len(ids)

    def _rate(self, done: int) -> float:
        share = done / (self._settings.epochs * self._length)
        return self._settings.learning_rate * (1 - share * (1 - _LAST_RATE))
