"""Running windows through an ONNX network on the CPU."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from dokhae.cores import cores
from dokhae.errors import InputError
from dokhae.reading.runtime import onnxruntime
from dokhae.reading.windows import Window

Scored = tuple[Window, NDArray[np.float32]]  # a window and its logits, `[rows, 2]`

_AHEAD = 16  # windows for each thread, so that waiting for a long one leaves no core idle
_MOST_THREADS_A_WINDOW = 4  # its matrices are too small to share among more


class Backend(Protocol):
    def run(self, windows: Iterable[Window]) -> Iterator[Scored]:
        """Score windows in order, drawing only a few ahead of the caller."""


class OnnxBackend:
    """Several windows get a thread each, which scales best. A lone one shares the threads."""

    def __init__(self, file: Path, threads: int | None) -> None:
        self._file = file
        self._threads = threads or cores()
        self._sessions: dict[int, Any] = {}
        self._lock = threading.Lock()

    def run(self, windows: Iterable[Window]) -> Iterator[Scored]:
        windows = iter(windows)
        first = list(islice(windows, 2))
        if len(first) < 2:
            threads = min(self._threads, _MOST_THREADS_A_WINDOW)
            yield from (self._score(window, threads) for window in first)
            return
        pending: deque[Future[Scored]] = deque()
        with ThreadPoolExecutor(self._threads) as pool:
            for window in chain(first, windows):
                pending.append(pool.submit(self._score, window, 1))
                if len(pending) > _AHEAD * self._threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def _score(self, window: Window, threads: int) -> Scored:
        session = self._session(threads)
        feed = {wanted.name: getattr(window, wanted.name) for wanted in session.get_inputs()}
        return window, session.run(["logits"], feed)[0]

    def _session(self, threads: int) -> Any:
        with self._lock:
            if threads not in self._sessions:
                self._sessions[threads] = open_session(self._file, threads)
            return self._sessions[threads]


def open_session(file: Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Our graphs already use the best kernels; the optimiser would take time to pick slower ones.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        return onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors have no common base
        raise InputError(
            f"{file}: cannot be loaded ({error}); restore it, or delete its folder if it is cached"
        ) from None
