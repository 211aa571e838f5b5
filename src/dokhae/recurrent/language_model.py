"""A trained recurrent language model: store it, score text with it, sample from it."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from dokhae.errors import InputError, require_positive
from dokhae.recurrent.network import Network, Shape
from dokhae.recurrent.streams import encode_texts, line_end, perplexity
from dokhae.storage import StrPath, read_manifest, replacing, write_manifest
from dokhae.text.corpus import read_corpus
from dokhae.tokenization import Tokenizer

KIND, FORMAT = "rnn", 1
# The weights, shape and tokenizer share one file, so that retraining replaces them all at once.
WEIGHTS = "model.safetensors"
MAX_LENGTH = 1_000_000


@dataclass(frozen=True)
class LanguageModel:
    """`history` holds each epoch's training "loss" and validation "perplexity"."""

    network: Network
    tokenizer: Tokenizer
    history: Sequence[dict[str, float]] = field(default=())

    @classmethod
    def load(cls, folder: StrPath) -> "LanguageModel":
        """Open a folder that `train_rnn` wrote."""
        read_manifest(Path(folder), KIND, FORMAT)
        path = Path(folder) / WEIGHTS
        if not path.is_file():
            raise InputError(f"{folder}: its training has not finished; repeat it with --resume")
        try:
            with safe_open(path, "pt") as file:
                about = file.metadata()
                weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            tokenizer = Tokenizer(about["tokenizer"])
            network = Network(Shape(**json.loads(about["shape"])), line_end(tokenizer) + 1)
            network.load_state_dict(weights)
            return cls(network.eval(), tokenizer, json.loads(about["history"]))
        except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError):
            raise InputError(f"{path}: is damaged; train the model again") from None

    def write(self, folder: Path) -> None:
        """Store the model in a folder that is already claimed."""
        about = {
            "shape": json.dumps(asdict(self.network.recurrence.shape)),
            "tokenizer": self.tokenizer.definition,
            "history": json.dumps(self.history),
        }
        weights = {name: value.cpu().clone() for name, value in self.network.state_dict().items()}
        with replacing(folder / WEIGHTS) as file:
            file.write_bytes(save(weights, about))
        write_manifest(folder, KIND, FORMAT, finished=True)

    def perplexity(self, corpus: StrPath | Iterable[StrPath]) -> float:
        """Return the perplexity per token, line ends included, of corpus files or folders."""
        return perplexity(self.network, encode_texts(read_corpus(corpus), self.tokenizer))

    def sample(
        self,
        prompt: str = "",
        *,
        length: int = 200,
        temperature: float = 1.0,
        top_k: int | None = None,
        seed: int | None = None,
    ) -> str:
        """Return `prompt` and `length` more tokens, each drawn from softmax(logits / temperature).

        Temperature 0 takes the likeliest token. `top_k` draws among that many of the likeliest.
        """
        require_positive(length=length, top_k=top_k)
        if length > MAX_LENGTH:
            raise InputError(f"length is {length}; give at most {MAX_LENGTH:,}")
        if not 0 <= temperature < math.inf:
            raise InputError(f"temperature is {temperature}; give 0 or more")
        given = encode_texts([prompt], self.tokenizer).tolist()
        if len(given) > 1 and not prompt.endswith("\n"):
            given.pop()
        random = torch.Generator()
        random.manual_seed(random.seed() if seed is None else seed % 2**63)
        drawn = self.draw(torch.tensor(given)[:, None], length, random, temperature, top_k)
        # Spacing depends on the token before, so the prompt is decoded too, and then put back as
        # it was typed: the vocabulary may lack some of it.
        before, whole = self._decode(given[1:]), self._decode(given[1:] + drawn[:, 0].tolist())
        return prompt + whole[len(before) :] if whole.startswith(before) else whole

    @torch.no_grad()
    def draw(
        self,
        ids: torch.Tensor,
        length: int,
        random: torch.Generator,
        temperature: float = 1.0,
        top_k: int | None = None,
    ) -> torch.Tensor:
        """Continue ids of (steps, batch) with (length, batch) more, never the unknown token."""
        state, drawn = self.network.recurrence.zero_state(ids.shape[1]), []
        for _ in range(length):
            for part in ids.split(256):
                logits, state = self.network(part, state)
            logits = logits[-1].double()
            if self.tokenizer.unknown_id is not None:
                logits[:, self.tokenizer.unknown_id] = -math.inf
            if top_k is not None:
                floor = logits.topk(min(top_k, logits.shape[1])).values[:, -1:]
                logits[logits < floor] = -math.inf
            # The largest of logit + temperature * Gumbel noise is a draw from that softmax.
            noise = -torch.empty_like(logits).exponential_(generator=random).log()
            ids = (logits + temperature * noise).argmax(1)[None]
            drawn.append(ids)
        return torch.cat(drawn)

    def _decode(self, ids: list[int]) -> str:
        runs = groupby(ids, line_end(self.tokenizer).__eq__)
        return "".join(
            "\n" * len(list(run)) if ends else self.tokenizer.decode(run) for ends, run in runs
        )
