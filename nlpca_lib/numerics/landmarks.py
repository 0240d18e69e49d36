"""Directions in a kernel's feature space that are mixtures of a few rows, the landmarks (Nyström's method).

A row x scores ``k(x, landmarks) @ weights`` on such a direction. The weights are still fitted to every row,
a block at a time. The centres of an RBF network are landmarks too.
"""

from collections.abc import Iterator

import numpy as np
from scipy import linalg

from .axes import leading_eigenpairs
from .kernels import Kernel, largest_entry, rounding_level
from .samples import Examples

RANK_TOLERANCE = 1e-10  # a landmark with less of its squared length outside the others' span adds nothing
BLOCK_ROWS = 2048


class Landmarks:
    """The space that the mapped `rows` span. Its `basis` holds the weights of orthonormal directions."""

    def __init__(self, rows: np.ndarray, kernel: Kernel) -> None:
        self.rows, self.kernel = rows, kernel
        K = kernel.matrix(rows, rows)
        tolerance = RANK_TOLERANCE * largest_entry(K)
        factor, pivots, rank, _ = linalg.lapack.dpstrf(K.T, tol=tolerance, overwrite_a=True)  # Cholesky
        self.basis = np.zeros((len(rows), max(rank, 1)))
        if rank:
            self.basis[pivots[:rank] - 1] = np.triu(linalg.lapack.dtrtri(factor[:rank, :rank])[0])

    def features(self, X: np.ndarray) -> np.ndarray:
        """The coordinates of the mapped rows of X in the basis."""
        return self.kernel.matrix(X, self.rows) @ self.basis

    def principal_axes(self, X: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The mapped rows' scatter along each leading axis, and its weights; zero where there is no axis."""
        without_targets = Examples(X, X[:, :0], np.ones(len(X)))
        _, scatter, _, rounding = self._moments(without_targets)
        found, axes = leading_eigenpairs(scatter, count)
        rank = np.sum(found > rounding)
        values, weights = np.zeros(count), np.zeros((len(self.rows), count))
        values[:rank] = found[:rank]
        weights[:, :rank] = self.basis @ axes[:, :rank]
        return values, weights

    def least_squares(
        self, examples: Examples, ridge: float, relative: bool = False
    ) -> tuple[np.ndarray, ...]:
        """The w and b that minimise Eq. (5.11), Σ_i u_i (targets_i - k(x_i, landmarks) w - b)² + ρ wᵀKw.

        K is the landmarks' own kernel matrix. A ``relative`` ridge is in units of the mapped rows' variance.
        """
        if ridge == 0 and not relative:
            return self._least_squares_by_qr(examples)
        level = examples.mean(examples.targets)
        mean, scatter, products, rounding = self._moments(examples._replace(targets=examples.targets - level))
        if relative:
            ridge *= scatter.trace() / len(examples.X)
        scatter.flat[:: len(scatter) + 1] += max(ridge, 10 * rounding)
        direction = np.linalg.solve(scatter, products)  # Eq. (4.9), in the landmarks' features
        return self.basis @ direction, level - mean @ direction

    def _moments(self, examples: Examples) -> tuple:
        """The features' weighted mean, scatter and products with the targets, and the scatter's rounding."""
        size = self.basis.shape[1]
        total, squares = np.zeros(size), np.zeros((size, size))
        products = np.zeros((size, examples.targets.shape[1]))
        for X, targets, roots in _blocks(examples):
            features = self.features(X)
            features *= roots
            total += roots[:, 0] @ features
            squares += features.T @ features
            products += features.T @ (roots * targets)
        mean = total / examples.sample_weight.sum()
        return mean, squares - np.outer(total, mean), products, rounding_level(squares)

    def _least_squares_by_qr(self, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
        """With no ridge, the answer rests on small differences between units, which a scatter loses."""
        size = 1 + len(self.rows)
        R = np.empty((0, size + examples.targets.shape[1]))
        for X, targets, roots in _blocks(examples):
            block = roots * np.column_stack([np.ones(len(X)), self.kernel.matrix(X, self.rows), targets])
            R = linalg.qr(np.vstack([R, block]), mode="r")[0][: R.shape[1]]
        solution = np.linalg.lstsq(R[:, :size], R[:, size:], rcond=1e-14)[0]
        return solution[1:], solution[0]


def _blocks(examples: Examples) -> Iterator[tuple]:
    """The rows, their targets and a column of the roots of their weights, a block at a time."""
    for start in range(0, len(examples.X), BLOCK_ROWS):
        X, targets, sample_weight = examples.take(slice(start, start + BLOCK_ROWS))
        yield X, targets, np.sqrt(sample_weight)[:, None]


def held_out_outputs(
    features: np.ndarray, examples: Examples, ridges: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """Each row's output had its group been left out of the fit, of shape (n_ridges, n_rows, n_targets).

    Nothing is refitted. The fitted outputs are H @ targets, and a group g left out has residuals
    (I - H_gg)⁻¹ times its fitted ones. One eigendecomposition gives H for every ridge.
    The features are overwritten.
    """
    _, targets, sample_weight = examples
    roots = np.sqrt(sample_weight)[:, None]
    features -= examples.mean(features)
    features *= roots
    scatter, axes = np.linalg.eigh(features.T @ features)
    # H = scores @ diag(shrink) @ scores.T, with the unpenalised bias as one more column.
    scores = np.column_stack([features @ axes, roots])
    shrink = 1 / (scatter.clip(0) + np.maximum(ridges, RANK_TOLERANCE)[:, None])
    shrink = np.column_stack([shrink, np.full(len(ridges), 1 / sample_weight.sum())])
    weighted = roots * targets
    residuals = weighted - scores @ (shrink[:, :, None] * (scores.T @ weighted))

    # A row that is alone in its group needs only a division. The other groups are solved by their size.
    sizes = np.bincount(groups)[groups]
    alone = sizes == 1
    leverage = shrink @ (scores[alone] ** 2).T  # H_ii
    residuals[:, alone] /= np.maximum(1 - leverage, 1e-12)[:, :, None]
    order = np.argsort(groups, kind="stable")
    for size in np.unique(sizes[~alone]):
        members = order[sizes[order] == size].reshape(-1, size)
        block = scores[members]
        for residual, factors in zip(residuals, shrink, strict=True):
            rest = (1 + 1e-12) * np.eye(size) - (block * factors) @ block.mT
            residual[members] = np.linalg.solve(rest, residual[members])
    return targets - residuals / roots
