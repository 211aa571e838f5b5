"""Hangul, normalisation with offsets, sentences, and reading text files."""
