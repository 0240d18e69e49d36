"""The kernels of Eq. (4.3) between the rows of two tables, a tile at a time."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from .distances import Tiles, distance_factors, product_tiles, tiles
from .threads import one_blas_thread

KERNELS = ("rbf", "poly", "linear")
MIN_EXPONENT = -300.0  # exp() is many times slower where it underflows, and so is a product with the result
MAX_CANCELLED = 1e5  # terms of this size, cancelling in an exponent, leave it about ten digits
ROUNDING = 1e-14  # times the rows and the largest entry: the most that rounding moves an eigenvalue


class Kernel(NamedTuple):
    """As in scikit-learn, "rbf" is exp(-gamma |a - b|²), "poly" (gamma a·b + coef0)^degree, "linear" a·b."""

    name: str
    gamma: float = 1
    degree: int = 2
    coef0: float = 1

    def matrix(self, A: np.ndarray, B: np.ndarray, dtype: type = float, lower: bool = False) -> np.ndarray:
        """The kernel between each row of A and each row of B. If `lower`, only the lower triangle is set."""
        K: np.ndarray = np.empty((len(A), len(B)), dtype)
        for rows, tile in self._tiles(A, B, lower):
            K[rows, : tile.shape[1]] = tile
        return K

    @one_blas_thread()
    def product(self, A: np.ndarray, B: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """``matrix(A, B) @ weights``, without ever holding the matrix."""
        return np.concatenate([tile @ weights for _, tile in self._tiles(A, B)])

    def _tiles(self, A: np.ndarray, B: np.ndarray, lower: bool = False) -> Tiles:
        name, gamma, degree, coef0 = self
        if name == "rbf":
            return _gaussian_tiles(A, B, gamma, lower)
        if name == "poly":
            products = product_tiles(A, gamma * B.T, lower)
            return ((rows, (tile + coef0) ** degree) for rows, tile in products)
        if name == "linear":
            return product_tiles(A, B.T, lower)
        raise ValueError(f"kernel must be one of {KERNELS}; got {name!r}.")


def _gaussian_tiles(A: np.ndarray, B: np.ndarray, gamma: float, lower: bool) -> Tiles:
    """exp(-gamma |a - b|²), Eq. (4.3) and (5.1)."""
    left, right = distance_factors(A, B)  # left @ right holds the squared distances
    radius_a, radius_b = np.sqrt(left[:, -1].max()), np.sqrt(right[-2].max())
    if gamma * radius_b**2 > MAX_CANCELLED:  # so narrow that a row's distance to itself must be exactly zero
        for rows in tiles(len(A), len(B)):
            yield rows, exp_in_place(-gamma * cdist(A[rows], B, "sqeuclidean"))
        return
    may_underflow = -gamma * (radius_a + radius_b) ** 2 < MIN_EXPONENT
    for rows, tile in product_tiles(left, -gamma * right, lower):
        yield rows, exp_in_place(tile) if may_underflow else np.exp(tile, out=tile)


def gaussian(sigma: float) -> Kernel:
    """The papers' kernel exp(-|a - b|² / (2 sigma²)), Eq. (5.1)."""
    return Kernel("rbf", 0.5 / min(max(float(sigma), 1e-100), 1e100) ** 2)


def exp_in_place(exponents: np.ndarray, lowest: float = MIN_EXPONENT) -> np.ndarray:
    """Overwrite the exponents of Gaussians, which are at most zero but for rounding, with their values."""
    return np.exp(exponents.clip(lowest, 0, out=exponents), out=exponents)


def largest_entry(matrix: np.ndarray) -> float:
    """The largest entry of a kernel or scatter matrix, which lies on its diagonal; 1 if all are zero."""
    largest = float(matrix.diagonal().max())
    if not np.isfinite(largest):
        raise ValueError("The kernel overflows: lower gamma or degree, or standardise the columns.")
    return largest or 1


def rounding_level(matrix: np.ndarray) -> float:
    """The size below which an eigenvalue of a kernel or scatter matrix cannot be told from zero."""
    return ROUNDING * len(matrix) * largest_entry(matrix)
