"""BART's five noises (Lewis et al. 2020, section 2.2), and a collator that applies them.

Infilling draws its spans over tokens. The paper's code draws them over whole words.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dokhae.errors import InputError, require_positive

if TYPE_CHECKING:
    from torch import Tensor

Ids = NDArray[np.int64]


@dataclass(frozen=True)
class Noise:
    """How a text is damaged. The defaults are those of the paper's final model.

    Attributes:
        mask: The share of tokens that each become a mask.
        delete: The share of tokens that vanish without a trace.
        infill: The share of tokens that lie in spans, each of which becomes one mask.
        span: The mean of the spans' Poisson lengths. An empty span inserts a mask.
        permute: The share of sentences that are shuffled among themselves.
        rotate: The share of texts that are turned to start at a random token.
    """

    mask: float = 0.0
    delete: float = 0.0
    infill: float = 0.3
    span: float = 3.0
    permute: float = 1.0
    rotate: float = 0.0

    def __post_init__(self) -> None:
        require_positive(span=self.span)
        for name, value in asdict(self).items():
            if name != "span" and not 0 <= value <= 1:
                raise InputError(f"{name} is {value}; give a share from 0 to 1")
        if not 0.1 <= self.span <= 100:
            raise InputError(f"span is {self.span}; give a mean length from 0.1 to 100")
        if (total := round(self.mask + self.delete + self.infill, 9)) > 1:
            raise InputError(f"mask, delete and infill add up to {total}; keep them within 1")

    def apply(
        self, ids: ArrayLike, sentence_starts: ArrayLike, mask_id: int, rng: np.random.Generator
    ) -> Ids:
        """Damage one text, given without special tokens, whose sentences begin at those indices."""
        tokens = np.array(ids, np.int64)
        count = len(tokens)
        if not count:
            return tokens
        tokens = _permute(tokens, np.asarray(sentence_starts, np.int64), self.permute, rng)
        if rng.random() < self.rotate:
            tokens = np.roll(tokens, -rng.integers(count))

        # Poisson lengths as they come, so that none is cut to meet the rate: it is met on average.
        lengths = rng.poisson(self.span, _rounded(self.infill * count / self.span, rng))
        lengths = lengths[lengths.cumsum() <= count]
        # Each span goes into its own gap among the other tokens, so two masks never touch.
        others = count - lengths.sum()
        gaps = np.sort(rng.choice(others + 1, len(lengths), replace=len(lengths) > others + 1))
        skipped = np.concatenate([[0], lengths.cumsum()])
        places = np.arange(others)
        tokens = tokens[places + skipped[gaps.searchsorted(places, "right")]]

        masked, deleted = (_rounded(share * count, rng) for share in (self.mask, self.delete))
        order = rng.permutation(others)
        tokens[order[:masked]] = mask_id
        kept = np.ones(others, bool)
        kept[order[masked : masked + deleted]] = False
        noised: Ids = np.insert(tokens, gaps, mask_id)[np.insert(kept, gaps, True)]
        return noised


def _permute(tokens: Ids, starts: Ids, share: float, rng: np.random.Generator) -> Ids:
    sentences = np.split(tokens, starts[starts > 0])
    order = np.arange(len(sentences))
    moved = rng.choice(order, _rounded(share * len(order), rng), replace=False)
    order[np.sort(moved)] = moved
    return np.concatenate([sentences[n] for n in order])


def _rounded(amount: float, rng: np.random.Generator) -> int:
    """Round up or down at random, so that the mean is `amount` for short texts too."""
    return math.floor(amount + rng.random())


class DenoisingCollator:
    """Makes BART's pre-training batches, for a `DataLoader` or transformers' `Trainer`.

    `tokenizer` is one of transformers, with a mask token. Each feature has `input_ids`, and may
    have `sentence_starts`, indices into them; otherwise a sentence ends with a token that ends in
    a full stop, a question mark or an exclamation mark. Special tokens at either end stay where
    they are. A noised text is cut to `max_length`, since empty spans can lengthen it.

    The noise is drawn from PyTorch's generator, so `torch.manual_seed` repeats it and each worker
    of a `DataLoader` has its own.
    """

    def __init__(
        self, tokenizer: Any, noise: Noise | None = None, *, max_length: int | None = None
    ) -> None:
        for name in ("mask", "pad"):
            if getattr(tokenizer, f"{name}_token_id", None) is None:
                raise InputError(f"the tokenizer has no {name} token; set its {name}_token")
        require_positive(max_length=max_length)
        self.noise, self.max_length = noise or Noise(), max_length or tokenizer.model_max_length
        self._mask, self._pad = tokenizer.mask_token_id, tokenizer.pad_token_id
        self._specials = list(set(tokenizer.all_special_ids) - {tokenizer.unk_token_id})
        stops = (".", "?", "!", "。")
        self._stops = [i for token, i in tokenizer.get_vocab().items() if token.endswith(stops)]

    def __call__(self, features: Sequence[Mapping[str, Any]]) -> dict[str, "Tensor"]:
        """`input_ids` and `attention_mask` of the noised texts, and the originals as `labels`."""
        import torch

        from dokhae.training.padding import pad_pairs

        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        return pad_pairs([self._pair(feature, rng) for feature in features], self._pad)

    def _pair(self, feature: Mapping[str, Any], rng: np.random.Generator) -> tuple[Ids, Ids]:
        ids = np.asarray(feature["input_ids"], np.int64)
        starts = feature.get("sentence_starts")
        starts = np.flatnonzero(np.isin(ids, self._stops)) + 1 if starts is None else starts
        real = np.asarray(feature.get("attention_mask", ids != self._pad), bool)
        ordinary = np.flatnonzero(real & ~np.isin(ids, self._specials))
        if not len(ordinary):
            return ids[real], ids[real]
        low, high = ordinary[0], ordinary[-1] + 1
        starts = np.unique(np.asarray(starts, np.int64))
        body = self.noise.apply(ids[low:high], starts[starts < high] - low, self._mask, rng)
        before, after = ids[:low][real[:low]], ids[high:][real[high:]]
        room = max(self.max_length - len(before) - len(after), 0)
        return np.concatenate([before, body[: min(room, len(body))], after]), ids[real]
