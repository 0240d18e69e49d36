"""Why a table bends: skewed columns, classes that lie apart, or a curve that neither explains."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import kurtosis, mode, skew
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_array, check_consistent_length

from ..numerics.threads import one_blas_thread
from ..reduction.curve_test.independence import independent_rows
from ..reduction.curve_test.nonlinearity import NonlinearityResult, graded_columns, nonlinearity_test
from ..reduction.curve_test.null_tables import fill_straight, normal_scores
from ..reduction.linear import PCA
from ..reduction.nlpca import NLPCA
from ..reduction.nlpca.modes import Frame
from .intervals import Interval
from .splits import Folds, deal_folds

LEVEL = 0.05
CLASS_LEVEL = 0.01  # for each of up to four tests inside the classes
MAX_ROWS = 1000
MIN_CLASS_ROWS = 10
MIN_TESTED_ROWS = 8
MILD_SKEW = 0.5
APART = 0.2  # of some column's variance lies between the classes: for two, a shift of one standard deviation
CAUSES = {
    "straight": "No curve was found. Use PCA.",
    "skew": "The table bends only because some columns are skewed or hold outliers. "
    "Check their extreme values, transform them (to logarithms or ranks), and use PCA.",
    "classes": "The table bends because its classes lie apart; no curve was found inside them. "
    "To tell the classes apart, use a classifier or LDA.",
    "bend": "The table bends in a way that no transform of single columns removes. Look at NLPCA's curve, "
    "and prefer it to PCA if it gains on held-out rows.",
}


@dataclass(frozen=True)
class Curvature:
    """The outcome of `explain_curvature`.

    Attributes
    ----------
    cause : {"straight", "skew", "classes", "bend"}
    columns : list
        Names, or positions, of the columns that a transform would change most, worst first.
        Empty for a straight table.
    test : NonlinearityResult
        The default `nonlinearity_test`, whose `pvalue` is also an attribute here.
    """

    cause: str
    columns: list
    test: NonlinearityResult
    _measure_gain: Callable[[Callable], Interval] = field(repr=False)

    @cached_property
    def gain_over_pca(self) -> Interval:
        """Held-out variance that NLPCA's first mode explains beyond the first principal component's.

        It is in percentage points of the standardised columns, with a 95% interval. It is measured on use.
        """
        return self._measure_gain(_standardise)

    @cached_property
    def gain_over_transformed_pca(self) -> Interval:
        """`gain_over_pca` once each column is replaced by its normal scores."""
        return self._measure_gain(_unskew)

    @property
    def pvalue(self) -> float:
        """Small if the table bends more than skew can explain."""
        return self.test.pvalue

    @property
    def advice(self) -> str:
        """What the cause means, and what to do."""
        return CAUSES[self.cause]


@one_blas_thread()
def explain_curvature(
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    random_state: int | None = None,
) -> Curvature:
    """Say whether a table bends, why, and what NLPCA gains by following the bend.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        In any units. NaN marks a gap.
    y : array-like of shape (n_rows,), optional
        Classes; some may be missing. Without them, clusters that lie apart count as a bend.
    groups : array-like of shape (n_rows,), optional
        The patient, say, that each row belongs to. One random row of each is used.
    random_state : int, optional

    Returns
    -------
    Curvature

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame(rng.normal(rng.normal(size=(200, 1)), 0.3, (200, 3)), columns=["a", "b", "c"])
    >>> found = explain_curvature(X.assign(b=np.exp(X.b)), random_state=0)
    >>> found.cause, found.columns
    ('skew', ['b'])
    """
    test = nonlinearity_test(X, random_state=random_state, groups=groups)
    rng = np.random.default_rng(random_state)  # the same stream as the test's, and so the same rows
    rows = check_array(X, dtype=float, ensure_all_finite="allow-nan")
    classes = np.zeros(len(rows), dtype=int) if y is None else pd.factorize(pd.Series(y))[0]
    check_consistent_length(rows, classes)
    chosen = independent_rows(rows, groups, MAX_ROWS, rng)
    graded = graded_columns(rows[chosen], rng)
    if len(graded) < 2:
        return Curvature("straight", [], test, _no_gain)

    rows = StandardScaler().fit_transform(rows[np.ix_(chosen, graded)])
    cause, skewed = _find_cause(fill_straight(rows, rng), classes[chosen], test.pvalue, random_state)
    names = pd.DataFrame(X).columns[graded[skewed]].tolist()
    folds = deal_folds(rows, repeats=1, random_state=random_state)
    return Curvature(cause, names, test, partial(_held_out_gain, rows, folds, random_state))


def _find_cause(rows: np.ndarray, classes: np.ndarray, pvalue: float, seed: int | None) -> tuple[str, list]:
    """The cause, and the positions of the skewed columns."""
    curved = pvalue <= LEVEL
    if not curved and nonlinearity_test(rows, 19, seed, null="gaussian", max_rows=300).pvalue > LEVEL:
        return "straight", []
    parts = _classes_apart(rows, classes)
    inside = rows
    if parts:  # lay the classes on top of each other
        inside = np.vstack([StandardScaler().fit_transform(part) for part in parts])
    skewed = _skewed_columns(inside)

    if curved and (not parts or _bends_inside(parts, inside, seed)):
        return "bend", skewed
    if skewed and not curved:
        return "skew", skewed
    if parts:
        return "classes", skewed
    return "straight", []


def _skewed_columns(rows: np.ndarray) -> list[int]:
    """The columns that differ from their normal scores by more than chance allows, worst first."""
    varying = np.flatnonzero(np.ptp(rows, axis=0))
    standard = StandardScaler().fit_transform(rows[:, varying])
    correlation = np.mean(standard * normal_scores(standard), axis=0)
    misfit = pd.Series(1 - correlation**2, index=varying)
    # A column that is spread evenly is not normal either, but it has no tail to tame.
    has_tail = (kurtosis(standard) > 0) | (np.abs(skew(standard)) > MILD_SKEW)
    beyond_chance = misfit > 0.02 + 6 / len(rows)
    return misfit[has_tail & beyond_chance].sort_values(ascending=False).index.tolist()


def _classes_apart(rows: np.ndarray, classes: np.ndarray) -> list[np.ndarray]:
    """The rows of each class that is large enough, largest first; none if the classes do not differ much."""
    labelled = classes >= 0
    sizes = pd.Series(classes[labelled]).value_counts()
    class_means = pd.DataFrame(normal_scores(rows)[labelled]).groupby(classes[labelled]).transform("mean")
    by_chance = len(sizes) / len(rows)
    if class_means.var(ddof=0).max() - by_chance > APART:
        return [rows[classes == label] for label in sizes.index[sizes >= MIN_CLASS_ROWS]]
    return []


def _bends_inside(parts: list[np.ndarray], inside: np.ndarray, seed: int | None) -> bool:
    """Whether one of the three largest classes bends, or all do together once laid on top of each other."""
    # Laying classes together would part a column's tied values by class, and so make clusters.
    untied = np.all([_has_few_ties(part) for part in parts], axis=0)
    if untied.all() and not _skewed_columns(inside):
        # A short piece of a curve only rises or falls, like skew. In its own axes it is an arch.
        parts = [Frame.of(part, 4).enter(part).T for part in parts]
    for table in [*parts[:3], inside[:, untied]]:
        enough = len(np.unique(table, axis=0)) >= MIN_TESTED_ROWS
        if enough and nonlinearity_test(table, random_state=seed).pvalue <= CLASS_LEVEL:
            return True
    return False


def _has_few_ties(rows: np.ndarray) -> np.ndarray:
    """For each column, whether its commonest value is repeated in at most a tenth of the rows."""
    return mode(rows).count - 1 <= len(rows) / 10


def _standardise(column: np.ndarray, known: np.ndarray) -> np.ndarray:
    return (column - known.mean()) / known.std()


def _unskew(column: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Normal scores, read off the sorted training values. Unlike a power, they also tame outliers."""
    return np.interp(column, known, normal_scores(known[:, None])[:, 0])


def _no_gain(transform: Callable) -> Interval:
    return Interval(0.0, 0.0, 0.0)


@one_blas_thread()
def _held_out_gain(rows: np.ndarray, folds: Folds, seed: int | None, transform: Callable) -> Interval:
    """NLPCA's first mode against PCA's on held-out rows, in points of the transformed columns' variance."""

    def gain(train: np.ndarray, test: np.ndarray) -> float:
        columns = []
        for column in rows.T:
            known = np.sort(column[train][~np.isnan(column[train])])
            if len(set(known)) > 1:
                columns.append(transform(column, known))
        if len(columns) < 2:
            return 0.0
        table = np.transpose(columns)
        curve = NLPCA(random_state=seed).fit(table[train])
        if not curve.curved_[0]:
            return 0.0
        filled = curve.impute(table)

        def error(model: PCA | NLPCA) -> float:
            rebuilt = model.inverse_transform(model.transform(filled[test]))
            return np.nansum((table[test] - rebuilt) ** 2) / len(test)

        line = PCA(1).fit(filled[train])
        variance = np.nansum(table**2, axis=1).mean()
        return 100 * (error(line) - error(curve)) / variance

    return folds.interval(folds.map(gain)).clipped(-np.inf, 100)
