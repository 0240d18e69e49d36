"""Straight tables for a test to compare the data with. A stack has shape (tables, columns, rows)."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtri
from scipy.stats import kurtosis, rankdata, shapiro
from sklearn.decomposition import fastica
from sklearn.exceptions import ConvergenceWarning

from ...numerics.axes import fix_signs
from ..nlpca.curvature import straight_tables
from ..nlpca.modes import Frame

ROUNDS = 6  # of adjusting correlations, and of drawing gaps
TRIAL_TABLES = 20  # drawn in each round of adjustment
DONOR_TABLES = 4
TIE = 1e-12
SHEET_SHARE = 0.03  # a component with less of the variance is noise, and no side of a sheet
EVEN = -0.8  # an excess kurtosis below this is nearer a uniform spread's, -1.2, than a Gaussian's, 0
MAX_BOW = 3.5  # standard errors of a correlation

Draw = Callable[[int], np.ndarray]  # gives that many new tables


def normal_scores(rows: np.ndarray) -> np.ndarray:
    """Each column made as nearly standard normal as its ties allow, with its order kept."""
    scores = ndtri(rankdata(rows, axis=0) / (len(rows) + 1))  # Eq. (10.2)
    return (scores - scores.mean(axis=0)) / scores.std(axis=0)


def with_values(tables: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Give each column of each table the values of that column of `rows`, in the table's own order."""
    result = np.empty_like(tables)
    np.put_along_axis(result, tables.argsort(axis=-1), np.sort(rows.T)[None], axis=-1)
    return result


def copula_root(scores: np.ndarray, n_trials: int, rng: np.random.Generator) -> np.ndarray:
    """The matrix that mixes uncorrelated Gaussian columns so that they end up correlated like `scores`.

    Taking on tied values weakens a correlation, so trial tables show how much stronger it must start.
    """
    n_rows, n_columns = scores.shape
    rank = min(n_rows - 1, n_columns)
    noise = straight_tables(np.ones(rank), n_rows, n_trials, rng)
    correlation = wanted = scores.T @ scores / n_rows
    for _ in range(ROUNDS):
        variances, axes = np.linalg.eigh(correlation)
        root = fix_signs(axes.T[-rank:]).T * np.sqrt(variances[-rank:].clip(0))
        trials = with_values(root @ noise, scores)
        reached = np.mean(trials @ trials.mT, axis=0) / n_rows
        correlation = correlation + wanted - reached
    return root


def copula_null(rows: np.ndarray, rng: np.random.Generator, n_trials: int = TRIAL_TABLES) -> Draw:
    """Tables with the columns' own values, and the correlations of their normal scores."""
    root = copula_root(normal_scores(rows), n_trials, rng)
    ones = np.ones(root.shape[1])
    return lambda count: with_values(root @ straight_tables(ones, len(rows), count, rng), rows)


def flat_null(standard: np.ndarray, rng: np.random.Generator) -> Draw | None:
    """Tables like a line or a sheet that is not Gaussian, if the rows could be one; otherwise None.

    Such rows are flat as they stand, yet their ranks bend. They are a linear mixture of independent
    sources, so shuffling each source by itself gives another table of their kind.
    """
    frame = Frame.of(standard)
    sources, mixing = frame.enter(standard), frame.axes.T.copy()
    if len(sources) == 1:
        return None

    # A sheet's sides need not lie along its principal components, but independent components find them.
    variances = sources.var(axis=1)
    count = max(2, np.sum(variances > SHEET_SHARE))
    spread = np.sqrt(variances[:count, None])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # a disc has no best rotation
        _, rotation, sides = fastica(
            (sources[:count] / spread).T, whiten=False, fun="cube", w_init=np.eye(count), max_iter=50
        )
    if _is_flat_sheet(sides, sources[: count + 2]):
        sources[:count] = sides.T
        mixing[:, :count] = mixing[:, :count] @ (spread * rotation.T)
    elif not _is_uneven_line(sources):
        return None

    def draw(n_tables: int) -> np.ndarray:
        tables = mixing @ rng.permuted(np.broadcast_to(sources, (n_tables, *sources.shape)), axis=-1)
        return tables / tables.std(axis=-1, keepdims=True)

    return draw


def _is_flat_sheet(sides: np.ndarray, components: np.ndarray) -> bool:
    """Whether the two evenest of these standard columns fill a square, over which no component bows."""
    n_rows = len(sides)
    plane = sides[:, kurtosis(sides).argsort()[:2]]
    even = kurtosis(plane).max() < EVEN

    # Rows that fill a square of area 12 lie √(3 / n) from their nearest neighbours, give or take a share
    # 0.5 / √n of that. Rows along a curve lie closer.
    spacing = KDTree(plane).query(plane, k=[2])[0].mean()
    filled = spacing > np.sqrt(3 / n_rows) * (1 - 0.75 / np.sqrt(n_rows))

    u, v = plane.T
    bows = np.corrcoef([u * u, u * v, v * v], components)[:3, 3:]
    return even and filled and np.abs(bows).max() < MAX_BOW / np.sqrt(n_rows)


def _is_uneven_line(components: np.ndarray) -> bool:
    """Whether the first component has twice the variance of the second, and is plainly not normal."""
    first, second = components[:2]
    return first.var() > 2 * second.var() and shapiro(first[:1000]).pvalue < 0.001


def fill_straight(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Fill each gap with one of its column's values, drawn as if the table were straight.

    A gap takes its value from the row of a copula table for which the other cells predict the same.
    Filled cells can then hide a curve but not make one, as means would.
    """
    filled, gaps = rows.copy(), np.isnan(rows)
    if not gaps.any():
        return filled
    for column, gap in zip(filled.T, gaps.T, strict=True):
        column[gap] = rng.choice(column[~gap], gap.sum())
    ridge = rows.shape[1] * np.eye(rows.shape[1])
    for _ in range(2 * ROUNDS):
        scores = normal_scores(filled)
        donors = np.hstack([*copula_null(scores, rng, DONOR_TABLES)(DONOR_TABLES)]).T
        weights = np.linalg.inv(donors.T @ donors + ridge)
        np.fill_diagonal(weights, 0)  # column j of these now predicts column j of a table, up to a factor
        for j in np.flatnonzero(gaps.any(axis=0)):
            gap = gaps[:, j]
            donor = _nearest(donors @ weights[:, j], scores[gap] @ weights[:, j], rng)
            places = np.sort(scores[:, j]).searchsorted(donors[donor, j])
            filled[gap, j] = np.sort(filled[:, j])[places]
            scores[gap, j] = donors[donor, j]
    return filled


def _nearest(offered: np.ndarray, wanted: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each wanted value, the position of a random one among its equals and the nearest on either side."""
    order = offered.argsort(kind="stable")
    below = offered[order].searchsorted(wanted - TIE) - 1
    above = offered[order].searchsorted(wanted + TIE)
    return order.take(rng.integers(below, above + 1), mode="clip")
