"""The two linear reductions: principal components and Fisher's discriminants."""

import warnings
from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

NEGLIGIBLE = 1e-10  # a variance this far below the largest is rounding error


def fix_signs(vectors: NDArray) -> NDArray:
    """Flip each row so that its largest entry in magnitude is positive.

    The first of several nearly equal entries decides, so rounding cannot flip a row such as (1, -1).
    """
    size = np.abs(vectors)
    leading = (size >= (1 - 1e-6) * size.max(axis=1, keepdims=True)).argmax(axis=1)
    return vectors * np.where(vectors[np.arange(len(vectors)), leading] < 0, -1.0, 1.0)[:, None]


def principal_axes(centred: NDArray) -> tuple[NDArray, NDArray]:
    """Sums of squares along the principal axes, largest first, and those axes as rows."""
    if len(centred) < centred.shape[1]:  # a wide table's scatter matrix is larger than the table
        _, singular_values, axes = np.linalg.svd(centred, full_matrices=False)
        return singular_values**2, fix_signs(axes)
    scatter, axes = np.linalg.eigh(centred.T @ centred)
    return np.maximum(scatter[::-1], 0), fix_signs(axes.T[::-1])


class _Projection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Subtracts `mean_` and projects on the rows of `components_`."""

    mean_: NDArray
    components_: NDArray

    def transform(self, X: ArrayLike) -> NDArray:
        """Scores of the rows of X, of shape (n_rows, n_components)."""
        check_is_fitted(self, "components_")
        return (validate_data(self, X, dtype=np.float64, reset=False) - self.mean_) @ self.components_.T

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)


class PCA(_Projection):
    """Principal component analysis: the orthogonal directions of greatest variance.

    Parameters
    ----------
    n_components : int, float or None, default=None
        How many components to keep. A fraction between 0 and 1 keeps the fewest that explain more than
        that share of the variance. None keeps them all.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        Unit directions, each with its largest entry positive.
    explained_variance_, explained_variance_ratio_ : ndarray of shape (n_components,)
        The variance of each score, and its share of the total variance.
    mean_ : ndarray of shape (n_features,)
    n_components_ : int

    Examples
    --------
    >>> PCA(1).fit([[0, 0], [3, 4], [6, 8]]).components_.round(2)
    array([[0.6, 0.8]])
    """

    def __init__(self, n_components: float | None = None) -> None:
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find the principal axes of X; y is ignored."""
        rows = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        self.mean_ = rows.mean(axis=0)
        scatter, axes = principal_axes(rows - self.mean_)
        shares = scatter / (scatter.sum() or 1)
        self.n_components_ = kept = self._count_components(shares)
        self.components_ = axes[:kept]
        self.explained_variance_ = scatter[:kept] / (len(rows) - 1)
        self.explained_variance_ratio_ = shares[:kept]
        return self

    def inverse_transform(self, X: ArrayLike) -> NDArray:
        """The rows, in the original columns, that the scores X stand for."""
        check_is_fitted(self, "components_")
        scores = check_array(X, dtype=np.float64)
        if scores.shape[1] != self.n_components_:
            raise ValueError(f"Expected {self.n_components_} scores per row; got {scores.shape[1]}.")
        return scores @ self.components_ + self.mean_

    def _count_components(self, shares: NDArray) -> int:
        asked, limit = self.n_components, len(shares)
        if asked is None:
            return limit
        if isinstance(asked, Integral) and 1 <= asked <= limit:
            return int(asked)
        if isinstance(asked, Real) and 0 < asked < 1:
            return min(int(np.searchsorted(shares.cumsum(), asked, side="right")) + 1, limit)
        raise ValueError(
            f"n_components must be a whole number from 1 to min(n_samples, n_features) = {limit}, "
            f"or a share of the variance between 0 and 1; got {asked!r}."
        )


