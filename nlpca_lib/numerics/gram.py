"""The centred kernel matrix K̃ of Eq. (4.5): its leading eigenvectors, and systems in it.

A small matrix is centred and factorised. A large one is used only through its products with vectors.
"""

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, cg, eigsh

from .axes import leading_eigenpairs
from .checks import require_memory
from .kernels import Kernel, rounding_level
from .landmarks import Landmarks
from .samples import Examples

LANCZOS_ROWS = 100  # smaller matrices are always factorised
SINGLE_PRECISION_ROWS = 3000  # from here on, Lanczos spends its time waiting for memory
ITERATIVE_ROWS = 1000  # smaller systems are always factorised
RESIDUAL_TOLERANCE = 1e-7
PRECONDITIONER_ROWS = 125


def _centred(array: np.ndarray) -> np.ndarray:
    return array - array.sum(axis=0) / len(array)


class _Gram:
    """A kernel matrix K. Only its lower triangle is computed and read, which halves the work."""

    def __init__(self, X: np.ndarray, kernel: Kernel, dtype: type = float) -> None:
        self.lower = kernel.matrix(X, X, dtype, lower=True)
        self.rounding = rounding_level(self.lower)
        self._symv = linalg.get_blas_funcs("symv", [self.lower])
        self.means = self.column_means()

    def times(self, vector: np.ndarray) -> np.ndarray:
        return self._symv(1, self.lower.T, vector).astype(float)

    def column_means(self) -> np.ndarray:
        return self.times(np.ones(len(self.lower))) / len(self.lower)

    def centred_operator(self, shift: float) -> LinearOperator:
        """K̃ + shift I, without forming it."""
        return LinearOperator(
            self.lower.shape, lambda v: _centred(self.times(_centred(v))) + shift * v, dtype=float
        )

    def centre(self, constant: float = 0) -> np.ndarray:
        """Overwrite the triangle with that of K̃, and add a constant to every entry."""
        means = self.column_means()
        # Eq. (4.5) is K_ij - means_i - means_j + their mean, or K_ij - half_i - half_j: one call to BLAS.
        half = means - (means.mean() + constant) / 2
        return linalg.blas.dsyr2(-1, half, np.ones_like(half), a=self.lower.T, overwrite_a=True).T


def centred_kernel_eigenpairs(X: np.ndarray, kernel: Kernel, count: int) -> tuple[np.ndarray, ...]:
    """The largest eigenvalues of K̃, its eigenvectors as columns, and the column means of K.

    An eigenvalue that cannot be told from zero is returned as zero.
    """
    way_out = "Ask for fewer components, or set n_landmarks."
    if len(X) >= LANCZOS_ROWS and count <= len(X) // 10:  # it pays to find so few from products alone
        try:
            if kernel.name == "rbf" and len(X) >= SINGLE_PRECISION_ROWS:
                values, vectors, means = _lanczos(_Gram(X, kernel, np.float32), count, tolerance=1e-7)
                if values[-1] > len(X) / 200:  # eigenvalues this large leave the scores six digits
                    return values, vectors, means
            return _lanczos(_Gram(X, kernel), count, tolerance=1e-12)
        except ArpackNoConvergence:  # a very narrow kernel makes the eigenvalues all but equal
            way_out = "The kernel is very narrow: lower gamma, or set n_landmarks."
    require_memory(len(X), 5, way_out)
    K = _Gram(X, kernel)
    values, vectors = leading_eigenpairs(K.centre(), count)  # Eq. (4.7)
    return np.where(values > K.rounding, values, 0), _centred(vectors), K.means


def _lanczos(K: _Gram, count: int, tolerance: float) -> tuple[np.ndarray, ...]:
    operator = K.centred_operator(K.rounding)  # unshifted, constant data would give zero
    values, vectors = eigsh(operator, count, which="LA", tol=tolerance, maxiter=30, rng=0)
    values = values[::-1] - K.rounding
    return np.where(values > K.rounding, values, 0), _centred(vectors[:, ::-1]), K.means


def solve_centred_kernel(
    examples: Examples, kernel: Kernel, ridge: float, relative: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The w, b and fitted values K w + b of (K + ρ I) w + b = targets, with Σ w = 0, for each column.

    This is Eq. (5.8), and for centred targets Eq. (4.10). A row of sample weight u has the ridge ρ / u.
    A ``relative`` ridge is in units of the mean of K̃'s diagonal. No ridge is taken below rounding error, so
    repeated rows are no obstacle.
    """
    X, targets, sample_weight = examples
    K = _Gram(X, kernel)
    # A factorisation costs about len(X) / 20 products, and each target needs about 25 / √ridge.
    steps = len(X) // (20 * targets.shape[1])
    iterate = len(X) >= ITERATIVE_ROWS and steps * np.sqrt(ridge) >= 25
    if relative:
        ridge *= K.lower.diagonal().mean() - K.means.mean()
    ridges = max(ridge, 10 * K.rounding) / sample_weight
    K.lower.flat[:: len(X) + 1] += ridges  # K + ρ I

    # Centring both sides removes b, and leaves Eq. (4.10).
    weights = None
    if iterate:
        F = _centred(Landmarks(X[:: len(X) // PRECONDITIONER_ROWS], kernel).features(X))
        weights = _conjugate_gradients(K, F, _centred(targets), ridges.mean(), steps)
    if weights is None:
        matrix = K.centre(ridges.mean() / len(X))  # without the constant, equal weights would solve it for 0
        factor = linalg.cho_factor(matrix.T, overwrite_a=True, check_finite=False)
        weights = linalg.cho_solve(factor, _centred(targets), check_finite=False)
    weights = _centred(weights)  # Σ w = 0
    fitted = targets - ridges[:, None] * weights  # each row misses by ρ w, Eq. (5.8)
    return weights, fitted.mean(axis=0) - K.means @ weights, fitted


def _conjugate_gradients(
    K: _Gram, F: np.ndarray, targets: np.ndarray, ridge: float, steps: int
) -> np.ndarray | None:
    """Solve the system from products alone; None if that takes more than `steps` for some target.

    The features F of a few landmarks have F Fᵀ ≈ K̃. The inverse of F Fᵀ + ridge I is cheap, by Woodbury's
    identity, and cancels the large eigenvalues that would slow the iteration.
    """
    inverse = np.linalg.inv(F.T @ F + ridge * np.eye(F.shape[1]))
    system = K.centred_operator(0)
    preconditioner = LinearOperator(system.shape, lambda v: v - F @ (inverse @ (v @ F)), dtype=float)
    weights = np.empty_like(targets)
    for column, target in zip(weights.T, targets.T, strict=True):
        column[:], failed = cg(system, target, rtol=RESIDUAL_TOLERANCE, maxiter=steps, M=preconditioner)
        if failed:
            return None
    return weights
