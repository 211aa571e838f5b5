"""Training a tokenizer on corpus files or on a stream of texts."""

import logging
import unicodedata
from collections.abc import Iterable
from contextlib import nullcontext

from dokhae.errors import InputError, require_extra
from dokhae.storage import StrPath, replacing
from dokhae.terminal import progress
from dokhae.text.corpus import corpus_files, read_corpus
from dokhae.tokenization.boundaries import mark_morphemes
from dokhae.tokenization.options import Algorithm, BpeEncoding, Kind, Options
from dokhae.tokenization.pipeline import assemble
from dokhae.tokenization.tokenizer import Tokenizer

log = logging.getLogger(__name__)


def train_tokenizer(
    corpus: StrPath | Iterable[StrPath] | None = None,
    output: StrPath | None = None,
    *,
    texts: Iterable[str] | None = None,
    kind: Kind = "bpe",
    vocab_size: int = 16_000,
    encoding: BpeEncoding | None = None,
    algorithm: Algorithm | None = None,
    lowercase: bool = False,
    morphemes: bool = False,
    jamo: bool = False,
) -> Tokenizer:
    """Train on the files and folders of `corpus`, or on `texts`, and write `output` if given.

    `vocab_size` counts the special tokens. `encoding` is for the bpe kind: "merge-order" (the
    default) or "longest-match". `algorithm` is for the sentencepiece kind: "unigram" (the default)
    or "bpe". With `morphemes` no token crosses a morpheme boundary; with `jamo` tokens are built
    from letters in place of syllables. The same corpus and options give the same bytes.
    """
    options = Options(kind, vocab_size, encoding, algorithm, lowercase, morphemes, jamo)
    if (corpus is None) == (texts is None) or isinstance(texts, str):
        raise InputError("give either corpus (paths) or texts (a list or stream of strings)")
    require_extra("tokenizer", "training a tokenizer")
    from dokhae.tokenization.vocabularies import learn_vocabulary

    files = [] if corpus is None else corpus_files(corpus)
    stream = (
        read_corpus(files) if texts is None else (unicodedata.normalize("NFC", t) for t in texts)
    )
    if morphemes:
        stream = (marked for marked, _ in mark_morphemes(stream))
    with (
        nullcontext() if output is None else replacing(output, files) as file,
        progress(f"Training {kind}"),
    ):
        definition = assemble(learn_vocabulary(stream, options), options).to_str(pretty=True)
        tokenizer = Tokenizer(definition)
        if file:
            file.write_bytes(definition.encode())
    if tokenizer.vocab_size < vocab_size and kind != "char":  # an alphabet is as large as it is
        log.warning("the corpus gave only %d of the %d tokens", tokenizer.vocab_size, vocab_size)
    return tokenizer
