"""Pairs of token ids as the tensors that a transformers encoder-decoder takes."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch.nn.utils.rnn import pad_sequence

Pair = tuple[ArrayLike, ArrayLike]

IGNORED = -100  # the label that PyTorch and transformers leave out of a loss


def pad_pairs(pairs: Sequence[Pair], pad: int) -> dict[str, torch.Tensor]:
    """`input_ids` and `attention_mask` `[B, S]`, and `labels` `[B, T]`."""

    def padded(rows: Iterable[ArrayLike], value: int) -> torch.Tensor:
        return pad_sequence([torch.from_numpy(np.array(r, np.int64)) for r in rows], True, value)

    sources, targets = zip(*pairs, strict=True)
    return {
        "input_ids": padded(sources, pad),
        "attention_mask": padded(map(np.ones_like, sources), 0),
        "labels": padded(targets, IGNORED),
    }
