"""Trained vectors, and the questions they answer: neighbours and analogies."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from dokhae.errors import InputError, require_positive
from dokhae.storage import StrPath, replacing
from dokhae.vectors.formats import Matrix, read_vectors, write_vectors


@dataclass(frozen=True)
class Neighbor:
    word: str
    similarity: float


class WordVectors:
    """`words`, most frequent first, and their `matrix` of (words, dim).

    `losses` holds each epoch's mean loss when the vectors come from training. A word is looked up
    as written, or else as its most frequent spelling in another letter case.
    """

    def __init__(self, words: Sequence[str], matrix: ArrayLike, losses: Sequence[float] = ()):
        self.words = [unicodedata.normalize("NFC", word) for word in words]
        self.matrix: Matrix = np.ascontiguousarray(matrix, np.float32)
        self.losses = list(losses)
        self._sources: list[StrPath] = []
        if self.matrix.ndim != 2 or len(self.matrix) != len(words) or not self.matrix.size:
            raise InputError(
                f"{len(words)} words and a matrix of {self.matrix.shape}; expected one row a word"
            )
        if not np.isfinite([self.matrix.min(), self.matrix.max()]).all():
            raise InputError("the vectors hold NaN or infinity; train them again")

    @classmethod
    def load(cls, path: StrPath, limit: int | None = None) -> "WordVectors":
        """Read a word2vec text or binary file, gzipped or not; at most `limit` words of it."""
        require_positive(limit=limit)
        words, matrix = read_vectors(path, limit)
        try:
            vectors = cls(words, matrix)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        vectors._sources = [path]
        return vectors

    def save(self, path: StrPath) -> None:
        """Write word2vec's binary format if `path` ends in .bin, else text. Add .gz to compress."""
        for word in self.words:
            if word.encode().split() != [word.encode()]:
                raise InputError(f"{word!r} is empty or has white space; the format cannot hold it")
        with replacing(path) as file:
            write_vectors(file, self.words, self.matrix, named=path)

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return self._find(word) is not None

    def __getitem__(self, word: str) -> Matrix:
        return self.matrix[self.index(word), :]

    def index(self, word: str) -> int:
        """Return the row of `word` in `matrix`."""
        row = self._find(word)
        if row is None:
            near = get_close_matches(unicodedata.normalize("NFC", word), self.words[:50_000])
            remedy = f"try {', '.join(near)}" if near else "try a more frequent word"
            raise InputError(f'"{word}" is not among the {len(self):,} words; {remedy}')
        return row

    def similarity(self, first: str, second: str) -> float:
        """Return the cosine of two words' vectors."""
        left, right = self.unit([self.index(first), self.index(second)])
        return float(np.clip(left @ right, -1, 1))

    def similar(self, word: str, top_k: int = 10) -> list[Neighbor]:
        """Return the words nearest to `word` by cosine, best first."""
        row = self.index(word)
        return self._nearest(self.unit([row])[0], [row], top_k)

    def analogy(self, a: str, b: str, c: str, top_k: int = 10) -> list[Neighbor]:
        """`a` is to `b` as `c` is to what? Return the other words nearest to b - a + c."""
        rows = [self.index(word) for word in (a, b, c)]
        first, second, third = self.unit(rows)
        return self._nearest(second - first + third, rows, top_k)

    def unit(self, rows: Sequence[int] | slice) -> Matrix:
        """Return those rows of `matrix`, scaled to length 1."""
        return np.asarray(self.matrix[rows] / self._lengths[rows][:, None])

    def _nearest(self, query: Matrix, excluded: list[int], top_k: int) -> list[Neighbor]:
        require_positive(top_k=top_k)
        cosines = self.matrix @ (query / (np.linalg.norm(query) or 1)) / self._lengths
        cosines[excluded] = -np.inf
        count = min(top_k, len(self) - len(set(excluded)))
        best = np.sort(np.argpartition(-cosines, count)[:count])
        best = best[np.argsort(-cosines[best], kind="stable")]
        return [Neighbor(self.words[row], float(np.clip(cosines[row], -1, 1))) for row in best]

    def _find(self, word: str) -> int | None:
        word = unicodedata.normalize("NFC", word)
        return self._rows[word] if word in self._rows else self._folded_rows.get(word.casefold())

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(reversed(self.words), reversed(range(len(self))), strict=True))

    @cached_property
    def _folded_rows(self) -> dict[str, int]:
        return {self.words[row].casefold(): row for row in reversed(range(len(self)))}

    @cached_property
    def _lengths(self) -> Matrix:
        lengths = np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix))
        return np.where(lengths > 0, lengths, np.float32(1))
