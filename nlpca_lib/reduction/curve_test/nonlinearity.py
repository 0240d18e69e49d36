"""A Monte Carlo test of whether a curve through the data is more than a fit to chance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_array, check_scalar

from ...numerics.threads import one_blas_thread
from ..linear import principal_axes
from ..nlpca.curvature import NO_GAIN, network_gains, quick_recipe, straight_tables
from ..nlpca.estimator import NLPCA
from ..nlpca.fit import Recipe
from ..nlpca.loops import CircularAutoencoder
from ..nlpca.modes import Frame, shuffled_sample
from .bends import Bends, measure_bends, strongest_gains
from .independence import independent_rows, one_per_group
from .null_tables import Draw, copula_null, fill_straight, flat_null, normal_scores

MIN_ROWS = 5
MAX_COLUMNS = 100
CLEARLY_STRAIGHT = 0.1  # a larger p-value needs no second opinion
HOLLOW = 0.92  # a loop removes 8/9 of an evenly filled disc's scatter, and more than this only round a hole
BATCH = 50  # null tables that networks are fitted to at a time
BATCH_CELLS = 30_000  # cells measured at a time, which keeps the work in cache


@dataclass(frozen=True)
class NonlinearityResult:
    """The outcome of `nonlinearity_test`. Shares are fractions of the table's whole variance.

    Attributes
    ----------
    statistic : float
        The share that a curve explains beyond a line. By default it is that of the most unusual of many
        simple curves; with `model` or ``null="gaussian"``, that of a network's first mode.
    pvalue : float
        (1 + the number of null values at least as large) / (1 + n_null).
    null_distribution : ndarray of shape (n_null,)
        The statistic on each straight table.
    linear : float
        The first principal component's share. Add it to a network's `statistic` or `null_distribution`
        for the share that the nonlinear mode explains.
    n_rows : int
        Rows that counted as evidence.
    """

    statistic: float
    pvalue: float
    null_distribution: np.ndarray
    linear: float
    n_rows: int


@one_blas_thread()
def nonlinearity_test(
    X: ArrayLike,
    n_null: int = 99,
    random_state: int | None = None,
    *,
    groups: ArrayLike | None = None,
    null: str = "copula",
    model: NLPCA | None = None,
    max_rows: int = 1000,
) -> NonlinearityResult:
    """Compare what a curve gains over a line on these rows with what it gains on straight tables like them.

    A small p-value says that the table bends, that no transform of single columns would straighten it, and
    that it is not just a line or an evenly filled sheet.
    Classes that lie apart can do that: `explain_curvature` tells the causes apart.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        NaN marks a gap.
    n_null : int, default=99
        Number of straight tables.
    random_state : int, optional
    groups : array-like of shape (n_rows,), optional
        The patient, say, that each row belongs to. One random row of each is used.
    null : {"copula", "gaussian"}, default="copula"
        "copula" tables keep each column's own values and the correlations. Copies of a row count once,
        columns of two values are left out, and gaps are filled as if the table were straight. "gaussian"
        tables keep only the covariance, so skew, outliers, copies and columns of few values can all pass
        for a curve; rows with a gap are left out.
    model : NLPCA, optional
        Fit the first mode of every table with this model's settings, such as ``NLPCA.paper()``. Its
        penalty must be a number. Otherwise many simple curves are fitted to the columns' normal scores
        or, with ``null="gaussian"``, one small network to the four leading principal components.
    max_rows : int, default=1000
        A longer table is tested on a random sample of this many rows.

    Returns
    -------
    NonlinearityResult

    Examples
    --------
    >>> t = np.linspace(-1, 1, 50)
    >>> nonlinearity_test(np.column_stack([t, t**2]), random_state=0).pvalue
    0.01
    """
    check_scalar(n_null, "n_null", Integral, min_val=1)
    check_scalar(max_rows, "max_rows", Integral, min_val=MIN_ROWS)
    if null not in ("copula", "gaussian"):
        raise ValueError(f'null must be "copula" or "gaussian"; got {null!r}.')
    rng = np.random.default_rng(random_state)
    rows = check_array(X, dtype=float, ensure_all_finite="allow-nan")
    rows = _evidence(rows, groups, null, max_rows, rng)

    shares = np.mean(Frame.of(rows).enter(rows) ** 2, axis=1) if rows.size else np.zeros(1)
    if null == "copula" and model is None and rows.shape[1] > 1:
        gains = _default_gains(rows, n_null, rng)
    elif len(shares) > 1:
        gains = _network_gains(rows, n_null, null, model, rng)
    else:  # the rows lie on a line
        gains = np.zeros(1 + n_null)
    return NonlinearityResult(float(gains[0]), _pvalue(gains), gains[1:], float(shares[0]), len(rows))


def _evidence(
    rows: np.ndarray, groups: ArrayLike | None, null: str, limit: int, rng: np.random.Generator
) -> np.ndarray:
    """The rows and columns that are tested, with no gaps left."""
    if null == "gaussian":
        if groups is not None:
            rows = rows[one_per_group(groups, len(rows), rng)]
        complete = rows[~np.isnan(rows).any(axis=1)]
        _require_rows(complete, "rows with no gap")
        return shuffled_sample(complete, limit, rng)
    rows = rows[independent_rows(rows, groups, limit, rng)]
    _require_rows(rows, "distinct rows")
    return fill_straight(rows[:, graded_columns(rows, rng)], rng)


def _require_rows(rows: np.ndarray, kind: str) -> None:
    if len(rows) < MIN_ROWS:
        raise ValueError(f"The test needs at least {MIN_ROWS} {kind}, one per group; got {len(rows)}.")


def graded_columns(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Positions of the columns with more than two values; in a very wide table, of those that vary most.

    Two values cannot bend, and the 0/1 columns of one set of categories would pass for clusters.
    """
    between = (rows > np.fmin.reduce(rows)) & (rows < np.fmax.reduce(rows))
    graded = rng.permutation(np.flatnonzero(between.any(axis=0)))
    size = np.log(np.nanstd(rows[:, graded], axis=0)).round(6)  # so that standardised columns tie
    largest_first = graded[np.argsort(-size, kind="stable")]
    return np.sort(largest_first[:MAX_COLUMNS])


