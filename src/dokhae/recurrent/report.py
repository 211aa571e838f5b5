"""The result of a gradient analysis: its verdict, its JSON and its plot."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from dokhae.recurrent.spectrum import SMALLEST, Spectrum

_FACTOR = 100


@dataclass(frozen=True)
class GradientReport:
    """`measured[k]` is the natural log of the gradient's norm k steps back; it is 0 at lag 0.

    `predicted` is the same from V D^k V^-1. It and `spectrum` are None for gated cells, and
    `predicted` also when W_hh has no eigendecomposition.
    """

    cell: str
    measured: list[float]
    predicted: list[float] | None
    spectrum: Spectrum | None

    @property
    def slope(self) -> float:
        """The measured change of the log norm per step, fitted over the later half of the lags."""
        later = self.measured[(len(self.measured) - 1) // 2 :]
        return float(np.polyfit(range(len(later)), later, 1)[0])

    @property
    def verdict(self) -> Literal["vanishes", "holds", "explodes"]:
        """Whether the measured norm has shrunk or grown 100 times by the last lag."""
        if abs(self.measured[-1]) < math.log(_FACTOR):
            return "holds"
        return "explodes" if self.measured[-1] > 0 else "vanishes"

    @property
    def summary(self) -> str:
        text = (
            f"The gradient {self.verdict}: its norm is {_power(self.measured[-1])} at lag "
            f"{len(self.measured) - 1}, changing {math.exp(self.slope):.3g} times a step."
        )
        peak = max(self.measured)
        if peak > max(self.measured[-1], 0) + math.log(2):
            text += f" It first grows, to {_power(peak)} at lag {self.measured.index(peak)}."
        if self.spectrum and self.spectrum.spectral_radius > 1.01 and self.verdict == "vanishes":
            text += " The spectral radius is above 1, but tanh's slope, at most 1, outweighs it."
        return text

    def as_dict(self, eigenvectors: bool = False) -> dict[str, Any]:
        """Return plain JSON data. A complex number is [real, imaginary]."""
        spectrum = None
        if found := self.spectrum:
            spectrum = {
                "spectral_radius": found.spectral_radius,
                "top_singular_value": found.top_singular_value,
                "predicted_slope": math.log(max(found.spectral_radius, SMALLEST)),
                "condition": found.condition,
                "eigenvalues": _pairs(found.eigenvalues),
            } | ({"eigenvectors": _pairs(found.eigenvectors)} if eigenvectors else {})
        return {
            "cell": self.cell,
            "verdict": self.verdict,
            "summary": self.summary,
            "slope": self.slope,
            "spectrum": spectrum,
            "measured": self.measured,
            "predicted": self.predicted,
        }

    def draw(self, figure: Any) -> None:
        """Draw the curves, and the eigenvalues if there are any, on a Matplotlib figure."""
        figure.suptitle(self.summary.replace(". ", ".\n", 1), fontsize=11)
        lags, decade = np.arange(len(self.measured)), math.log(10)
        curves = figure.add_subplot(*((1, 5, (3, 5)) if self.spectrum else ()))
        curves.plot(lags, np.divide(self.measured, decade), lw=2.5, label=f"measured ({self.cell})")
        if self.predicted:
            label = "predicted by $V D^t V^{-1}$"
            curves.plot(lags, np.divide(self.predicted, decade), "--", label=label)
        if self.spectrum:
            top = self.spectrum.top_singular_value
            label = f"bound from the top singular value, {top:.3g}"
            curves.plot(lags, lags * math.log10(max(top, SMALLEST)), ":", c="0.4", label=label)
            plane, turn = figure.add_subplot(1, 5, (1, 2)), np.linspace(0, 2 * math.pi, 200)
            plane.plot(np.cos(turn), np.sin(turn), c="0.6", lw=1)
            plane.scatter(self.spectrum.eigenvalues.real, self.spectrum.eigenvalues.imag, s=9)
            title = f"eigenvalues of $W_{{hh}}$, radius {self.spectrum.spectral_radius:.3g}"
            plane.set(aspect="equal", title=title, xlabel="real", ylabel="imaginary")
        curves.set(xlabel="lag (steps back)", ylabel=r"$\log_{10}$ gradient norm")
        curves.grid(alpha=0.3)
        curves.legend()


def _pairs(numbers: Any) -> Any:
    return np.stack([numbers.real, numbers.imag], -1).tolist()


def _power(log: float) -> str:
    """Write exp(log), which may be beyond a float's range."""
    return f"{math.exp(log):.3g}" if abs(log) < 700 else f"1e{log / math.log(10):+.0f}"
