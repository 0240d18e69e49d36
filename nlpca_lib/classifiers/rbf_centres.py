"""Where an RBF network puts its units, when it does not put one on every row."""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.linalg.blas import dgemm

from ..numerics.kernels import Kernel
from ..numerics.samples import MAX_SEARCH_ROWS, Examples, search_rows, spread_out_rows
from .widths import first_copies

INDEPENDENT = 1e-11  # a unit that differs less than this, per row, from a mixture of others is rounding error


def kmeans_centres(X: np.ndarray, count: int, random_state: int | None) -> np.ndarray:
    """At most ``count`` cluster centres of the distinct rows."""
    rows = X[search_rows(len(X), max(10 * count, MAX_SEARCH_ROWS))]
    distinct = rows[np.unique(first_copies(rows))]
    if len(distinct) <= count:
        return distinct
    start = spread_out_rows(distinct, count, np.random.default_rng(random_state))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")  # its centre just stays put
        return kmeans2(distinct, start, iter=10, minit="matrix", check_finite=False)[0]


def forward_selection(examples: Examples, kernel: Kernel) -> Iterator[tuple[int, float]]:
    """Yield, again and again, the row whose unit lowers the mean squared error most, and the error left.

    This is orthogonal least squares: whatever is taken, starting with the bias, is projected out of the
    targets and of the other units. It ends when every unit left is a mixture of those taken.
    """
    X, targets, sample_weight = examples
    roots = np.sqrt(sample_weight / sample_weight.sum())
    units = roots[:, None] * kernel.matrix(X, X)
    residuals = np.ascontiguousarray(roots[:, None] * targets)
    taken = roots[None]  # orthonormal rows, of which the first is the bias

    def project_out(direction: np.ndarray) -> None:
        for matrix in (units, residuals):  # matrix -= np.outer(direction, direction @ matrix), in one pass
            dgemm(-1, (direction @ matrix)[:, None], direction[None], 1, matrix.T, overwrite_c=True)

    project_out(roots)
    while True:
        lengths = np.einsum("ij,ij->j", units, units)
        new = lengths > INDEPENDENT**2
        if not new.any():
            return
        gains = np.sum((residuals.T @ units) ** 2, axis=0) / np.where(new, lengths, np.inf)
        row = int(np.where(new, gains, -1).argmax())
        unit = units[:, row] - (taken @ units[:, row]) @ taken  # once more, for what rounding left behind
        taken = np.vstack([taken, unit / np.linalg.norm(unit)])
        project_out(taken[-1])
        yield row, float(np.sum(residuals**2)) / targets.shape[1]
