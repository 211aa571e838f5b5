"""A map of words on their two principal components."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from dokhae.errors import InputError, require_positive
from dokhae.plotting import figure
from dokhae.storage import StrPath
from dokhae.terminal import printable
from dokhae.vectors.word_vectors import WordVectors

MAX_LABELS = 300
_GAP = 3  # points between a dot and its label


def plot_vectors(
    vectors: WordVectors,
    output: StrPath,
    words: Sequence[str] = (),
    *,
    neighbors: int = 0,
    top_k: int = 60,
) -> None:
    """Draw `words`, each with its `neighbors` nearest, or else the `top_k` most frequent words.

    `output` ends in .png, .svg or .pdf.
    """
    require_positive(top_k=top_k, neighbors=neighbors or None)
    given = [vectors.index(word) for word in words] or range(min(top_k, len(vectors)))
    if len(given) * (1 + neighbors) > MAX_LABELS:
        raise InputError(f"more than {MAX_LABELS} words would be unreadable; plot fewer")
    colors = {row: f"C{group if neighbors else 0}" for group, row in enumerate(given)}
    for row in given if neighbors else ():
        for neighbor in vectors.similar(vectors.words[row], neighbors):
            colors.setdefault(vectors.index(neighbor.word), colors[row])
    if len(colors) < 2:
        raise InputError("a plot needs two words or more; name more, or add neighbors")

    unit = vectors.unit(list(colors))
    left, spread, _ = np.linalg.svd(np.pad(unit - unit.mean(0), ((0, 0), (0, 1))), False)
    points, shares = left[:, :2] * spread[:2], spread**2 / (spread @ spread or 1)
    with figure(output, 10, 8, vectors._sources) as drawing:
        axes = drawing.subplots()
        axes.scatter(*points.T, s=14, c=list(colors.values()))
        axes.margins(0.1)
        axes.set_xlabel(f"first component ({shares[0]:.0%} of the variance)")
        axes.set_ylabel(f"second component ({shares[1]:.0%})")
        drawing.draw_without_rendering()
        from matplotlib.transforms import Bbox

        taken = [Bbox([dot - 2, dot + 2]) for dot in axes.transData.transform(points)]
        for row, point in zip(colors, points, strict=True):
            taken.append(_label(axes, printable(vectors.words[row])[:40], point, taken))


def _label(axes: Any, word: str, point: Any, taken: list[Any]) -> Any:
    """Write `word` at the nearest place that is free of the `taken` boxes; return its box."""
    style = {"textcoords": "offset points", "parse_math": False, "fontsize": 10}
    probe = axes.annotate(word, point, (0, 0), **style)
    box, scale = probe.get_window_extent(), axes.figure.dpi / 72
    probe.remove()
    width, height = box.width / scale, box.height / scale + 1
    places = [
        (x, _GAP + rise * height)
        for rise, x in product((0, -1.4, 1, -2.4, 2, -3.4, 3, -4.4), (_GAP, -_GAP - width))
    ]
    x, y = min(
        places, key=lambda p: box.translated(p[0] * scale, p[1] * scale).count_overlaps(taken)
    )
    leader = {"arrowstyle": "-", "color": "0.7", "lw": 0.5} if (x, y) not in places[:4] else None
    axes.annotate(word, point, (x, y), arrowprops=leader, **style).set_in_layout(False)
    return box.translated(x * scale, y * scale)
