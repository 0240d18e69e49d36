"""The generalised regression neural network: a local mean (Bilgin et al., eq. 3-4; chapter 5)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.checks import new_rows
from ..numerics.samples import Examples
from .parzen import WindowedMean
from .targets import ClassTargets, NumericTargets, Priors


class GRNN(NumericTargets, WindowedMean):
    """The mean of the training targets, each weighted by exp(-|x - x_i|² / (2 sigma²)): Eq. (5.6).

    Parameters
    ----------
    sigma : float, list of float or "auto", default="auto"
        As in :class:`PNN`; a search minimises the leave-one-out squared error.

    Attributes
    ----------
    sigma_, sigmas_, errors_, X_
        As in :class:`PNN`.

    References
    ----------
    Specht (1991), A general regression neural network.

    Examples
    --------
    >>> GRNN(sigma=1).fit([[0], [1]], [0, 1]).predict([[0], [0.5]]).round(2)
    array([0.38, 0.5 ])
    """


@dataclass(repr=False, eq=False)
class GRNNClassifier(ClassTargets, WindowedMean):
    """A GRNN whose targets stand for classes.

    Parameters
    ----------
    sigma : float, list of float or "auto", default="auto"
        As in :class:`GRNN`.
    encoding : {"one-hot", "codes"}, default="one-hot"
        "one-hot" has one output for each class, and equals a PNN, Eq. (5.9). "codes" regresses
        0, 1, 2... in the order of ``classes_`` and rounds. With three classes or more it can then choose
        a middle class that lies nowhere near.
    priors : "empirical", "uniform", list or dict, default="empirical"
        As in :class:`PNN`. Each class's rows together weigh as much as its prior.

    Attributes
    ----------
    classes_, priors_, sigma_, sigmas_, errors_, X_
        As in :class:`PNN`.

    Examples
    --------
    >>> GRNNClassifier(1, encoding="codes").fit([[0], [9], [1]], ["A", "B", "C"]).predict([[0.5]]).tolist()
    ['B']
    """

    encoding: str = "one-hot"
    priors: Priors = "empirical"

    def _examples(self, X: ArrayLike, y: ArrayLike) -> Examples:
        examples = super()._examples(X, y)
        if self.encoding == "one-hot":
            return examples
        if self.encoding == "codes":
            return examples._replace(targets=examples.targets.argmax(axis=1, keepdims=True))
        raise ValueError(f'encoding must be "one-hot" or "codes"; got {self.encoding!r}.')

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Class probabilities. A regressed code is shared between the two classes on either side of it."""
        return self._shares(self._outputs(new_rows(self, X)))

    def _shares(self, means: np.ndarray) -> np.ndarray:
        if self.encoding == "one-hot":
            return means
        return np.maximum(1 - np.abs(means - np.arange(len(self.classes_))), 0)

    def _decide(self, means: np.ndarray) -> np.ndarray:
        return super()._decide(self._shares(means))
