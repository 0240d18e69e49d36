"""The probabilistic neural network: Parzen densities and Bayes' rule (Bilgin et al., eq. 5-6; chapter 5)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from ..numerics.checks import new_rows
from ..numerics.distances import squared_distances, tiles
from ..numerics.kernels import gaussian
from ..numerics.samples import Examples
from ..numerics.windows import clearly_largest
from .parzen import WindowedMean
from .targets import ClassTargets, PerClass, Priors, per_class


@dataclass(repr=False, eq=False)
class PNN(ClassTargets, WindowedMean):
    """Choose the class with the largest density × prior × cost, each density a sum of Gaussian windows.

    A tie goes to the class that sorts first.

    Parameters
    ----------
    sigma : float, list of float or "auto", default="auto"
        The windows' standard deviation, in the units of X. From a list, or from 20 widths that follow the
        data's scale, the one with the least leave-one-out squared error of the probabilities is taken.
        MATLAB's *spread* is ``sigma * sqrt(2 ln 2)``.
    priors : "empirical", "uniform", list or dict, default="empirical"
        Each class's share of the population, by label or in the order of ``classes_``; rescaled to sum
        to one. "empirical" takes the training shares.
    costs : list, dict or None, default=None
        The cost of missing each class. Costs move the decision and leave the probabilities alone.

    Attributes
    ----------
    classes_, priors_, costs_ : ndarray of shape (n_classes,)
    sigma_ : float
        The width in use.
    sigmas_, errors_ : ndarray of shape (n_candidates,)
        The widths tried, and the error of each (zero if there was no search).
    X_ : ndarray of shape (n_rows, n_features)
        The training rows, all of which are kept.

    References
    ----------
    Specht (1990), Probabilistic neural networks.

    Examples
    --------
    >>> PNN(sigma=1).fit([[0], [1]], ["A", "B"]).predict_proba([[0]]).round(2)
    array([[0.62, 0.38]])
    """

    priors: Priors = "empirical"
    costs: PerClass | None = None

    def _examples(self, X: ArrayLike, y: ArrayLike) -> Examples:
        # Each bump has a height in proportion to P_c / n_c, so that a class's bumps add up to P_c f_c(x).
        examples = super()._examples(X, y)
        self.costs_ = np.ones(len(self.classes_))
        if self.costs is not None:
            self.costs_ = per_class("costs", self.costs, self.classes_)
        return examples

    def log_densities(self, X: ArrayLike) -> np.ndarray:
        """The logarithm of each class's Parzen density f_c, Eq. (5.2), of shape (n_rows, n_classes)."""
        queries, gamma = new_rows(self, X), gaussian(self.sigma_).gamma  # 1 / (2 σ²)
        logs = np.empty((len(queries), len(self.classes_)))
        for code in range(len(self.classes_)):
            members = self.X_[self._heights[:, code] > 0]
            for rows in tiles(len(queries), len(members)):
                log_bumps = -gamma * squared_distances(queries[rows], members)  # Eq. (5.1)
                logs[rows, code] = logsumexp(log_bumps, axis=1) - np.log(len(members))
        return logs + self.n_features_in_ / 2 * np.log(gamma / np.pi)  # over (2πσ²)^(d/2), Eq. (5.2)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The posterior probability of each class, Eq. (5.3), of shape (n_rows, n_classes)."""
        # The top sum is P_c f_c(x) and the bottom Σ_j P_j f_j(x), up to one factor.
        return self._outputs(new_rows(self, X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class with the largest cost × prior × density, Eq. (5.4), for each row."""
        queries = new_rows(self, X)
        codes = clearly_largest(queries, self.X_, self.costs_ * self._heights[:, :-1], self.sigma_)
        labels, close = self.classes_[codes], codes < 0
        labels[close] = self._decide(self._outputs(queries[close]))
        return labels

    def _decide(self, means: np.ndarray) -> np.ndarray:
        return super()._decide(self.costs_ * means)  # Eq. (5.4), from the posteriors
