"""The start of a Kohonen map, and the two rules that train it. Chapter 6 derives them.

Weights hold one row per unit. A *marked* row is its values and then its marks, 1 for a value and 0 for a gap,
so that a gap neither chooses the winner nor pulls on it.
"""

import numpy as np

from ..numerics.axes import principal_axes
from ..numerics.distances import HANDICAP, nearest_to_marked, squared_distances
from ..numerics.lattice import Lattice
from ..numerics.samples import epoch_samples

INERTIA = 1e-3  # the ε of Eq. (6.5): a unit's old weight counts as this many rows


def pca_start(rows: np.ndarray, lattice: Lattice) -> np.ndarray:
    """A flat sheet with the data's spread on its first two principal axes, the long side on the first."""
    mean = rows.mean(axis=0)
    scatter, axes = principal_axes(rows - mean)
    sheet = lattice.positions - lattice.positions.mean(axis=0)
    sheet /= np.maximum(sheet.std(axis=0), 1e-9)
    if lattice.shape[0] > lattice.shape[1]:
        sheet = sheet[:, ::-1]
    return mean + sheet[:, : len(axes)] @ (np.sqrt(scatter[:2, None] / len(rows)) * axes[:2])


def train_online(
    marked: np.ndarray,
    weights: np.ndarray,
    lattice: Lattice,
    radii: np.ndarray,
    rates: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Kohonen's rule: each row in turn pulls its winner, and the winner's neighbours, closer."""
    n_columns = weights.shape[1]
    grid_distances = squared_distances(lattice.positions, lattice.positions)
    handicaps = 2 * HANDICAP * np.arange(lattice.size)  # the lower unit wins a tie
    W = weights.T.copy()  # with a column for each unit, every step below runs along long rows
    xs, marks = marked[:, :n_columns, None], marked[:, n_columns:, None]
    has_gaps = not marks.all()
    for radius, rate in zip(radii, rates, strict=True):
        pull = rate * np.exp(-grid_distances / (2 * radius**2))  # η h, Eq. (6.2)
        for i in rng.permutation(len(marked)).tolist():
            offsets = xs[i] - W
            if has_gaps:
                offsets *= marks[i]
            winner = (np.einsum("jk,jk->k", offsets, offsets) + handicaps).argmin()  # Eq. (6.1)
            W += pull[winner] * offsets  # Eq. (6.3)
    return W.T.copy()


def train_batch(
    marked: np.ndarray, weights: np.ndarray, lattice: Lattice, radii: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The batch rule: in each epoch, every unit moves to the neighbourhood-weighted mean of the rows."""
    n_columns = weights.shape[1]
    for radius, rows in zip(radii, epoch_samples(marked, lattice.size, radii, rng), strict=True):
        winners = nearest_to_marked(rows, weights)[:, 0]  # Eq. (6.1)
        sums = lattice.neighbourhood_sums(rows, winners, radius)  # with the h of Eq. (6.2)
        top, bottom = sums[:, :n_columns], sums[:, n_columns:]  # Σ h x, and from the marks Σ h
        weights = (top + INERTIA * weights) / (bottom + INERTIA)  # Eq. (6.5), at rest when Eq. (6.4) holds
    return weights