class LDA(_Projection):
    """Fisher's linear discriminant analysis: the directions that best part the class means.

    It maximises between-class over within-class scatter. Scores have unit variance within a class and do
    not depend on the columns' units. Constant and collinear columns are harmless. If some direction has
    no spread within the classes, as when columns outnumber rows, the ratio has no maximum: the
    within-class scatter is then shrunk towards a sphere by the Ledoit-Wolf rule.

    Parameters
    ----------
    n_components : int or None, default=None
        At most the number of classes minus one, and at most the number of features. None keeps that many.
        If the class means span fewer directions, fewer come back, with a warning.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        Discriminant directions, each with its largest entry positive.
    explained_variance_ratio_ : ndarray of shape (n_components,)
        Each direction's share of the between-class variance.
    classes_ : ndarray of shape (n_classes,)
    mean_ : ndarray of shape (n_features,)
    n_components_ : int

    Examples
    --------
    >>> LDA().fit_transform([[0], [2], [10], [12]], ["a", "a", "b", "b"]).ravel()
    array([-6., -4.,  4.,  6.])
    """

    def __init__(self, n_components: int | None = None) -> None:
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the discriminant directions of the rows X with class labels y."""
        rows, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(labels)
        self.classes_, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
        asked = self._count_components()

        self.mean_ = rows.mean(axis=0)
        varies = rows.std(axis=0) > 1e-13 * np.abs(self.mean_)
        if not varies.any():
            raise ValueError("Every column is constant, so no direction can part the classes.")
        scale = np.where(varies, rows.std(axis=0), np.inf)
        standard = (rows - self.mean_) / scale
        means = np.array([standard[codes == code].mean(axis=0) for code in range(len(counts))])

        # Once each class is a sphere, the best directions are the principal axes of the class means.
        sphering = _sphering(standard, residuals=standard - means[codes])
        between, axes = principal_axes(np.sqrt(counts / len(rows))[:, None] * means @ sphering)
        self.n_components_ = kept = int(np.clip(np.sum(between > NEGLIGIBLE * between[0]), 1, asked))
        if kept < asked:
            message = f"The class means span only {kept} direction(s), so LDA returns {kept}, not {asked}."
            warnings.warn(message, stacklevel=2)
        self.components_ = fix_signs(axes[:kept] @ sphering.T / scale)
        self.explained_variance_ratio_ = between[:kept] / (between.sum() or 1)
        return self

    def _count_components(self) -> int:
        if len(self.classes_) < 2:
            raise ValueError("LDA needs at least two classes; got 1 class.")
        asked, limit = self.n_components, min(len(self.classes_) - 1, self.n_features_in_)
        if asked is not None and not (isinstance(asked, Integral) and 1 <= asked <= limit):
            raise ValueError(
                f"LDA gives at most min(classes minus one, n_features) = {limit} component(s), so "
                f"n_components must be a whole number from 1 to {limit}; got {asked!r}."
            )
        return asked or limit

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _sphering(standard: NDArray, residuals: NDArray) -> NDArray:
    """The matrix that gives the within-class residuals unit covariance, inside the span of the data."""
    total, axes = principal_axes(standard)
    span = axes[total > NEGLIGIBLE * total[0]].T
    within, axes = principal_axes(residuals @ span)
    if within[-1] <= NEGLIGIBLE * total[0] / 100:
        shrinkage = max(_shrinkage(residuals, within), 1e-3)
        sphere = max(within.sum(), 1e-3 * total.sum()) / standard.shape[1]
        within = (1 - shrinkage) * within + shrinkage * sphere
    return span @ axes.T / np.sqrt(within / len(standard))


def _shrinkage(residuals: NDArray, scatter: NDArray) -> float:
    """Ledoit and Wolf's weight, from the scatter's eigenvalues: no columns × columns matrix is made."""
    n_rows, n_columns = residuals.shape
    size = np.sum((scatter / n_rows) ** 2)
    noise = (np.mean(np.sum(residuals**2, axis=1) ** 2) - size) / n_rows
    off_sphere = size - (scatter.sum() / n_rows) ** 2 / n_columns
    return float(min(noise / off_sphere, 1)) if off_sphere > 0 else 0.0
