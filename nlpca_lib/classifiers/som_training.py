"""The grid of a Kohonen map, its starting weights, and the two rules that train it.

Rows are centred and have a mean squared length of one here, and weights hold one row per unit.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from ..kernels import nearest, squared_distances
from ..reduction.linear import principal_axes

TOPOLOGIES = ("rectangular", "hexagonal")
INERTIA = 1e-3  # a unit's old weight counts as this many rows, so a unit far from every winner stays put
HANDICAP = 1e-12  # added to a squared distance per unit of index, so that rounding never settles a tie
SAMPLE_PER_UNIT = 4  # rows per unit that an epoch of radius 1 needs
MIN_SAMPLE = 256


class Grid:
    """Units in rows and columns, each 1 away from its neighbours, numbered row by row."""

    def __init__(self, shape: tuple[int, int], topology: str) -> None:
        if topology not in TOPOLOGIES:
            raise ValueError(f"topology must be one of {TOPOLOGIES}; got {topology!r}.")
        self.shape, self.size = shape, shape[0] * shape[1]
        self.row, self.column = np.divmod(np.arange(self.size), shape[1])
        self.xs, self.ys = np.arange(float(shape[1])), np.arange(float(shape[0]))
        if topology == "hexagonal":  # every other place of a finer rectangular lattice
            self.column = 2 * self.column + self.row % 2
            self.xs, self.ys = np.arange(2 * shape[1]) / 2, self.ys * np.sqrt(3) / 2
        self.positions = np.column_stack([self.xs[self.column], self.ys[self.row]])
        self._cell = self.row * len(self.xs) + self.column
        self._exponents = [-0.5 * np.subtract.outer(axis, axis) ** 2 for axis in (self.ys, self.xs)]

    def neighbourhood_sums(self, values: NDArray, units: NDArray, radius: float) -> NDArray:
        """For every unit k, the sum over i of h(k, units[i]) values[i], where h = exp(-d² / 2 radius²).

        Values are first summed per unit. A Gaussian is the product of one in y and one in x, so two small
        matrices then do the work of one of (units x units).
        """
        n, lattice = len(values), (len(self.ys), len(self.xs))
        members = csc_array((np.ones(n), self._cell[units], np.arange(n + 1)), (lattice[0] * lattice[1], n))
        along_y, along_x = (np.exp(np.maximum(exponents / radius**2, -100)) for exponents in self._exponents)
        sums = along_y @ (members @ values).reshape(lattice[0], -1)
        return (along_x @ sums.reshape(*lattice, -1))[self.row, self.column]


def best_units(rows: NDArray, weights: NDArray, k: int = 1) -> NDArray:
    """The k units nearest to each row. Of units equally near but for rounding, the lower index wins."""
    handicaps = np.sqrt(HANDICAP * np.arange(len(weights)))
    return nearest(np.column_stack([rows, np.zeros(len(rows))]), np.column_stack([weights, handicaps]), k)


def pca_start(rows: NDArray, grid: Grid) -> NDArray:
    """A flat sheet with the data's spread on its first two principal axes, the long side on the first."""
    scatter, axes = principal_axes(rows)
    sheet = grid.positions - grid.positions.mean(axis=0)
    sheet /= np.maximum(sheet.std(axis=0), 1e-9)
    if grid.shape[0] > grid.shape[1]:
        sheet = sheet[:, ::-1]
    return sheet[:, : len(axes)] @ (np.sqrt(scatter[:2, None] / len(rows)) * axes[:2])


def train_online(
    rows: NDArray, weights: NDArray, grid: Grid, radii: NDArray, rates: NDArray, rng: np.random.Generator
) -> NDArray:
    """Kohonen's rule, Eq. (6.3): each row in turn pulls its winner, and the winner's neighbours, closer."""
    weights, handicaps = weights.copy(), HANDICAP * np.arange(grid.size)
    grid_distances = squared_distances(grid.positions, grid.positions)
    for radius, rate in zip(radii, rates, strict=True):
        pull = rate * np.exp(-grid_distances / (2 * radius**2))[:, :, None]
        for index in rng.permutation(len(rows)):
            gaps = rows[index] - weights
            weights += pull[(np.vecdot(gaps, gaps) + handicaps).argmin()] * gaps
    return weights


def train_batch(
    rows: NDArray, weights: NDArray, grid: Grid, radii: NDArray, rng: np.random.Generator
) -> NDArray:
    """The batch rule, Eq. (6.5): each unit moves to the neighbourhood-weighted mean of the rows.

    A wide neighbourhood pools the rows of many units, so a sample does for the early epochs. The last
    epoch sees every row.
    """
    sizes = np.maximum(SAMPLE_PER_UNIT * grid.size / radii**2, MIN_SAMPLE).clip(max=len(rows)).astype(int)
    sizes[-1] = len(rows)
    counted = np.column_stack([rows, np.ones(len(rows))])  # the last column sums to the denominator
    counted = counted.take(rng.permutation(len(rows)), axis=0)
    for radius, size in zip(radii, sizes, strict=True):
        sample = counted[:size]
        sums = grid.neighbourhood_sums(sample, best_units(sample[:, :-1], weights), radius)
        weights = (sums[:, :-1] + INERTIA * weights) / (sums[:, -1:] + INERTIA)
    return weights
