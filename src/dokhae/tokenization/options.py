"""What can be chosen when a tokenizer is trained, and which choices go together."""

from dataclasses import dataclass
from typing import Literal, get_args

from dokhae.errors import InputError

Kind = Literal["word", "char", "bpe", "wordpiece", "sentencepiece"]
BpeEncoding = Literal["merge-order", "longest-match"]
Algorithm = Literal["unigram", "bpe"]

MAX_VOCAB_SIZE = 10_000_000


@dataclass(frozen=True)
class Options:
    """The options of `train_tokenizer`, checked."""

    kind: Kind
    vocab_size: int
    encoding: BpeEncoding | None = None
    algorithm: Algorithm | None = None
    lowercase: bool = False
    morphemes: bool = False
    jamo: bool = False

    def __post_init__(self) -> None:
        for name, value, choices, kind in [
            ("kind", self.kind, get_args(Kind), self.kind),
            ("encoding", self.encoding, get_args(BpeEncoding), "bpe"),
            ("algorithm", self.algorithm, get_args(Algorithm), "sentencepiece"),
        ]:
            if value is None and name != "kind":
                continue
            if value not in choices:
                raise InputError(f"{name} is {value!r}; give one of {', '.join(choices)}")
            if self.kind != kind:
                raise InputError(f"{name} is for the {kind} kind, not {self.kind}; leave it out")
        if not 0 < self.vocab_size <= MAX_VOCAB_SIZE:
            raise InputError(
                f"vocab_size is {self.vocab_size}; give a number from 1 to {MAX_VOCAB_SIZE:,}"
            )
        if self.morphemes and self.kind == "char":
            raise InputError("morphemes does not change the char kind; leave it out")
        if self.jamo and self.kind == "word":
            raise InputError("jamo does not change the word kind; leave it out")

    @property
    def unigram(self) -> bool:
        return self.kind == "sentencepiece" and self.algorithm != "bpe"

    @property
    def longest_word(self) -> int:
        """Characters after which a word is cut. Longest match is cubic in this."""
        return 300 if self.jamo else 100
