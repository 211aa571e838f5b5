"""A reader in PyTorch: what `train` fits, and what runs on CUDA."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn.functional import gelu
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModel, AutoModelForQuestionAnswering
from transformers.utils import logging as transformers_logging

from dokhae.errors import InputError
from dokhae.reading.backend import Scored
from dokhae.reading.checkpoint import CHARACTER_HEAD, Checkpoint
from dokhae.reading.settings import Settings
from dokhae.reading.windows import CHARACTER_BUCKETS, DEAD, Window

_BATCH = 16
_ATTENTION_DROPOUT = {"attention_probs_dropout_prob", "attention_dropout"}


class CharacterHead(nn.Module):
    """Scores characters, because a Korean answer often ends inside a token.

    `logits = tok(h) + out(gelu(proj(h) + ch[c] + nx[c'] + pos[place]))`, where `h` is the hidden
    state of the character's token, and `c`, `c'` and `place` are columns 1-3 of `Window.rows`.
    """

    def __init__(self, width: int, inner: int = 64) -> None:
        super().__init__()
        self.tok, self.proj = nn.Linear(width, 2), nn.Linear(width, inner)
        self.ch = nn.Embedding(CHARACTER_BUCKETS, inner)
        self.nx = nn.Embedding(CHARACTER_BUCKETS, inner)
        self.pos = nn.Embedding(64, inner)
        self.out = nn.Linear(inner, 2)
        for table in (self.ch, self.nx, self.pos):
            nn.init.normal_(table.weight, std=0.1)

    def forward(self, hidden: Tensor, rows: Tensor) -> Tensor:
        token, character, following, place = rows.unbind(-1)
        mixed = _by_row(self.proj(hidden), token)
        mixed = mixed + self.ch(character) + self.nx(following) + self.pos(place)
        logits: Tensor = _by_row(self.tok(hidden), token) + self.out(gelu(mixed))
        return logits.masked_fill((character == 0)[..., None], DEAD)


class Network(nn.Module):
    """A checkpoint's encoder under `settings.head`, which is new if the checkpoint has none."""

    def __init__(self, checkpoint: Checkpoint, settings: Settings) -> None:
        super().__init__()
        self.segments = settings.segments
        weights = {name: torch.tensor(value) for name, value in checkpoint.weights().items()}
        prefix = f"{CHARACTER_HEAD}."
        head = {
            n.removeprefix(prefix): weights.pop(n) for n in list(weights) if n.startswith(prefix)
        }
        # A head of the other kind still gives the new one a trained start.
        for part in ("weight", "bias"):
            if settings.head == "token" and head:
                weights[f"qa_outputs.{part}"] = head[f"tok.{part}"]
            elif settings.head == "char" and f"qa_outputs.{part}" in weights:
                head[f"tok.{part}"] = weights.pop(f"qa_outputs.{part}")
        auto: Any = AutoModel if settings.head == "char" else AutoModelForQuestionAnswering
        try:
            config = AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)
            # Dropout on attention rules out the fused kernel, which is far lighter on a CPU.
            config.update(dict.fromkeys(_ATTENTION_DROPOUT & set(config.to_dict()), 0.0))
            with quiet():
                self.model, report = auto._model_mapping[type(config)].from_pretrained(
                    None,
                    config=config,
                    state_dict=weights,
                    dtype=torch.float32,
                    output_loading_info=True,
                )
        except (ValueError, KeyError, RuntimeError):
            raise InputError(
                f"{checkpoint.name}: transformers cannot load it as a reader; "
                "use an encoder such as BERT, ELECTRA or XLM-R"
            ) from None
        encoder = "" if settings.head == "char" else f"{self.model.base_model_prefix}."
        if lost := [n for n in report["missing_keys"] if n.startswith(encoder) and "pool" not in n]:
            raise InputError(
                f"{checkpoint.name}: has no weight {min(lost)}; expected a whole encoder"
            )
        if getattr(self.model, "pooler", None):
            self.model.pooler = None
        self.char_head = CharacterHead(config.hidden_size) if settings.head == "char" else None
        if self.char_head:
            self.char_head.load_state_dict(head, strict=False)

    def forward(self, ids: Tensor, segments: Tensor, rows: Tensor, mask: Tensor | None) -> Tensor:
        """`ids`, `segments`, `mask` are `[B, T]` and `rows` `[B, R, 4]`; logits are `[B, R, 2]`."""
        return self.with_states(ids, segments, rows, mask, keep=False)[0]

    def with_states(
        self, ids: Tensor, segments: Tensor, rows: Tensor, mask: Tensor | None, *, keep: bool = True
    ) -> tuple[Tensor, Sequence[Tensor]]:
        """The logits, and the `[B, T, width]` output of the embeddings and of each layer."""
        extra = {"token_type_ids": segments} if self.segments else {}
        output = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=keep, **extra)
        states = output.get("hidden_states") or output.get("decoder_hidden_states") or ()
        if self.char_head:
            return self.char_head(output.last_hidden_state, rows), states
        logits = torch.stack([output.start_logits, output.end_logits], -1)
        return _by_row(logits, rows[..., 0]), states

    def collate(self, windows: Sequence[Window]) -> tuple[list[Tensor], Tensor]:
        """The padded arguments of `forward`, and `[B, R, 1]`: which rows are padding."""

        def padded(tensors: Iterable[Tensor], value: int = 0) -> Tensor:
            return pad_sequence(list(tensors), True, value)

        ids = [torch.from_numpy(window.ids) for window in windows]
        rows = [torch.from_numpy(window.rows) for window in windows]
        arguments = [
            padded(ids, self.model.config.pad_token_id or 0),
            padded(torch.from_numpy(window.segments) for window in windows),
            padded(rows),
            padded(map(torch.ones_like, ids)),
        ]
        return arguments, padded((torch.zeros_like(each[:, :1]) for each in rows), 1).bool()

    def run(self, windows: Iterable[Window]) -> Iterator[Scored]:
        """Score windows in padded batches, on the device that holds the weights."""
        windows = iter(windows)
        while batch := list(islice(windows, _BATCH)):
            arguments, _ = self.collate(batch)
            with torch.no_grad():
                logits = self(*(each.to(self.model.device) for each in arguments)).cpu().numpy()
            yield from ((w, each[: len(w.rows)]) for w, each in zip(batch, logits, strict=True))

    def save(self, folder: Path) -> None:
        with quiet():
            self.model.save_pretrained(folder)
        if self.char_head:
            head = self.char_head.state_dict(prefix=f"{CHARACTER_HEAD}.")
            save_file(head, folder / f"{CHARACTER_HEAD}.safetensors")


def _by_row(by_token: Tensor, token: Tensor) -> Tensor:
    """`[B, T, n]` and token positions `[B, R]` to `[B, R, n]`."""
    return by_token.gather(1, token[..., None].expand(-1, -1, by_token.shape[-1]))


@contextmanager
def quiet() -> Iterator[None]:
    """Silence transformers' bars, and its reports on weights that we check ourselves."""
    level = transformers_logging.get_verbosity()
    bars = transformers_logging.is_progress_bar_enabled()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(level)
        if bars:
            transformers_logging.enable_progress_bar()
