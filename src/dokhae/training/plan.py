"""What a pre-training run starts from, and how it makes its pairs. This needs no PyTorch."""

from dataclasses import dataclass

import numpy as np

from dokhae.errors import InputError
from dokhae.reading.checkpoint import Checkpoint
from dokhae.reading.generative.prompts import open_tokenizer
from dokhae.storage import StrPath
from dokhae.tokenization.pipeline import MORPHEME_STAMP
from dokhae.tokenization.tokenizer import Tokenizer, load_tokenizer
from dokhae.training.blocks import Row, unpack
from dokhae.training.noise import Ids, Noise

FORMAT = 1
POSITIONS = 1024
# Width, layers on each side, and attention heads. The last two are the paper's.
SIZES = {"tiny": (128, 2, 2), "small": (256, 3, 4), "base": (768, 6, 12), "large": (1024, 12, 16)}

_SMALLEST_WINDOW = 16
_SPELLINGS = {
    "bos": ("[CLS]", "<s>"),
    "eos": ("[SEP]", "</s>"),
    "pad": ("[PAD]", "<pad>"),
    "mask": ("[MASK]", "<mask>"),
}


@dataclass(frozen=True)
class Plan:
    """`start` is the checkpoint to continue; without one, a new model of `size` is made."""

    start: Checkpoint | None
    size: str
    tokenizer: Tokenizer
    specials: dict[str, int]
    noise: Noise
    window: int

    @property
    def width(self) -> int:
        """The tokens of text in a block."""
        return self.window - 2

    def original(self, row: Row) -> Ids:
        return self._framed(unpack(row)[0])

    def pair(self, row: Row, rng: np.random.Generator) -> tuple[Ids, Ids]:
        """A block noised, and as it was."""
        noised = self.noise.apply(*unpack(row), self.specials["mask"], rng)
        return self._framed(noised[: self.width]), self.original(row)

    def _framed(self, ids: Ids | Row) -> Ids:
        return np.concatenate([[self.specials["bos"]], ids, [self.specials["eos"]]])


def make_plan(
    start: Checkpoint | None, tokenizer: StrPath | None, size: str | None, noise: Noise, window: int
) -> Plan:
    if start and (tokenizer is not None or size is not None):
        raise InputError(f"{start.name}: has its own tokenizer and size; leave those options out")
    if start and start.config["model_type"] != "bart":
        raise InputError(
            f"{start.name}: is a {start.config['model_type']} model, and denoising needs a BART's "
            "decoder and mask token; give one such as facebook/bart-base"
        )
    if (size := size or "small") not in SIZES:
        raise InputError(f'size is "{size}"; give one of {", ".join(SIZES)}')
    positions = start.config.get("max_position_embeddings", POSITIONS) if start else POSITIONS
    if not _SMALLEST_WINDOW <= window <= positions:
        raise InputError(f"window is {window}; give {_SMALLEST_WINDOW} to {positions}")
    if start:
        name, loaded = start.name, open_tokenizer(start.tokenizer_json())
    elif tokenizer is not None:
        name, loaded = str(tokenizer), load_tokenizer(tokenizer)
    else:
        raise InputError(
            "nothing to start from; give --tokenizer (see: dokhae tokenizer train) for a new "
            "model, or --model to continue a BART"
        )
    if MORPHEME_STAMP in loaded.definition:
        raise InputError(
            f"{name}: splits at morphemes, which transformers cannot do; "
            "train a tokenizer without --morphemes"
        )
    return Plan(start, size, loaded, _specials(loaded, name), noise, window)


def _specials(tokenizer: Tokenizer, name: str) -> dict[str, int]:
    vocabulary = tokenizer.vocabulary()
    specials = {} if tokenizer.unknown_id is None else {"unk": tokenizer.unknown_id}
    for role, spellings in _SPELLINGS.items():
        if not (found := [vocabulary[token] for token in spellings if token in vocabulary]):
            raise InputError(
                f"{name}: its vocabulary has no {' or '.join(spellings)}; "
                "use a tokenizer from: dokhae tokenizer train"
            )
        specials[role] = min(found)
    return specials
