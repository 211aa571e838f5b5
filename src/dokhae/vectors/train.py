"""From a corpus to word vectors: the options, and where words come from."""

import logging
import math
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np

from dokhae.cores import cores
from dokhae.errors import InputError, require_extra, require_positive
from dokhae.storage import StrPath, replacing
from dokhae.terminal import progress
from dokhae.text.corpus import corpus_files, read_corpus
from dokhae.vectors.formats import write_vectors
from dokhae.vectors.word_vectors import WordVectors

log = logging.getLogger(__name__)

MAX_SOFTMAX_WORDS = 20_000
_LIMITS = {"dim": 4096, "window": 10_000, "negative": 1000, "threads": 1024}


def train_vectors(
    corpus: StrPath | Iterable[StrPath],
    output: StrPath | None = None,
    *,
    method: Literal["skipgram", "cbow"] = "skipgram",
    context: Literal["mean", "sum"] = "mean",
    objective: Literal["negative", "softmax"] = "negative",
    dim: int = 100,
    window: int = 5,
    negative: int = 5,
    epochs: int = 5,
    min_count: int = 5,
    sample: float = 1e-3,
    learning_rate: float | None = None,
    morphemes: bool = False,
    tokenizer: StrPath | None = None,
    lowercase: bool = False,
    threads: int | None = None,
    seed: int = 0,
) -> WordVectors:
    """Train Word2Vec on text or JSON Lines files or folders, and save it to `output` if given.

    Words are what spaces separate, or Kiwi's `morphemes`, or the tokens of the `tokenizer` file.
    `context` is how CBOW combines a window. `sample` is the frequency past which words are
    subsampled; 0 keeps all. `learning_rate` falls linearly to near zero from 0.025, or from 0.05
    for a CBOW mean. With one thread, one `seed` gives the same vectors every time.
    """
    require_extra("vectors", "training word vectors")
    from dokhae.vectors import kernel
    from dokhae.vectors.counting import encode_corpus
    from dokhae.vectors.epochs import Settings, Word2Vec

    kinds = {
        ("skipgram", "mean"): kernel.SKIPGRAM,
        ("cbow", "mean"): kernel.CBOW_MEAN,
        ("cbow", "sum"): kernel.CBOW_SUM,
    }
    if (method, context) not in kinds:
        raise InputError(
            f"method is {method} and context is {context}; give skipgram, or cbow with mean or sum"
        )
    if objective not in ("negative", "softmax"):
        raise InputError(f"objective is {objective}; give negative or softmax")
    if morphemes and tokenizer is not None:
        raise InputError("morphemes and tokenizer are both given; choose one")
    if not (0 <= sample < 1 and seed >= 0):
        raise InputError(f"sample is {sample} and seed is {seed}; give 0 <= sample < 1, seed >= 0")
    require_positive(epochs=epochs, min_count=min_count, learning_rate=learning_rate)
    _check_sizes(dim=dim, window=window, negative=negative, threads=threads)
    settings = Settings(
        method=kinds[method, context],
        dim=dim,
        window=window,
        negative=negative if objective == "negative" else 0,
        epochs=epochs,
        sample=sample,
        learning_rate=learning_rate or (0.05 if (method, context) == ("cbow", "mean") else 0.025),
        # A softmax step writes every row, so threads would only take turns at the cache.
        threads=1 if objective == "softmax" else threads or cores(),
        seed=seed,
    )

    files = corpus_files(corpus)
    with ExitStack() as stack:
        inputs = [*files, tokenizer] if tokenizer else files
        target = None if output is None else stack.enter_context(replacing(output, inputs))
        ids_file = stack.enter_context(tempfile.TemporaryFile())
        with progress("counting words"):
            texts = _spaced(files, morphemes, tokenizer, lowercase)
            words, counts = encode_corpus(texts, min(min_count, 1 << 62), ids_file)
        if len(words) < 2:
            raise InputError(
                f"{files[0]}: fewer than two words occur {min_count} times or more; "
                "lower min_count, or give more text"
            )
        if objective == "softmax" and len(words) > MAX_SOFTMAX_WORDS:
            raise InputError(
                f"the softmax takes up to {MAX_SOFTMAX_WORDS:,} words and the corpus has "
                f"{len(words):,}; raise min_count, or use negative sampling"
            )
        log.info("%s words, %s distinct", f"{counts.sum():,}", f"{len(words):,}")

        model, losses = Word2Vec(ids_file, counts, settings), []
        for epoch in range(epochs):
            with progress(f"epoch {epoch + 1}/{epochs}", 1) as advance:
                losses.append(model.run_epoch(epoch, advance))
            log.info("epoch %d/%d: loss %.4f", epoch + 1, epochs, losses[-1])
        if all(map(math.isnan, losses)):
            raise InputError(
                f"{files[0]}: no line has two words left to learn from; "
                "give longer lines, or lower min_count, or set sample to 0"
            )
        matrix = model.vectors
        del model  # frees the output matrix before the copy
        vectors = WordVectors(words, np.ascontiguousarray(matrix), losses)
        if target:
            write_vectors(target, vectors.words, vectors.matrix, named=output)
    return vectors


def _check_sizes(**sizes: int | None) -> None:
    require_positive(**sizes)
    for name, size in sizes.items():
        if size and size > _LIMITS[name]:
            raise InputError(f"{name} is {size}; give at most {_LIMITS[name]:,}")


def _spaced(
    files: list[Path], morphemes: bool, tokenizer: StrPath | None, lowercase: bool
) -> Iterator[str]:
    """Yield the corpus with white space between its words."""
    texts = map(str.lower, read_corpus(files)) if lowercase else read_corpus(files)
    if not morphemes and tokenizer is None:
        return texts
    lines = (line for text in texts for line in text.split("\n") if line.strip())
    if tokenizer is None:
        from dokhae.text.morphemes import split_morphemes

        return map(" ".join, split_morphemes(lines))
    from dokhae.tokenization import load_tokenizer

    encode = load_tokenizer(tokenizer).encode_batch
    batches = iter(lambda: list(islice(lines, 256)), [])
    return (" ".join(e.tokens) for batch in batches for e in encode(batch, special_tokens=False))
