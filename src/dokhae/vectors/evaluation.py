"""Score vectors on word-similarity and analogy files."""

import csv
import logging
import math
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dokhae.errors import InputError
from dokhae.storage import StrPath
from dokhae.text.files import read_text
from dokhae.vectors.word_vectors import WordVectors

log = logging.getLogger(__name__)

_MAX_FILE_BYTES = 1 << 26
_HEADING_ROWS = 3
_SHAPES = "two words and a score, or four words"
# Questions by words of one block of cosines: 4 MB, which stays in the cache.
_QUESTIONS, _WORDS = 256, 4096


@dataclass(frozen=True)
class VectorScore:
    """`value` is the `metric` over the `covered` rows, whose words all have vectors."""

    metric: str
    value: float | None
    covered: int
    total: int

    @property
    def coverage(self) -> float:
        return self.covered / self.total


def evaluate_vectors(vectors: WordVectors, path: StrPath) -> VectorScore:
    """Score a file of `word word score` rows ("spearman") or `a b c d` rows ("accuracy").

    The value is None if too few rows are covered to compute it.
    """
    rows = _read_rows(path)
    pairs = {line: row for line, row in rows if len(row) >= 3 and _number(row[2]) is not None}
    kept = pairs if 2 * len(pairs) >= len(rows) else {n: row for n, row in rows if len(row) == 4}
    for position, (line, row) in enumerate(rows):
        if line in kept:
            continue
        # A title or column names may stand above the data; a row of known words is damaged data.
        above = position < _HEADING_ROWS and line < next(iter(kept), 0)
        if not above or (len(row) > 1 and row[0] in vectors and row[1] in vectors):
            raise InputError(f"{path}: line {line} is not {_SHAPES}; mend it, or put # before it")
        log.info("%s: line %d is taken for a heading", path, line)
    if not kept:
        raise InputError(f"{path}: has no rows; expected {_SHAPES}")

    size = 2 if kept is pairs else 4
    known = [row for row in kept.values() if all(word in vectors for word in row[:size])]
    if kept is pairs:
        cosines = [vectors.similarity(*row[:2]) for row in known]
        value = spearman(cosines, np.array([_number(row[2]) for row in known]))
        return VectorScore("spearman", value, len(known), len(kept))
    questions = np.array([[vectors.index(word) for word in row] for row in known])
    return VectorScore(
        "accuracy", _accuracy(vectors, questions) if known else None, len(known), len(kept)
    )


def spearman(first: ArrayLike, second: ArrayLike) -> float | None:
    """Return the correlation of the ranks, with ties at their mean rank."""
    ranks = []
    for values in (first, second):
        _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
        if len(sizes) < 2:
            return None
        ranks.append((np.cumsum(sizes) - (sizes - 1) / 2)[group])
    return float(np.corrcoef(ranks[0], ranks[1])[0, 1])


def _accuracy(vectors: WordVectors, questions: NDArray[np.int64]) -> float:
    """Return how often d is nearest to b - a + c, a, b and c aside, ignoring letter case."""
    folded = [word.casefold() for word in vectors.words]
    spellings = defaultdict(list)
    for row, word in enumerate(folded):
        spellings[word].append(row)
    unit, right = vectors.unit(slice(None)), 0
    for start in range(0, len(questions), _QUESTIONS):
        block = questions[start : start + _QUESTIONS]
        queries = unit[block[:, 1]] - unit[block[:, 0]] + unit[block[:, 2]]
        asked, barred = np.array(
            [(i, row) for i, q in enumerate(block) for w in q[:3] for row in spellings[folded[w]]]
        ).T
        best, answers = np.full(len(block), -np.inf), np.zeros(len(block), int)
        for first in range(0, len(unit), _WORDS):
            cosines = queries @ unit[first : first + _WORDS].T
            here = (first <= barred) & (barred < first + _WORDS)
            cosines[asked[here], barred[here] - first] = -np.inf
            rows = cosines.argmax(1)
            found = cosines[np.arange(len(block)), rows]
            answers = np.where(found > best, rows + first, answers)
            best = np.maximum(best, found)
        right += sum(folded[a] == folded[d] for a, d in zip(answers, block[:, 3], strict=True))
    return right / len(questions)


def _read_rows(path: StrPath) -> list[tuple[int, list[str]]]:
    """Return (line number, fields), without blank rows, # comments and : section names."""
    lines = read_text(path, _MAX_FILE_BYTES).splitlines()
    separator = next((s for s in "\t;|," if 2 * sum(s in x for x in lines) > len(lines) / 2), " ")
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [f.strip() for f in row if f.strip()]) for row in reader]
    except csv.Error as error:
        raise InputError(f"{path}: line {reader.line_num}: {error}; expected {_SHAPES}") from None
    return [(line, row) for line, row in rows if row and not _is_comment(row)]


def _is_comment(row: list[str]) -> bool:
    # A WordPiece such as ##에 is a word.
    return row[0].startswith((":", "#")) and not (row[0].startswith("##") and row[0].strip("#"))


def _number(field: str) -> float | None:
    try:
        number = float(unicodedata.normalize("NFKC", field).replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
