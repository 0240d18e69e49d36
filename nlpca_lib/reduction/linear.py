"""The two linear reductions: principal components and Fisher's discriminants. Chapter 1 derives both."""

import warnings
from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted

from ..numerics.axes import fix_signs, principal_axes
from ..numerics.checks import labelled_rows, new_rows, training_rows

NEGLIGIBLE = 1e-10  # a variance this far below the largest is rounding error
FEW_ROWS = 10  # a column that varies in fewer rows, and in at most a tenth of them, is nearly constant
CHANCE = 1e-3  # such a column is used only if chance would part the class means as far less often than this


class Reduction(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A transformer whose `n_components_` scores are named after its class."""

    @property
    def _n_features_out(self) -> int:
        return self.n_components_


class Discriminants(BaseEstimator):
    """What both forms of LDA share: they need labels, and give a direction fewer than there are classes."""

    def _count_components(self, most: float = np.inf) -> int:
        if len(self.classes_) < 2:
            raise ValueError(f"{type(self).__name__} needs at least two classes; got 1 class.")
        asked, limit = self.n_components, min(len(self.classes_) - 1, most)
        if asked is not None and not (isinstance(asked, Integral) and 1 <= int(asked) <= limit):
            raise ValueError(
                f"There are min(classes minus one, features) = {limit} direction(s), so n_components "
                f"must be a whole number, at least 1 and at most {limit}; got {asked!r}."
            )
        return int(asked or limit)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class _Projection(Reduction):
    """Subtracts `mean_` and projects on the rows of `components_`."""

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Scores of the rows of X, of shape (n_rows, n_components)."""
        return (new_rows(self, X) - self.mean_) @ self.components_.T  # Eq. (1.6)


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
        The variance of each score, and its share of the total variance. As in scikit-learn, the variance
        divides by n - 1, where chapter 1 divides by n.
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
        rows = training_rows(self, X, ensure_min_samples=2)
        self.mean_ = rows.mean(axis=0)
        # The eigenvectors of XᵀX = n C, Eq. (1.3), have the least error, Eq. (1.1), and by Eq. (1.5) one
        # decomposition gives every mode.
        scatter, axes = principal_axes(rows - self.mean_)  # n λ and a, Eq. (1.4)
        shares = scatter / (scatter.sum() or 1)  # kept over total, Eq. (1.2)
        self.n_components_ = kept = self._count_components(shares)
        self.components_ = axes[:kept]
        self.explained_variance_ = scatter[:kept] / (len(rows) - 1)
        self.explained_variance_ratio_ = shares[:kept]
        return self

    def inverse_transform(self, X: ArrayLike) -> np.ndarray:
        """The rows, in the original columns, that the scores X stand for."""
        check_is_fitted(self, "components_")
        scores = check_array(X, dtype=float)
        if scores.shape[1] != self.n_components_:
            raise ValueError(f"Expected {self.n_components_} scores per row; got {scores.shape[1]}.")
        return scores @ self.components_ + self.mean_  # Eq. (1.6)

    def _count_components(self, shares: np.ndarray) -> int:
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


class LDA(_Projection, Discriminants):
    """Fisher's linear discriminant analysis: the directions that best part the class means.

    It maximises between-class over within-class scatter. Scores have unit variance within a class and do
    not depend on the columns' units. Constant and collinear columns are harmless, and a nearly constant one
    gets no weight unless it clearly differs between the classes. If some direction has no spread within the
    classes, as when columns outnumber rows, the ratio has no maximum: the within-class scatter is then
    shrunk towards a sphere by the Ledoit-Wolf rule.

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
        rows, codes = labelled_rows(self, X, y, ensure_min_samples=2)
        asked = self._count_components(rows.shape[1])
        self.mean_ = rows.mean(axis=0)
        scale = np.where(_usable_columns(rows, codes), rows.std(axis=0), np.inf)
        standard = (rows - self.mean_) / scale

        # Eq. (1.7): S_B is between.T @ between, and S_W is within.T @ within.
        between, within = _between_and_within(standard, codes)
        # Eq. (1.8): with w = M v and Mᵀ S_W M = n I, the best v are the eigenvectors of Mᵀ S_B M / n.
        M = _sphering(standard, within)
        ratios, axes = principal_axes(between @ M / np.sqrt(len(rows)))  # J and v

        self.n_components_ = kept = int(np.clip(np.sum(ratios > NEGLIGIBLE * ratios[0]), 1, asked))
        if kept < asked:
            message = f"The class means span only {kept} direction(s), so LDA returns {kept}, not {asked}."
            warnings.warn(message, stacklevel=2)
        self.components_ = fix_signs(axes[:kept] @ M.T / scale)  # w, in the columns' own units
        self.explained_variance_ratio_ = ratios[:kept] / (ratios.sum() or 1)
        return self


def _between_and_within(centred: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each class's mean times the root of its size, and each row's offset from its class's mean."""
    sizes = np.bincount(codes)
    means = np.array([centred[codes == code].mean(axis=0) for code in range(len(sizes))])
    return np.sqrt(sizes)[:, None] * means, centred - means[codes]


def _usable_columns(rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Which columns vary enough to be given a weight.

    A weight is divided by its column's spread. So a column that barely moves in the training rows would get
    a huge one by chance, and drown the others as soon as a new row moved it.
    """
    centred, middle = rows - rows.mean(axis=0), np.median(rows, axis=0)
    varies = centred.std(axis=0) > 1e-13 * np.abs(middle)
    if not varies.any():
        raise ValueError("Every column is constant, so no direction can part the classes.")
    offsets = np.abs(rows - middle)
    noticeable = np.maximum(1e-3 * offsets.max(axis=0), 1e-6 * np.abs(middle))
    moved = np.sum(offsets > noticeable, axis=0)
    doubtful = varies & (moved < FEW_ROWS) & (moved <= len(rows) / 10)
    usable = varies.copy()
    if doubtful.any():  # one-way analysis of variance
        between, within = _between_and_within(centred[:, doubtful], codes)
        between_sum, within_sum = np.sum(between**2, axis=0), np.sum(within**2, axis=0)
        n_classes = len(between)
        pvalues = betainc(
            (len(rows) - n_classes) / 2, (n_classes - 1) / 2, within_sum / (between_sum + within_sum)
        )
        usable[doubtful] = (pvalues <= CHANCE) & (moved[doubtful] > 1)
    return usable if usable.any() else varies


def _sphering(standard: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """The matrix that gives the within-class residuals unit covariance, inside the span of the data."""
    total, axes = principal_axes(standard)
    span = axes[total > NEGLIGIBLE * total[0]].T
    within, axes = principal_axes(residuals @ span)
    if within[-1] <= NEGLIGIBLE * total[0] / 100:
        shrinkage = max(_shrinkage(residuals, within), 1e-3)
        sphere = max(within.sum(), 1e-3 * total.sum()) / standard.shape[1]
        within = (1 - shrinkage) * within + shrinkage * sphere
    return span @ axes.T / np.sqrt(within / len(standard))


def _shrinkage(residuals: np.ndarray, scatter: np.ndarray) -> float:
    """Ledoit and Wolf's weight, from the scatter's eigenvalues: no columns × columns matrix is made."""
    n_rows, n_columns = residuals.shape
    size = np.sum((scatter / n_rows) ** 2)
    noise = (np.mean(np.sum(residuals**2, axis=1) ** 2) - size) / n_rows
    off_sphere = size - (scatter.sum() / n_rows) ** 2 / n_columns
    return float(min(noise / off_sphere, 1)) if off_sphere > 0 else 0.0
