"""From a stream of texts to the learned tokens of each kind."""

import sys
from collections.abc import Iterable

import numpy as np

from dokhae.errors import InputError
from dokhae.tokenization.alphabet import MODERN_JAMO, spell
from dokhae.tokenization.merges import learn_merges
from dokhae.tokenization.options import Options
from dokhae.tokenization.pipeline import CONTINUATION, Vocabulary, reserved_tokens
from dokhae.tokenization.words import Words, code_blocks, count_words

_EMPTY = "the corpus holds no words; give one with some"


def learn_vocabulary(texts: Iterable[str], options: Options) -> Vocabulary:
    """Learn from NFC `texts` as many tokens as `options.vocab_size` leaves room for."""
    reserved = len(reserved_tokens(options))
    room = options.vocab_size - reserved
    if room <= 0:
        raise InputError(
            f"vocab_size is {options.vocab_size}, but {reserved} tokens are reserved; raise it"
        )
    if options.kind == "char":
        return Vocabulary(_characters(texts, options)[:room])
    words = count_words(texts, options)
    if not len(words.counts):
        raise InputError(_EMPTY)
    if options.kind == "word":
        strings = list(words.strings())
        return Vocabulary([strings[i] for i in np.argsort(-words.counts, kind="stable")[:room]])
    if options.unigram:
        from dokhae.tokenization.unigram import train_unigram

        return train_unigram(words, spell(words, options).alphabet, room)
    return _merged(words, options, room)


def _characters(texts: Iterable[str], options: Options) -> list[str]:
    """Return the characters, most frequent first."""
    counts = np.zeros(sys.maxunicode + 1, np.int64)
    for block in code_blocks(texts, options):
        seen = np.bincount(block)
        counts[: len(seen)] += seen
    if counts.sum() == counts[ord("\n")]:
        raise InputError(_EMPTY)
    counts[[ord(" "), *MODERN_JAMO * options.jamo]] += 1
    codes = np.flatnonzero(counts)
    return [chr(code) for code in codes[np.argsort(-counts[codes], kind="stable")]]


def _merged(words: Words, options: Options, room: int) -> Vocabulary:
    spelling = spell(words, options)
    tokens, likelihood = list(spelling.alphabet), options.kind == "wordpiece"
    merges = learn_merges(
        spelling.symbols, words.starts, words.counts, len(tokens), room - len(tokens), likelihood
    )
    for left, right in merges:
        tokens.append(tokens[left] + tokens[right].removeprefix(CONTINUATION))
    return Vocabulary(tokens, merges=[(tokens[left], tokens[right]) for left, right in merges])
