"""A corpus as token ids on disk, cut into parallel streams and those into chunks."""

import math
import tempfile
from collections.abc import Iterable
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray

from dokhae.recurrent.network import Network
from dokhae.tokenization import Tokenizer

Ids = NDArray[np.int32]
_LINES = 256
_SCORING_STREAMS, _SCORING_CHUNK = 16, 64


def line_end(tokenizer: Tokenizer) -> int:
    """The id that starts and ends a line: one past the tokenizer's own, so any tokenizer serves."""
    return tokenizer.vocab_size


def encode_texts(texts: Iterable[str], tokenizer: Tokenizer) -> Ids:
    """Return the ids of the non-blank lines, with a line end before, between and after them.

    The array maps a temporary file, so a long corpus takes disk and not memory.
    """
    end = line_end(tokenizer)
    lines = (line for text in texts for line in text.splitlines() if line.strip())
    with tempfile.TemporaryFile() as file:
        file.write(np.int32(end).tobytes())
        while batch := list(islice(lines, _LINES)):
            for encoding in tokenizer.encode_batch(batch, special_tokens=False):
                file.write(np.array([*encoding.ids, end], np.int32).data)
        file.flush()
        return np.memmap(file, np.int32, "r").view(np.ndarray)


class Streams:
    """`ids` cut into `count` equal runs that are read side by side. The remainder is left out."""

    def __init__(self, ids: Ids, count: int) -> None:
        self.steps = (len(ids) - 1) // count
        # Neighbours share one id: the last target of a stream is the first input of the next.
        self._ids = np.lib.stride_tricks.sliding_window_view(ids, self.steps + 1)[:: self.steps]
        self._ids = self._ids[:count]

    def chunk(self, start: int, length: int, device: torch.device) -> torch.Tensor:
        """Return (at most length + 1, count): the inputs from `start`, and one more target."""
        part = self._ids[:, start : start + length + 1].T.astype(np.int64, order="C")
        return torch.from_numpy(part).to(device)


@torch.no_grad()
def perplexity(network: Network, ids: Ids) -> float:
    """Return exp(mean loss) of `ids`, with the state carried along each stream."""
    # A short text stays in one stream, where every token is scored with all of its past.
    count = min(_SCORING_STREAMS, 1 + len(ids) // 10_000)
    streams, state, total = Streams(ids, count), network.recurrence.zero_state(count), 0.0
    for start in range(0, streams.steps, _SCORING_CHUNK):
        chunk = streams.chunk(start, _SCORING_CHUNK, state.device)
        loss, state = network.loss(chunk, state)
        total += loss.item() * (len(chunk) - 1)
    return math.exp(min(total / streams.steps, 700))  # the largest that a float can hold
