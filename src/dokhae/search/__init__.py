"""BM25 over passages, in memory or in a stored index."""

from dokhae.search.index import Index

__all__ = ["Index"]
