"""Checks of an estimator's input: scikit-learn's, cut short for arrays that plainly pass them.

On a few hundred rows the full checks take longer than a PNN does, and a grid makes thousands of calls.
"""

from numbers import Real
from typing import Any

import numpy as np
import psutil
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


def is_auto(value: object) -> bool:
    """Whether a parameter, which may be an array, is the word "auto"."""
    return isinstance(value, str) and value == "auto"


def are_positive(given: Any) -> bool:
    """Whether a parameter is a finite positive number, or a list of them."""
    values = np.atleast_1d(given)
    is_list = values.dtype.kind in "iuf" and values.ndim == 1 and len(values) > 0
    return is_list and 0 < values.min() <= values.max() < np.inf


def check_not_negative(name: str, value: Any) -> None:
    """Refuse anything but a finite number from zero up. scikit-learn's `check_scalar` would let NaN pass."""
    if not (isinstance(value, Real) and 0 <= float(value) < np.inf):
        raise ValueError(f"{name} must be zero or a positive number; got {value!r}.")


def is_plain(X: Any) -> bool:
    """Whether X is a NumPy table of finite doubles, with two rows or more."""
    table = type(X) is np.ndarray and X.dtype == float and X.ndim == 2 and X.size > X.shape[1]
    return table and bool(np.isfinite(X).all())


def training_rows(estimator: BaseEstimator, X: Any, reset: bool = True, **rules: Any) -> np.ndarray:
    """X as an array of doubles. The estimator notes its columns; `rules` are those of `validate_data`."""
    if is_plain(X) and not hasattr(estimator, "feature_names_in_"):
        if reset:
            estimator.n_features_in_ = X.shape[1]
        if X.shape[1] == estimator.n_features_in_:
            return X
    return validate_data(estimator, X, reset=reset, dtype=float, **rules)


def new_rows(estimator: BaseEstimator, X: Any, **rules: Any) -> np.ndarray:
    """X as an array of doubles, which must have the columns that the estimator was fitted on."""
    check_is_fitted(estimator)
    return training_rows(estimator, X, reset=False, **rules)


def labelled_rows(estimator: BaseEstimator, X: Any, y: Any, **rules: Any) -> tuple[np.ndarray, np.ndarray]:
    """The training rows, and each one's place in the estimator's ``classes_``, which this sets."""
    if is_plain(X) and type(y) is np.ndarray and y.dtype.kind in "iub" and y.shape == (len(X),):
        X = training_rows(estimator, X)
    else:
        X, y = validate_data(estimator, X, y, dtype=float, **rules)
        if y.dtype.kind == "f" and (y % 1).any():
            raise ValueError(
                "y is continuous, and class labels are needed. For numbers, use GRNN or RBFRegressor."
            )
        check_classification_targets(y)
    estimator.classes_, codes = np.unique(y, return_inverse=True)
    return X, codes


def require_memory(n_rows: int, n_matrices: int, way_out: str) -> None:
    """Refuse, before any work, a fit whose square matrices cannot be held."""
    needed = 8 * n_matrices * n_rows**2
    if needed > 1e7 and needed > (available := psutil.virtual_memory().available):
        raise ValueError(
            f"A kernel matrix of {n_rows:,} rows needs {needed / 1e9:,.1f} GB to fit, "
            f"and {available / 1e9:,.1f} GB is available. {way_out}"
        )
