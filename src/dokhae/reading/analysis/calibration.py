"""Whether answers given with confidence p are right with frequency p."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from dokhae.reading.analysis.mistakes import Case
from dokhae.reading.confidence import RIGHT_F1

_BINS = 10
_Z = 1.96
_LEFT, _TOP, _SIDE = 48, 12, 300  # the plot's square, in the picture's units


class Bin(NamedTuple):
    """The answers whose confidence is in tenth `number`, and the share of them that is right."""

    number: int
    answers: int
    confidence: float
    right: float

    def interval(self) -> tuple[float, float]:
        """Wilson's, which has width even when all or none are right."""
        extra = _Z**2 / self.answers
        half = sqrt(extra * self.right * (1 - self.right) + extra**2 / 4) / (1 + extra)
        centre = (self.right + extra / 2) / (1 + extra)
        return centre - half, centre + half


def calibrate(answers: Iterable[tuple[float, bool]]) -> list[Bin]:
    groups = defaultdict(list)
    for confidence, right in answers:
        groups[min(int(confidence * _BINS), _BINS - 1)].append((confidence, right))
    return [
        Bin(number, len(group), *map(fmean, zip(*group, strict=True)))
        for number, group in sorted(groups.items())
    ]


def calibration_error(bins: Sequence[Bin]) -> float:
    """The mean distance of confidence from frequency, each bin weighed by its answers."""
    return fmean([abs(b.confidence - b.right) for b in bins], [b.answers for b in bins])


def calibration_section(cases: Iterable[Case]) -> str:
    bins = calibrate((c.answer.score, c.measures["f1"] >= RIGHT_F1) for c in cases if c.answer)
    head = '<section id="calibration"><h2>Calibration</h2>'
    if not bins:
        return f"{head}<p>The reader answered no question.</p></section>"
    rows = "".join(
        f'<tr><th scope="row">{b.number / _BINS:.1f}–{(b.number + 1) / _BINS:.1f}</th>'
        f"<td>{b.answers:,}</td><td>{b.confidence:.0%}</td><td>{b.right:.0%}</td></tr>"
        for b in bins
    )
    return f"""{head}
<p class="note">Of the {sum(b.answers for b in bins):,} answers given, one is right if its F1 is
{RIGHT_F1:.0%} or more. Below the diagonal, the reader is too sure. Confidence is off by
<b>{100 * calibration_error(bins):.1f} points</b> on average (expected calibration error).
Bars are 95% Wilson intervals.</p>
<div class="tables">{_plot(bins)}<table><thead><tr><th scope="col">Confidence</th>
<th scope="col">Answers</th><th scope="col">Mean</th><th scope="col">Right</th></tr></thead>
<tbody>{rows}</tbody></table></div></section>"""


def _plot(bins: Sequence[Bin]) -> str:
    def x(share: float) -> float:
        return round(_LEFT + _SIDE * share, 1)

    def y(share: float) -> float:
        return round(_TOP + _SIDE * (1 - share), 1)

    parts = []
    for tick in (n / 5 for n in range(6)):
        parts.append(
            f'<path class="grid" d="M{x(tick)} {y(0)}V{y(1)}M{x(0)} {y(tick)}H{x(1)}"/>'
            f'<text x="{x(tick)}" y="{y(0) + 17}">{tick:.1f}</text>'
            f'<text x="{x(0) - 18}" y="{y(tick) + 4}">{100 * tick:.0f}</text>'
        )
    points = " ".join(f"{x(b.confidence)},{y(b.right)}" for b in bins)
    parts.append(
        f'<path class="ideal" d="M{x(0)} {y(0)}L{x(1)} {y(1)}"/><polyline points="{points}"/>'
        f'<text x="{x(0.5)}" y="{y(0) + 36}">Confidence</text>'
        f'<text transform="translate(12 {y(0.5)}) rotate(-90)">Right, %</text>'
    )
    most = max(each.answers for each in bins)
    for each in bins:
        (low, high), at = each.interval(), x(each.confidence)
        parts.append(
            f'<path class="range" d="M{at} {y(low)}V{y(high)}"/><circle cx="{at}" '
            f'cy="{y(each.right)}" r="{2.5 + 4 * sqrt(each.answers / most):.1f}"/>'
        )
    return (
        f'<svg viewBox="0 0 {x(1) + 14} {y(0) + 44}" role="img" '
        f'aria-label="The share of right answers at each confidence">{"".join(parts)}</svg>'
    )
