"""The training rows, and where a sample of them does the work of them all."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

MAX_SEARCH_ROWS = 2000
SAMPLE_PER_UNIT = 2  # rows per unit that a map's epoch of radius 1 needs
MIN_EPOCH_ROWS = 32


class Examples(NamedTuple):
    """Training rows, their targets (one column for each output), and the rows u that each one counts for."""

    X: np.ndarray
    targets: np.ndarray
    sample_weight: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Examples":
        """Only these rows."""
        return Examples(*(part[rows] for part in self))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The weighted mean of one value, or one row of values, for each example."""
        return self.sample_weight @ values / self.sample_weight.sum()

    def error(self, outputs: np.ndarray) -> np.ndarray:
        """The mean squared distance from the targets, Eq. (5.10), of each table in a stack of outputs."""
        return self.mean(((outputs - self.targets) ** 2).sum(axis=-1).T)


def search_rows(n_rows: int, limit: int | None = None) -> np.ndarray:
    """The rows on which a search is scored: all of them, or a fixed random sample of a large table."""
    limit = limit or MAX_SEARCH_ROWS
    if n_rows <= limit:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, limit, replace=False))


def epoch_samples(
    rows: np.ndarray, n_units: int, radii: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """The rows for each epoch of a map's batch rule. Only the last epoch is sure to get them all.

    A wide neighbourhood pools the rows of many units, so it needs few rows for each.
    """
    order, start = rng.permutation(len(rows)), 0
    for radius in radii[:-1].tolist():
        size = int(max(SAMPLE_PER_UNIT * n_units / radius**2, MIN_EPOCH_ROWS))
        if start + size > len(rows):  # fresh rows for as long as they last
            start = 0
        yield rows.take(order[start : start + size], axis=0)
        start += size
    yield rows


def spread_out_rows(X: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """A start for k-means: each row is drawn with a chance that is its squared distance from those before.

    This is k-means++, which in scikit-learn takes most of the time of a small fit. The rows must differ.
    """
    columns = X.T.copy()
    chances = np.ones(len(X))
    distances = np.full(len(X), np.inf)
    chosen = []
    for draw in rng.random(count):
        totals = chances.cumsum()
        row = min(totals.searchsorted(draw * totals[-1], side="right"), len(X) - 1)
        chosen.append(row)
        offsets = columns - columns[:, row, None]
        chances = distances = np.minimum(distances, np.einsum("ij,ij->j", offsets, offsets))
    return X[chosen]
