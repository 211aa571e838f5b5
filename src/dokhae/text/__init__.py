"""Hangul, normalisation with offsets, sentences, and reading text files."""

from dokhae.text.hangul import (
    compose,
    decompose,
    is_jamo,
    is_syllable,
    jamo_place,
    to_compatibility,
    to_conjoining,
)

__all__ = [
    "compose",
    "decompose",
    "is_jamo",
    "is_syllable",
    "jamo_place",
    "to_compatibility",
    "to_conjoining",
]
