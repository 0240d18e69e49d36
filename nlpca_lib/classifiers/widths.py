"""What the PNN, the GRNN and the RBF network share: their interface, and the choice of a width."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_consistent_length, column_or_1d

from ..numerics.checks import are_positive, is_auto, new_rows
from ..numerics.distances import squared_distances
from ..numerics.samples import search_rows

ROWS_PER_COMBINATION = 4  # of values, in a table so coarse that new rows will repeat old ones

Sigma = float | Sequence[float] | np.ndarray | str


@dataclass(repr=False, eq=False)
class GaussianNetwork(BaseEstimator):
    """A network of Gaussian bumps of one width. A subclass has `_train` and `_outputs`, and its targets."""

    sigma: Sigma = "auto"

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Train the network. A search leaves out together the rows of a group (a patient, say)."""
        self._train(self._examples(X, y), groups)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """One prediction for each row of X."""
        return self._decide(self._outputs(new_rows(self, X)))

    def _searches(self) -> bool:
        return is_auto(self.sigma) or np.ndim(self.sigma) > 0

    def _take_best_width(self) -> int:
        """Set `sigma_` by `errors_`, and return its index. Warn if the caller's own list stops short."""
        best = int(np.argmax(self.errors_ <= self.errors_.min() * (1 + 1e-9)))  # rounding must not decide
        self.sigma_ = float(self.sigmas_[best])
        if np.ndim(self.sigma) > 0 and self.sigma_ in (self.sigmas_.min(), self.sigmas_.max()):
            warnings.warn(
                f"The best width, {self.sigma_:.3g}, is at an end of the candidates: "
                'a better one may lie beyond. Extend the list, or use sigma="auto".',
                ConvergenceWarning,
                stacklevel=4,
            )
        return best


def as_widths(sigma: Sigma) -> np.ndarray:
    """One width or several, as a checked 1-D array."""
    if not are_positive(sigma):
        raise ValueError(f'sigma must be a positive number, a list of them or "auto"; got {sigma!r}.')
    return np.array(sigma, dtype=float, ndmin=1)


def length_scales(X: np.ndarray) -> tuple[float, float]:
    """The usual distance from a row to its nearest distinct neighbour, and the rows' RMS radius."""
    radius = float(np.sqrt(X.var(axis=0).sum()))
    if radius == 0:
        return 1.0, 1.0
    distances = squared_distances(X[search_rows(len(X), 64)], X)
    distances[distances < 1e-13 * radius**2] = np.inf
    return min(float(np.sqrt(np.median(distances.min(axis=1)))), radius), radius


def _rounded(X: np.ndarray) -> np.ndarray:
    """Single precision, so that copies still match after a reduction has rounded them differently."""
    return np.ascontiguousarray((X - X.mean(axis=0)) / (np.ptp(X) or 1), dtype=np.float32)


def first_copies(X: np.ndarray) -> np.ndarray:
    """For each row, the index of the first row that is the same but for rounding."""
    keys = _rounded(X).view(f"V{4 * X.shape[1]}").ravel()
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return first[numbers]


def held_out_groups(X: np.ndarray, groups: ArrayLike | None) -> np.ndarray:
    """A number for each row; rows that share one are left out together.

    A row that is predicted from its own copy makes the narrowest width look best. So, unless the caller
    names the groups, identical rows form one. The exception is a table so coarse that every combination
    of values can occur several times: there new rows will repeat old ones too.
    """
    if groups is not None:
        check_consistent_length(X, groups)
        names = column_or_1d(groups, input_name="groups").astype(str)
        numbers = np.unique(names, return_inverse=True)[1]
        if numbers.max() == 0:
            raise ValueError("groups holds a single group, so none can be left out to choose the width.")
        return numbers
    numbers = first_copies(X)
    every_row = np.arange(len(X))
    if (numbers != every_row).any():
        log_combinations = sum(np.log(len(np.unique(column))) for column in _rounded(X).T)
        if log_combinations <= np.log(len(X) / ROWS_PER_COMBINATION):
            return every_row
    return numbers
