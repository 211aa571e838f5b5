"""Benchmarks and users' own labels, as one kind of `Example`."""

from dokhae.datasets.example import Dataset, Example, Paragraph
from dokhae.datasets.load import load_dataset

__all__ = ["Dataset", "Example", "Paragraph", "load_dataset"]