def _pvalue(gains: np.ndarray) -> float:
    """The share of the tables that reach the first one's gain, itself included."""
    return float(np.mean(gains >= gains[0] - NO_GAIN))  # Eq. (10.1)


def _default_gains(rows: np.ndarray, n_null: int, rng: np.random.Generator) -> np.ndarray:
    """The gains of simple curves: on the rows, then on the kind of null table that is harder to beat."""
    scores = normal_scores(rows)
    gains = _simple_gains(scores, copula_null(scores, rng), n_null)
    if _pvalue(gains) > CLEARLY_STRAIGHT:
        return gains
    standard = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    draw_flat = flat_null(standard, rng)
    if draw_flat is None:
        return gains
    return max(gains, _simple_gains(standard, draw_flat, n_null, least_loop=HOLLOW), key=_pvalue)


def _batches(rows: np.ndarray, draw: Draw, n_null: int, size: int) -> Iterator[np.ndarray]:
    """The data as a stack of one, and then the null tables, `size` at a time."""
    yield rows.T[None]
    for start in range(0, n_null, size):
        yield draw(min(size, n_null - start))


def _simple_gains(rows: np.ndarray, draw: Draw, n_null: int, least_loop: float = 0) -> np.ndarray:
    """The gain of the most unusual simple curve: on the rows, then on each null table."""
    batches = _batches(rows, draw, n_null, 1 + BATCH_CELLS // rows.size)
    measured = [measure_bends(tables, least_loop) for tables in batches]
    return strongest_gains(Bends(*np.concatenate(measured, axis=1)))


def _network_gains(
    rows: np.ndarray, n_null: int, null: str, model: NLPCA | None, rng: np.random.Generator
) -> np.ndarray:
    """The gain of a network's first mode over the first component: on the rows, then on each null table."""
    recipe = quick_recipe(len(rows)) if model is None else _first_mode_of(model, rows.shape)
    frame = Frame.of(rows, recipe.prefilter)
    x = frame.enter(rows)

    def draw(count: int) -> np.ndarray:
        if null == "gaussian":
            return straight_tables(x.var(axis=1), len(rows), count, rng)
        tables = copula_null(rows - frame.centre, rng)(count) / frame.scale
        return np.array([principal_axes(table.T)[1][: len(x)] @ table for table in tables])

    gains = [network_gains(tables, recipe, rng) for tables in _batches(x.T, draw, n_null, BATCH)]
    return np.concatenate(gains) * frame.scale**2 / rows.var(axis=0).sum()


def _first_mode_of(model: NLPCA, shape: tuple[int, ...]) -> Recipe:
    recipe = clone(model).set_params(n_components=1)._recipe(shape)
    if model._is_tested():
        raise ValueError('penalty="auto" runs this test itself: give the model a number, such as 0.')
    return replace(recipe, kind=CircularAutoencoder) if model.circular else recipe
