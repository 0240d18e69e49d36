"""Kohonen's self-organising map, and the measures of a trained one. Chapter 6 derives them."""

import warnings
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, check_scalar

from ..numerics.checks import are_positive, is_auto, new_rows, training_rows
from ..numerics.distances import CommonScale, mark_present, nearest
from ..numerics.lattice import NEIGHBOUR_DISTANCE, Lattice, neighbours
from ..numerics.threads import one_blas_thread
from .som_training import pca_start, train_batch, train_online

FINAL_RADIUS = 0.5
MAX_AUTO_SIDE = 20  # beyond it the map stops growing with the rows, which keeps the cost linear in them
MAX_UNITS = {"batch": 250_000, "online": 2_500}
MAX_REACH = 1e10  # a row this many times farther out than most drags the whole map after it


@dataclass(repr=False, eq=False)
class BaseSOM(BaseEstimator):
    """Training and measurement, shared by :class:`SOM` and :class:`SOMClassifier`."""

    _units_per_root_row = 5.0

    shape: tuple[int, int] | str = "auto"
    topology: str = "rectangular"
    random_state: int | None = None
    _: KW_ONLY
    rule: str = "batch"
    init: str | ArrayLike = "pca"
    epochs: int = 12
    radius: float | tuple[float, float] | str = "auto"
    learning_rate: float | tuple[float, float] = (0.5, 0.02)

    @one_blas_thread()
    def _train(self, X: np.ndarray) -> None:
        """Fit the map to validated rows."""
        check_scalar(self.epochs, "epochs", Integral, min_val=0)
        self._lattice = lattice = Lattice(self._grid_shape(len(X)), self.topology)
        automatic = (max(max(lattice.shape) / 4, 1), FINAL_RADIUS)
        radii = self._schedule("radius", automatic if is_auto(self.radius) else self.radius)
        rng = np.random.default_rng(self.random_state)

        filled = _fill_with_medians(X)  # only to set the scale and the start
        self._scale = CommonScale(filled)
        rows = self._scale.enter(filled)
        _refuse_wild_row(rows)
        marked = mark_present(rows if filled is X else self._scale.enter(X))

        weights = self._start(rows, rng)
        if self.rule == "online":
            rates = self._schedule("learning_rate", self.learning_rate, most=1)
            weights = train_online(marked, weights, lattice, radii, rates, rng)
        elif self.epochs:
            weights = train_batch(marked, weights, lattice, radii, rng)
        self.weights_ = self._scale.leave(weights).reshape(*lattice.shape, -1)
        self.positions_ = lattice.positions.reshape(*lattice.shape, 2)

    def winners(self, X: ArrayLike) -> np.ndarray:
        """The number of each row's nearest unit, Eq. (6.1), counted row by row. The lower wins a tie."""
        return self._nearest_units(self._checked(X))[:, 0]

    def hits(self, X: ArrayLike) -> np.ndarray:
        """The number of rows of X that each unit wins, of shape (rows, columns)."""
        winners = self.winners(X)
        return self._lattice.tally(winners)

    def quantization_error(self, X: ArrayLike) -> float:
        """The mean distance from a row to its winner's weight, Q of Eq. (6.6), in the units of X.

        A gap counts as much as the row's other columns do on average.
        """
        rows = self._checked(X)
        offsets = rows - self._unit_weights[self._nearest_units(rows)[:, 0]]
        squares = offsets[~is_blank(rows)] ** 2
        return float(np.sqrt(np.nanmean(squares, axis=1) * rows.shape[1]).mean())

    def topographic_error(self, X: ArrayLike) -> float:
        """The share of rows whose two nearest units are not neighbours, T of Eq. (6.6). Diagonals are not."""
        pairs = self._nearest_units(self._checked(X), k=2)
        first, second = self._lattice.positions[pairs.T]
        return float(np.mean(np.linalg.norm(first - second, axis=1) > NEIGHBOUR_DISTANCE))

    def u_matrix(self) -> np.ndarray:
        """The mean distance from each unit's weight to its neighbours', Eq. (6.7), in the grid's shape."""
        check_is_fitted(self, "weights_")
        pairs = neighbours(self._lattice.positions)
        first, second = self._unit_weights[pairs.T]
        lengths = np.linalg.norm(first - second, axis=1)
        totals = self._lattice.tally(pairs.ravel(), lengths.repeat(2))
        return totals / self._lattice.tally(pairs.ravel()).clip(1)  # Eq. (6.7)

    def _grid_shape(self, n_rows: int) -> tuple[int, int]:
        if self.rule not in MAX_UNITS:
            raise ValueError(f"rule must be one of {tuple(MAX_UNITS)}; got {self.rule!r}.")
        if is_auto(self.shape):
            n_units = self._units_per_root_row * n_rows**0.5
            side = min(max(round(n_units**0.5), 2), MAX_AUTO_SIDE)
            return side, side
        sides = np.asarray(self.shape)
        if sides.shape != (2,) or sides.dtype.kind != "i" or sides.min() < 1:
            raise ValueError(f"shape must be 'auto' or (rows, columns), each at least 1; got {self.shape!r}.")
        if sides.prod() > MAX_UNITS[self.rule]:
            raise ValueError(f"The {self.rule} rule takes a shape of at most {MAX_UNITS[self.rule]:,} units.")
        return int(sides[0]), int(sides[1])

    def _schedule(self, name: str, setting: ArrayLike, most: float = 1e6) -> np.ndarray:
        """One value per epoch, shrinking by a constant factor from the first given to the last."""
        ends = np.ravel(setting)
        if not are_positive(ends) or len(ends) > 2 or ends.max() > most:
            raise ValueError(f"{name} must be a number in (0, {most:g}] or a pair of them; got {setting!r}.")
        progress = np.arange(self.epochs) / max(self.epochs - 1, 1)
        return ends[0] * (ends[-1] / ends[0]) ** progress

    def _start(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        size, expected = self._lattice.size, (*self._lattice.shape, rows.shape[1])
        match self.init:
            case str("pca"):
                return pca_start(rows, self._lattice)
            case str("random"):
                return rows[rng.choice(len(rows), size, replace=size > len(rows))]
            case weights if np.shape(weights) == expected:
                return self._scale.enter(check_array(np.reshape(weights, (size, -1))))
        raise ValueError(f"init must be 'pca', 'random' or an array of weights of shape {expected}.")

    def _checked(self, X: ArrayLike) -> np.ndarray:
        rows = new_rows(self, X, ensure_all_finite="allow-nan")
        if count := is_blank(rows).sum():
            message = f"{count} row(s) of X hold no value at all, so the map can say nothing about them."
            warnings.warn(message, stacklevel=3)
        return rows

    @one_blas_thread()
    def _nearest_units(
        self, rows: np.ndarray, k: int = 1, among: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        if (blank := is_blank(rows)).any():  # these go to the middle of the data
            rows = np.where(blank[:, None], self._scale.origin, rows)
        return nearest(rows, self._unit_weights[among], k, self._scale)

    @property
    def _unit_weights(self) -> np.ndarray:
        return self.weights_.reshape(-1, self.n_features_in_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def is_blank(rows: np.ndarray) -> np.ndarray:
    """Which rows are all gaps."""
    return np.isnan(rows).all(axis=1)


def _fill_with_medians(X: np.ndarray) -> np.ndarray:
    gaps = np.isnan(X)
    if not gaps.any():
        return X
    if (empty := gaps.all(axis=0)).any():
        raise ValueError(f"Column {empty.argmax()} of X (counting from 0) holds no value at all: remove it.")
    return np.where(gaps, np.nanmedian(X, axis=0), X)


def _refuse_wild_row(rows: np.ndarray) -> None:
    if max(rows.max(), -rows.min()) >= MAX_REACH:
        raise ValueError(
            f"Row {np.abs(rows).max(axis=1).argmax()} of X (counting from 0) lies over {MAX_REACH:g} times "
            "farther out than most, and would collapse the map. Is it a code for a missing value? Use NaN."
        )


class SOM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseSOM):
    """Self-organising map: a grid of units whose weights follow the data, neighbours staying alike.

    Rows may have gaps (NaN). A row is compared with the units, and pulls on them, in the columns that it has.

    Parameters
    ----------
    shape : (int, int) or "auto", default="auto"
        Rows and columns of the grid. "auto" is a square of about 5 √n units, at most 20 × 20.
    topology : {"rectangular", "hexagonal"}, default="rectangular"
        Four neighbours for each inner unit, or six.
    random_state : int or None, default=None
        Seeds a random start, the online rule's order, and the samples of the batch rule's early epochs.
    rule : {"batch", "online"}, default="batch"
        Move every unit once per epoch, or after each row as in Kohonen's original and far slower rule.
    init : {"pca", "random"} or array of shape (rows, columns, n_features), default="pca"
        A flat sheet on the first two principal axes, rows drawn at random, or the weights given.
    epochs : int, default=12
        Rounds of training; zero leaves the start as it is. The online rule sees every row in each. The batch
        rule sees a sample while its radius is wide, and every row in the last.
    radius : float, (float, float) or "auto", default="auto"
        Standard deviation of the Gaussian neighbourhood, in grid steps, in the first and the last epoch.
        "auto" goes from a quarter of the longer side (at least 1) to 0.5.
    learning_rate : float or (float, float), default=(0.5, 0.02)
        The online rule's step in the first and the last epoch.

    Attributes
    ----------
    weights_ : ndarray of shape (rows, columns, n_features)
        Each unit's place among the data.
    positions_ : ndarray of shape (rows, columns, 2)
        Each unit's (x, y) on the map. Neighbours lie 1 apart.

    References
    ----------
    T. Kohonen, *Self-Organizing Maps*, 3rd edition, Springer, 2001.

    Examples
    --------
    >>> SOM(shape=(1, 2)).fit([[0], [1], [10], [11]]).predict([[2], [9]])
    array([0, 1])
    """

    _n_features_out = 2

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Train the map on the rows of X; y is ignored."""
        self._train(training_rows(self, X, ensure_all_finite="allow-nan"))
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The number of each row's winning unit, as :meth:`winners` gives it."""
        return self.winners(X)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The (x, y) on the map of each row's winning unit."""
        winners = self.winners(X)
        return self._lattice.positions[winners]
