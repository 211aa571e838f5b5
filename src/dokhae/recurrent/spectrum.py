"""What W_hh alone says about gradients: its eigendecomposition and top singular value."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Past this condition number of V, V^-1 has too few correct digits to predict anything.
_DEFECTIVE = 1e10
SMALLEST = 1e-300  # stands for a norm of zero, whose logarithm JSON cannot hold


@dataclass(frozen=True)
class Spectrum:
    """W = V diag(eigenvalues) V^-1, largest eigenvalue first; V's columns are `eigenvectors`."""

    eigenvalues: NDArray[np.complex128]
    eigenvectors: NDArray[np.complex128]
    spectral_radius: float
    top_singular_value: float
    condition: float

    def log_norms(self, probes: NDArray[np.float64], lags: int) -> list[float] | None:
        """Return the mean over rows v of log |v V D^t V^-1| for t = 0..lags, if V is invertible.

        This is the gradient's exact course in a linear RNN. D is divided by the spectral radius,
        and t log(radius) added afterwards, so that nothing overflows.
        """
        if self.condition > _DEFECTIVE:
            return None
        radius = max(self.spectral_radius, SMALLEST)
        modes, inverse = probes @ self.eigenvectors, np.linalg.inv(self.eigenvectors)
        course = []
        for lag in range(lags + 1):
            norms = np.linalg.norm(modes @ inverse, axis=1).clip(SMALLEST)
            course.append(float(np.log(norms).mean() + lag * np.log(radius)))
            modes = modes * (self.eigenvalues / radius)
            modes[abs(modes) < 1e-100] = 0  # denormal numbers are slow
        return course


def decompose(weights: NDArray[np.float64]) -> Spectrum:
    values, vectors = np.linalg.eig(weights)
    order = np.argsort(-abs(values), kind="stable")
    return Spectrum(
        eigenvalues=values[order].astype(complex),
        eigenvectors=vectors[:, order].astype(complex),
        spectral_radius=float(abs(values).max()),
        top_singular_value=float(np.linalg.norm(weights, 2)),
        condition=min(float(np.linalg.cond(vectors)), 1 / SMALLEST),
    )
