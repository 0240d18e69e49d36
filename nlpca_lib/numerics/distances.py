"""Distances between the rows of two tables, from one matrix product: |a - b|² = |a|² - 2 a·b + |b|².

A large product is made a few rows at a time. Such a *tile* stays in the processor's cache while its caller
works on it, and memory does not grow with the number of rows asked about.
"""

from collections.abc import Iterator

import numpy as np

TILE_ENTRIES = 2**15
MIN_TILE_ROWS = 12  # fewer, and a product spends its time re-reading the other table
HANDICAP = 1e-12  # counts against a centre per step of its index, so that rounding never settles a tie

Tiles = Iterator[tuple[slice, np.ndarray]]


def tiles(n_rows: int, n_columns: int) -> list[slice]:
    """Split the rows of an ``n_rows`` x ``n_columns`` matrix into cache-sized slices."""
    step = max(MIN_TILE_ROWS, TILE_ENTRIES // max(n_columns, 1))
    return [slice(start, start + step) for start in range(0, n_rows, step)]


def product_tiles(left: np.ndarray, right: np.ndarray, lower: bool = False) -> Tiles:
    """The tiles of ``left @ right``. If `lower`, each stops once it has passed the diagonal."""
    for rows in tiles(len(left), right.shape[1]):
        yield rows, left[rows] @ (right[:, : rows.stop] if lower else right)


def squared_lengths(rows: np.ndarray) -> np.ndarray:
    """|a|² for each row a."""
    return np.einsum("ij,ij->i", rows, rows)


def distance_factors(A: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows (a, 1, |a|²) and the columns (-2b, |b|², 1), whose products are the squared distances."""
    origin = B.sum(axis=0) / len(B)  # far from the origin, the three terms would cancel and lose their digits
    left, right = np.ones((len(A), A.shape[1] + 2)), np.ones((B.shape[1] + 2, len(B)))
    A, B = A - origin, B - origin
    left[:, :-2] = A
    left[:, -1] = squared_lengths(A)
    right[:-2] = -2 * B.T
    right[-2] = squared_lengths(B)
    return left, right


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Squared Euclidean distance from each row of A to each row of B, of shape (len(A), len(B))."""
    left, right = distance_factors(A, B)
    return np.maximum(left @ right, 0)


class CommonScale:
    """One origin and one unit of length for a whole table, in which a tolerance suits any data.

    They are a middle point, and the radius about it that holds nine rows in ten. Wild values move neither.
    """

    def __init__(self, X: np.ndarray) -> None:
        sample = np.sort(X[:: 1 + len(X) // 32], axis=0)
        self.origin = sample[len(sample) // 2]
        squares = squared_lengths(X - self.origin)
        apart = np.sort(squares[squares > 0])
        self.unit = np.sqrt(apart[int(0.9 * (len(apart) - 1))]) if len(apart) else 1.0

    def enter(self, X: np.ndarray) -> np.ndarray:
        """The rows of X on this scale."""
        return (X - self.origin) / self.unit

    def leave(self, rows: np.ndarray) -> np.ndarray:
        """Rows on this scale, in the table's own units."""
        return rows * self.unit + self.origin


def mark_present(X: np.ndarray) -> np.ndarray:
    """X with zeros in its gaps, then as many columns of marks: 1 for a value and 0 for a gap.

    A table without gaps gets a single column of ones, which stands for them all.
    """
    gaps = np.isnan(X)
    parts = [np.where(gaps, 0, X), ~gaps] if gaps.any() else [X, np.ones((len(X), 1))]
    return np.ascontiguousarray(np.hstack(parts))


def nearest_to_marked(marked: np.ndarray, centres: np.ndarray, k: int = 1) -> np.ndarray:
    """:func:`nearest`, for a loop that has put its rows on a :class:`CommonScale` and marked them once.

    The nearest centre w has the largest x·w - |w|²/2, summed over the columns that x has.
    """
    n_columns = centres.shape[1]
    has_gaps = marked.shape[1] > n_columns + 1
    squares = centres.T**2 if has_gaps else np.vecdot(centres, centres)
    factor = np.empty((marked.shape[1], len(centres)))
    factor[:n_columns] = centres.T
    factor[n_columns:] = -0.5 * squares - HANDICAP * np.arange(len(centres))
    indices = np.empty((len(marked), k), dtype=int)
    for rows, closeness in product_tiles(marked, factor):
        indices[rows, 0] = closeness.argmax(axis=1)
        for rank in range(1, k):
            closeness[range(len(closeness)), indices[rows, rank - 1]] = -np.inf
            indices[rows, rank] = closeness.argmax(axis=1)
    return indices


def nearest(X: np.ndarray, centres: np.ndarray, k: int = 1, scale: CommonScale | None = None) -> np.ndarray:
    """The k centres nearest to each row, nearest first, as indices of shape (len(X), k).

    A gap in a row is left out of its distances. The lower index wins a tie, also one that rounding blurs.
    """
    scale = scale or CommonScale(centres)
    return nearest_to_marked(mark_present(scale.enter(X)), scale.enter(centres), k)
