"""The grid of a Kohonen map, and sums over its neighbourhoods."""

import numpy as np
from scipy.spatial import KDTree

TOPOLOGIES = ("rectangular", "hexagonal")
NEIGHBOUR_DISTANCE = 1.01


def neighbours(positions: np.ndarray) -> np.ndarray:
    """The pairs of units that lie side by side, of shape (n_pairs, 2)."""
    return KDTree(positions).query_pairs(NEIGHBOUR_DISTANCE, output_type="ndarray")


class Lattice:
    """Units in rows and columns, each 1 away from its neighbours, numbered row by row."""

    def __init__(self, shape: tuple[int, int], topology: str) -> None:
        if topology not in TOPOLOGIES:
            raise ValueError(f"topology must be one of {TOPOLOGIES}; got {topology!r}.")
        self.shape, self.size = shape, shape[0] * shape[1]
        row, column = np.divmod(np.arange(self.size), shape[1])
        xs, ys = np.arange(float(shape[1])), np.arange(float(shape[0]))
        if topology == "hexagonal":  # every other place of a finer rectangular lattice
            column = 2 * column + row % 2
            xs, ys = np.arange(2 * shape[1]) / 2, ys * np.sqrt(3) / 2
        self.positions = np.column_stack([xs[column], ys[row]])
        self._places = row * len(xs) + column
        self._exponents = [-0.5 * np.subtract.outer(axis, axis) ** 2 for axis in (ys, xs)]

    def tally(self, units: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
        """How often each unit is listed, or the sum of its values, in the grid's shape."""
        return np.bincount(units, values, self.size).reshape(self.shape)

    def neighbourhood_sums(self, values: np.ndarray, units: np.ndarray, radius: float) -> np.ndarray:
        """For every unit k, the sum over i of h(k, units[i]) values[i], with the h of Eq. (6.2).

        Values are first summed per unit. A Gaussian is the product of one in y and one in x, so two small
        matrices then do the work of one of (units x units).
        """
        along_y, along_x = (np.exp(np.maximum(exponents / radius**2, -100)) for exponents in self._exponents)
        height, width, n_values = len(along_y), len(along_x), values.shape[1]
        slots = np.arange(height * width * n_values).reshape(-1, n_values)  # one for each place and column
        wanted = slots.take(self._places[units], axis=0)
        per_place = np.bincount(wanted.ravel(), values.ravel(), slots.size)

        sums = along_y @ per_place.reshape(height, -1)
        sums = along_x @ sums.reshape(height, width, n_values)
        return sums.reshape(-1, n_values).take(self._places, axis=0)
