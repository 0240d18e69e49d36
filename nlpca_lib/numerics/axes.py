"""Eigenvectors of a scatter matrix, largest first and with fixed signs."""

import numpy as np


def leading_signs(vectors: np.ndarray) -> np.ndarray:
    """The sign of each row's largest entry in magnitude.

    The first of several nearly equal entries decides, so rounding cannot flip a row such as (1, -1).
    """
    size = np.abs(vectors)
    leading = (size >= (1 - 1e-6) * size.max(axis=1, keepdims=True)).argmax(axis=1)
    return np.where(vectors[np.arange(len(vectors)), leading] < 0, -1.0, 1.0)


def fix_signs(vectors: np.ndarray) -> np.ndarray:
    """Flip each row so that its largest entry in magnitude is positive."""
    return vectors * leading_signs(vectors)[:, None]


def leading_eigenpairs(matrix: np.ndarray, count: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of a symmetric matrix, given by its lower triangle, and their columns."""
    # LAPACK's routines for a few eigenpairs can return none when many are equal, as under a narrow kernel.
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def principal_axes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues of ``rows.T @ rows``, largest first, and its eigenvectors as rows."""
    if len(rows) < rows.shape[1]:  # a wide table's scatter matrix is larger than the table
        _, singular_values, axes = np.linalg.svd(rows, full_matrices=False)
        return singular_values**2, fix_signs(axes)
    values, vectors = leading_eigenpairs(rows.T @ rows)
    return np.maximum(values, 0), fix_signs(vectors.T)
