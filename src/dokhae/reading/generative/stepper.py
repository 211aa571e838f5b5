"""Searches that choose among the next tokens themselves: exhaustive, and kept to spans.

CTranslate2 can neither mask tokens step by step nor keep an encoded source between calls, so
these run on PyTorch, in fp32.
"""

import copy
from collections.abc import Sequence
from inspect import signature
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.utils.rnn import pad_sequence
from transformers import GenerationConfig

from dokhae.reading.checkpoint import Checkpoint
from dokhae.reading.generative.constraint import SpanTree
from dokhae.reading.generative.decoding import Decoding, Hypothesis
from dokhae.reading.generative.exhaustive import Prefix, search_exhaustively
from dokhae.reading.generative.network import load_model, start_token
from dokhae.reading.generative.prompts import Prompter
from dokhae.reading.network import quiet


class Stepper:
    def __init__(
        self, checkpoint: Checkpoint, prompter: Prompter, device: str, threads: int | None
    ) -> None:
        if threads:
            torch.set_num_threads(threads)
        self._model = load_model(checkpoint).to(device).eval()
        self._prompter = prompter
        # transformers renamed this argument in the course of version 5.
        renamed = "cache" in signature(self._model.forward).parameters
        self._cache_name = "cache" if renamed else "past_key_values"
        self._start = start_token(self._model.config)
        # A checkpoint's own settings are a summariser's: a least length, and no repeats.
        self._model.generation_config = GenerationConfig(
            decoder_start_token_id=self._start, eos_token_id=prompter.end, pad_token_id=prompter.end
        )

    @torch.no_grad()
    def exhaust(
        self,
        source: Sequence[int],
        decoding: Decoding,
        *,
        limit: int,
        wanted: int,
        tree: SpanTree | None,
    ) -> list[Hypothesis]:
        """The `wanted` best targets, of all or of those in `tree`."""
        encoded = self._encode(source)
        start = self._tensor([self._start])
        first = self._model(encoder_outputs=encoded, decoder_input_ids=start, use_cache=True)

        def step(prefixes: Sequence[Prefix]) -> NDArray[np.float32]:
            logits = self._next_logits(encoded, first, prefixes)
            rows: NDArray[np.float32] = logits.log_softmax(-1).cpu().numpy()
            if tree is None:
                return rows
            masked = np.full_like(rows, -np.inf)
            for n, allowed in enumerate(map(tree.following, prefixes)):
                masked[n, allowed] = rows[n, allowed]
            return masked

        opening, end = tuple(self._prompter.opening), self._prompter.end
        return search_exhaustively(
            step, opening, end, limit=limit, wanted=wanted, decoding=decoding
        )

    @torch.no_grad()
    def follow(
        self, source: Sequence[int], decoding: Decoding, *, limit: int, tree: SpanTree
    ) -> list[Hypothesis]:
        """transformers' greedy or beam search, among the targets in `tree`."""
        encoded, end = self._encode(source), self._prompter.end
        beams = {"length_penalty": decoding.length_penalty} if decoding.beams > 1 else {}
        with quiet():
            rows = self._model.generate(
                encoder_outputs=copy.copy(encoded),  # which beam search widens in place
                decoder_input_ids=self._tensor([self._start]),
                prefix_allowed_tokens_fn=lambda _, ids: tree.following(ids[1:].tolist()) or [end],
                num_beams=decoding.beams,
                num_return_sequences=decoding.beams,
                max_length=limit + 1,
                use_cache=True,
                **beams,
            )
        # Where the tree has fewer branches than there are beams, the spare ones hold rubbish.
        ended = (tuple(row[: row.index(end) + 1]) for row in rows[:, 1:].tolist() if end in row)
        targets = dict.fromkeys(ids for ids in ended if end in tree.following(ids[:-1]))
        found = [Hypothesis(ids, self._log_probability(encoded, ids)) for ids in targets]
        return sorted(found, key=lambda each: -each.rank(decoding.length_penalty))

    def _encode(self, source: Sequence[int]) -> Any:
        return self._model.get_encoder()(input_ids=self._tensor(source))

    def _next_logits(self, encoded: Any, first: Any, prefixes: Sequence[Prefix]) -> Any:
        """`[prefixes, vocabulary]`. `first` holds the source's keys and values, made only once."""
        if not prefixes[0]:  # the root, which is expanded alone
            return first.logits[:, -1]
        cache = copy.deepcopy(first[self._cache_name])
        cache.batch_repeat_interleave(len(prefixes))
        # The decoder never looks ahead, so padding on the right needs no mask.
        ids = pad_sequence([self._tensor(each)[0] for each in prefixes], True, self._start)
        logits = self._model(
            encoder_outputs=(encoded[0].expand(len(prefixes), -1, -1),),
            decoder_input_ids=ids,
            use_cache=True,
            **{self._cache_name: cache},
        ).logits
        return logits[range(len(prefixes)), [len(each) - 1 for each in prefixes]]

    def _log_probability(self, encoded: Any, ids: Prefix) -> float:
        shifted = self._tensor([self._start, *ids[:-1]])
        logits = self._model(encoder_outputs=encoded, decoder_input_ids=shifted).logits[0]
        chosen = logits.log_softmax(-1)[range(len(ids)), list(ids)]
        return float(chosen[len(self._prompter.opening) :].sum())

    def _tensor(self, ids: Sequence[int]) -> torch.Tensor:
        return torch.tensor([ids], device=self._model.device)
