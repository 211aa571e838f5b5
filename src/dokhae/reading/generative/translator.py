"""Greedy search, beam search and scoring, by CTranslate2.

Each window is run alone, one to a thread. On a CPU that is as fast as a batch, wastes nothing on
padding, and keeps an answer from depending on what else was asked.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np

from dokhae.errors import InputError
from dokhae.reading.generative.decoding import Decoding, Hypothesis

Ids = Sequence[int]
Choices = tuple[Ids, Sequence[Ids]]

_ALONE = {"max_batch_size": 1, "max_input_length": 0, "asynchronous": True}


class Translator:
    """`opening` is forced at the start of every target, and `end` closes one."""

    def __init__(
        self, folder: Path, opening: Ids, end: int, *, precision: str, device: str, threads: int
    ) -> None:
        self._opening, self._end = list(opening), end
        kind, _, index = device.partition(":")
        try:
            self._pool = ctranslate2.Translator(
                str(folder),
                kind,
                device_index=int(index or 0),
                compute_type="int8" if precision == "int8" else "float32",
                inter_threads=threads if kind == "cpu" else 1,
                # Threads that share a window spin as they wait: on a busy machine, for minutes.
                intra_threads=1,
            )
        except (RuntimeError, ValueError) as error:
            raise InputError(
                f"{folder}: cannot be loaded ({error}); restore it, or delete it if it is cached"
            ) from None

    def write(
        self, sources: Sequence[Ids], decoding: Decoding, limit: int
    ) -> list[list[Hypothesis]]:
        """Each source's `decoding.beams` best targets, cut off after `limit` tokens."""
        return self._write(
            sources,
            limit,
            decoding.length_penalty,
            beam_size=decoding.beams,
            num_hypotheses=decoding.beams,
        )

    def alternatives(self, sources: Sequence[Ids], limit: int) -> list[list[Hypothesis]]:
        """Greedy search from each of the three likeliest first tokens, the end being ruled out."""
        return self._write(
            sources, limit, 0, beam_size=1, num_hypotheses=3, return_alternatives=True
        )

    def score(self, jobs: Sequence[Choices], *, letters: bool) -> list[list[float]]:
        """For each (source, targets), the targets' log-probabilities, up to a shared constant.

        The library encodes a source again for each target. `letters` differ in one token, after
        which nothing is left to choose, so that token's logits are had in a single pass.
        """
        pending = []
        for source, targets in jobs:
            fork = _only_difference(targets) if letters else None
            if fork is None:
                bodies = [_names(each[:-1]) for each in targets]  # the library adds the end
                results = self._pool.score_batch([_names(source)] * len(bodies), bodies, **_ALONE)
            else:
                results = self._pool.translate_batch(
                    [_names(source)],
                    [_names(targets[0][:fork])],
                    beam_size=1,
                    min_decoding_length=0,
                    max_decoding_length=fork + 1,
                    return_logits_vocab=True,
                    **_ALONE,
                )
            pending.append((results, targets, fork))
        return [
            [math.fsum(each.result().log_probs[len(self._opening) :]) for each in results]
            if fork is None
            else np.array(results[0].result().logits[0][-1])[[t[fork] for t in targets]].tolist()
            for results, targets, fork in pending
        ]

    def _write(
        self, sources: Sequence[Ids], limit: int, length_penalty: float, **options: Any
    ) -> list[list[Hypothesis]]:
        if not sources:
            return []
        pending = self._pool.translate_batch(
            list(map(_names, sources)),
            [_names(self._opening)] * len(sources) if self._opening else None,
            length_penalty=length_penalty,
            min_decoding_length=0,
            max_decoding_length=limit,
            end_token=[self._end],
            return_end_token=True,
            return_scores=True,
            **options,
            **_ALONE,
        )
        return [
            [
                Hypothesis(tuple(map(int, names)), min(rank * len(names) ** length_penalty, 0.0))
                for names, rank in zip(result.hypotheses, result.scores, strict=True)
            ]
            for result in (each.result() for each in pending)
        ]


def _only_difference(targets: Sequence[Ids]) -> int | None:
    """The one place at which `targets` differ, if there is just one."""
    if len(set(map(len, targets))) > 1:
        return None
    places = [n for n, column in enumerate(zip(*targets, strict=True)) if len(set(column)) > 1]
    return places[0] if len(places) == 1 else None


def _names(ids: Ids) -> list[str]:
    return list(map(str, ids))
