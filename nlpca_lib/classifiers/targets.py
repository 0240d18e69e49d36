"""What a network is trained towards: one output for each class, or numbers. And the classes' priors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import validate_data

from ..numerics.checks import are_positive, labelled_rows
from ..numerics.samples import Examples

PerClass = Sequence[float] | np.ndarray | Mapping
Priors = str | PerClass | None


class ClassTargets(ClassifierMixin):
    """A row's target is 1 for its own class and 0 for the others, and the largest output wins."""

    def _examples(self, X: ArrayLike, y: ArrayLike) -> Examples:
        rows, codes = labelled_rows(self, X, y)
        self.priors_, class_weight = class_priors(self.priors, self.classes_, codes)
        return Examples(rows, np.eye(len(self.classes_))[codes], class_weight[codes])

    def _decide(self, outputs: np.ndarray) -> np.ndarray:
        return self.classes_[outputs.argmax(axis=-1)]


class NumericTargets(MultiOutputMixin, RegressorMixin):
    """The targets are y itself, and the outputs come back in its shape."""

    def _examples(self, X: ArrayLike, y: ArrayLike) -> Examples:
        rows, targets = validate_data(self, X, y, dtype=float, y_numeric=True, multi_output=True)
        self._target_shape = targets.shape[1:]
        return Examples(rows, targets.reshape(len(rows), -1).astype(float), np.ones(len(rows)))

    def _decide(self, outputs: np.ndarray) -> np.ndarray:
        return outputs.reshape(outputs.shape[:-1] + self._target_shape)


def per_class(name: str, given: Any, classes: np.ndarray) -> np.ndarray:
    """One positive number for each class, from a list in their order, or from a dict or Series by label."""
    labels = classes.tolist()
    values = [given.get(label) for label in labels] if hasattr(given, "get") else given
    if not are_positive(values) or np.shape(values) != classes.shape:
        raise ValueError(f"{name} must give one positive number for each of {labels}; got {given!r}.")
    return np.array(values, dtype=float)


def class_priors(priors: Priors, classes: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each class's prior P_c, and what one of its n_c rows counts for: P_c over its share of the rows."""
    sizes: np.ndarray = np.bincount(codes)
    match priors:
        case None | str("empirical"):
            amounts = sizes
        case str("uniform"):
            amounts = np.ones(len(sizes))
        case _:
            amounts = per_class("priors", priors, classes)
    shares = amounts / amounts.sum()
    return shares, shares / (sizes / len(codes))
