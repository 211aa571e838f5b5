"""Training a recurrent language model by truncated backpropagation through time.

The corpus is read as parallel streams, a chunk of each at a step. Forward and backward run inside
the chunk; only the value of the hidden state goes on to the next. Memory follows the chunk's
length, and the forward pass still sees the whole past.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor, nn

from dokhae.errors import InputError, require_positive
from dokhae.recurrent.language_model import FORMAT, KIND, LanguageModel
from dokhae.recurrent.network import Cell, Network, Shape
from dokhae.recurrent.streams import Ids, Streams, encode_texts, line_end, perplexity
from dokhae.storage import StrPath, claim_folder
from dokhae.terminal import progress
from dokhae.text.corpus import corpus_files, read_corpus
from dokhae.tokenization import Tokenizer, load_tokenizer, train_tokenizer
from dokhae.training.loop import fit
from dokhae.training.schedule import Schedule
from dokhae.training.task import History, Task

_CHARACTERS = 2000
_HELD_OUT, _MAX_HELD_OUT = 0.05, 200_000


def train_rnn(
    corpus: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    validation: StrPath | Iterable[StrPath] | None = None,
    tokenizer: StrPath | None = None,
    cell: Cell = "lstm",
    embedding_size: int = 128,
    hidden_size: int = 256,
    layers: int = 1,
    dropout: float = 0.0,
    chunk: int = 32,
    batch_size: int = 16,
    epochs: int = 1,
    learning_rate: float | None = None,
    clip: float = 1.0,
    seed: int = 0,
    resume: bool = False,
) -> LanguageModel:
    """Train on text or JSON Lines files or folders, and save the model in the folder `output`.

    Tokens are the corpus's most frequent characters, unless a `tokenizer` is named. Without
    `validation`, the last 5% of the corpus is held out. `chunk` is how many steps a gradient
    travels; `clip` bounds its norm. `learning_rate` is 0.01, or 0.003 for the plain rnn cell.
    """
    shape = Shape(cell, embedding_size, hidden_size, layers, dropout)
    require_positive(chunk=chunk, batch_size=batch_size, learning_rate=learning_rate)
    rate = learning_rate or (0.003 if cell == "rnn" else 0.01)
    schedule = Schedule(epochs, rate, seed % 2**32, warmup=0.02, clip=clip)
    files, held_files = corpus_files(corpus), corpus_files(validation) if validation else []
    named = None if tokenizer is None else load_tokenizer(tokenizer)
    folder = claim_folder(output, KIND, FORMAT)

    vocabulary = named or train_tokenizer(files, kind="char", vocab_size=_CHARACTERS)
    with progress("encoding"):
        ids = encode_texts(read_corpus(files), vocabulary)
        if held_files:
            held = encode_texts(read_corpus(held_files), vocabulary)
        else:
            cut = max(1, len(ids) - min(int(len(ids) * _HELD_OUT) + 1, _MAX_HELD_OUT))
            ids, held = ids[:cut], ids[cut - 1 :]
    if len(ids) <= 2 * batch_size:
        raise InputError(
            f"{files[0]}: has {len(ids) - 1} tokens to train on; add text, or lower batch_size"
        )
    torch.manual_seed(schedule.seed)
    network = Network(shape, line_end(vocabulary) + 1)
    task = LanguageModelTask(network, vocabulary, ids, held, chunk, batch_size)
    history = fit(task, schedule, folder, resume=resume)
    return LanguageModel(network.cpu(), vocabulary, history)


class Truncated(nn.Module):
    """A network and the state that it carries: a buffer, so that checkpoints hold it."""

    state: Tensor

    def __init__(self, network: Network, batch_size: int) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("state", network.recurrence.zero_state(batch_size))

    def forward(self, chunk: Tensor, first: bool) -> Tensor:
        loss, state = self.network.loss(
            chunk, torch.zeros_like(self.state) if first else self.state
        )
        self.state = state.detach().to(self.state.dtype)  # the truncation
        return loss


class LanguageModelTask(Task[int]):
    """A batch is the step at which its chunk starts."""

    def __init__(
        self,
        network: Network,
        tokenizer: Tokenizer,
        ids: Ids,
        held: Ids,
        chunk: int,
        batch_size: int,
    ) -> None:
        self._network, self._tokenizer, self._held, self._chunk = network, tokenizer, held, chunk
        self._streams = Streams(ids, batch_size)
        self.model = Truncated(network, batch_size)
        self.settings = asdict(network.recurrence.shape) | {
            "chunk": chunk,
            "batch_size": batch_size,
            "vocab_size": tokenizer.vocab_size,
            "corpus": hashlib.sha256(ids.data).hexdigest()[:16],
        }

    def batches(self, epoch: int) -> range:
        return range(0, self._streams.steps, self._chunk)

    def loss(self, model: nn.Module, batch: int, device: torch.device) -> Tensor:
        loss: Tensor = model(self._streams.chunk(batch, self._chunk, device), first=batch == 0)
        return loss

    def validate(self, device: torch.device) -> dict[str, float]:
        return {"perplexity": perplexity(self._network, self._held)}

    def save(self, folder: Path, history: History) -> None:
        LanguageModel(self._network, self._tokenizer, history).write(folder)
