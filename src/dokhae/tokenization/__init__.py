"""Tokenizers: train five kinds, apply any tokenizer.json, and compare them."""

from dokhae.tokenization.encoding import Encoding
from dokhae.tokenization.tokenizer import Tokenizer, load_tokenizer
from dokhae.tokenization.train import train_tokenizer

__all__ = ["Encoding", "Tokenizer", "load_tokenizer", "train_tokenizer"]
