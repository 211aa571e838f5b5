"""Tokenizers: train five kinds, apply any tokenizer.json, and compare them."""

from dokhae.tokenization.compare import Comparison, compare_tokenizers
from dokhae.tokenization.encoding import Encoding
from dokhae.tokenization.explain import TokenDetail, explain_tokens
from dokhae.tokenization.tokenizer import Tokenizer, load_tokenizer
from dokhae.tokenization.train import train_tokenizer

__all__ = [
    "Comparison",
    "Encoding",
    "TokenDetail",
    "Tokenizer",
    "compare_tokenizers",
    "explain_tokens",
    "load_tokenizer",
    "train_tokenizer",
]
