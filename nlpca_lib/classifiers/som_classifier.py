"""A Kohonen map whose units are labelled by the rows that they win. Chapter 6 derives it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin

from ..numerics.checks import labelled_rows
from .som import BaseSOM, is_blank
from .targets import Priors, class_priors

# Both were chosen for the least log loss on simulated tables.
POOLING_RADIUS = 0.5  # the r of the neighbourhood in Eq. (6.9)
PRIOR_VOTES = 1.0  # imagined rows, shared among the classes as the priors are
TIE_BREAK = 1e-9  # the most that is added to a count to settle a tie


@dataclass(repr=False, eq=False, kw_only=True)
class SOMClassifier(ClassifierMixin, BaseSOM):
    """Train a self-organising map without the labels, then let each unit's rows vote on its class.

    A row gets the class of its nearest unit that won any training row. A tied vote goes to the tied class
    with more rows nearby on the map, and then to the first in `classes_`. A handful of votes cannot make a
    class certain, so the probabilities also count the neighbours' votes and one imagined row.

    Parameters
    ----------
    shape, topology, random_state, rule, init, epochs, radius, learning_rate
        As in :class:`SOM`, except that ``shape="auto"`` gives about 2 √n units: a vote needs more rows per
        unit than a picture does.
    priors : "empirical", "uniform", list or dict, default="empirical"
        As in :class:`PNN`. Each class's votes together weigh as much as its prior.

    Attributes
    ----------
    classes_, priors_ : ndarray of shape (n_classes,)
    class_hits_ : ndarray of shape (rows, columns, n_classes)
        The training rows of each class that each unit wins.
    unit_probabilities_ : ndarray of shape (rows, columns, n_classes)
        The shares of each unit's own vote; all zero in a unit that won no row.
    hits_ : ndarray of shape (rows, columns)
        The training rows that each unit wins.
    weights_, positions_ : ndarray
        As in :class:`SOM`.

    Examples
    --------
    >>> model = SOMClassifier(shape=(1, 2)).fit([[0], [1], [10], [11]], ["low", "low", "high", "high"])
    >>> model.predict([[2], [9]]).tolist()
    ['low', 'high']
    """

    _units_per_root_row = 2.0

    priors: Priors = "empirical"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train the map on the rows of X, and label its units with y."""
        rows, codes = labelled_rows(self, X, y, ensure_all_finite="allow-nan")
        self.priors_, class_weight = class_priors(self.priors, self.classes_, codes)
        self._train(rows)
        voters = ~is_blank(rows)
        winners, codes = self._nearest_units(rows)[voters, 0], codes[voters]
        tallies = [self._lattice.tally(winners[codes == code]) for code in range(len(class_weight))]
        self.class_hits_ = np.stack(tallies, axis=2)
        self.hits_ = self.class_hits_.sum(axis=2)
        self._votes = self.class_hits_.reshape(self.hits_.size, -1) * class_weight

        votes = self._votes.round(12)
        leads = (votes == votes.max(axis=1, keepdims=True)) & (votes > 0)
        tied = leads & (leads.sum(axis=1, keepdims=True) > 1)
        nearby = _shares(self._pooled_votes(radius=1)).round(3)
        votes[tied] += TIE_BREAK * nearby[tied]
        self.unit_probabilities_ = _shares(votes).reshape(self.class_hits_.shape)  # Eq. (6.8)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class that won the vote in each row's unit. It is also the most probable class."""
        best = self._look_up(self._checked(X), self.unit_probabilities_).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Class probabilities, of shape (n_rows, n_classes), in the order of `classes_`."""
        rows = self._checked(X)
        pooled = self._pooled_votes(POOLING_RADIUS) + PRIOR_VOTES * self.priors_  # Eq. (6.9)
        # Where the neighbours outvote a unit, its own class is still the answer, but only just.
        elected = self.unit_probabilities_.argmax(axis=2).ravel()
        pooled[range(len(pooled)), elected] = pooled.max(axis=1) * (1 + TIE_BREAK)
        return self._look_up(rows, _shares(pooled).reshape(self.class_hits_.shape))

    def _pooled_votes(self, radius: float) -> np.ndarray:
        return self._lattice.neighbourhood_sums(self._votes, np.arange(len(self._votes)), radius)

    def _look_up(self, rows: np.ndarray, by_unit: np.ndarray) -> np.ndarray:
        """The shares at each row's nearest unit that has any votes; the priors for a row with no values."""
        labelled = self.hits_ > 0
        shares = by_unit[labelled][self._nearest_units(rows, among=labelled.ravel())[:, 0]]
        shares[is_blank(rows)] = self.priors_
        return shares


def _shares(votes: np.ndarray) -> np.ndarray:
    totals = votes.sum(axis=1, keepdims=True)
    return votes / np.where(totals > 0, totals, 1)
