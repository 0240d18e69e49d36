"""Sums of values under Gaussian windows, Σ_i β_i(x) values_i: all the work of a PNN or a GRNN."""

import numpy as np

from .distances import distance_factors, product_tiles
from .kernels import exp_in_place, gaussian
from .threads import one_blas_thread

MIN_SCREENED_PAIRS = 10**6  # of a query and a training row; with fewer, two passes save nothing
MIN_SINGLE_EXPONENT = -60.0
FEW_COLUMNS = 4


def _weighted_sums(windows: np.ndarray, values: np.ndarray) -> np.ndarray:
    """``windows @ values``. A few columns are faster one at a time, if each lies together in memory."""
    return windows @ values if values.shape[1] > FEW_COLUMNS else np.matvec(windows, values.T).T


@one_blas_thread()
def window_sums(
    queries: np.ndarray,
    X: np.ndarray,
    values: np.ndarray,
    sigmas: np.ndarray,
    groups: tuple[np.ndarray, np.ndarray] | None = None,
) -> np.ndarray:
    """The sums at every width from one set of distances, of shape (n_sigmas, n_queries, n_values).

    Each query's sums carry a factor that makes its nearest row count 1. So nothing underflows, and the
    factor cancels in a ratio such as Eq. (5.5). With ``groups``, those of the queries and those of X, a query
    ignores the rows of its own group.
    """
    values = np.asfortranarray(values)
    sums = np.empty((len(sigmas), len(queries), values.shape[1]))
    left, right = distance_factors(queries, X)
    # The query's own |a|² is left out: far from X it would drown the differences that matter.
    for rows, distances in product_tiles(left[:, :-1], right[:-1]):
        if groups is not None:
            query_groups, row_groups = groups
            distances[query_groups[rows, None] == row_groups] = np.inf
        distances -= distances.min(axis=1, keepdims=True)
        for index, sigma in enumerate(sigmas):
            sums[index, rows] = _weighted_sums(exp_in_place(-gaussian(sigma).gamma * distances), values)
    return sums


def clearly_largest(queries: np.ndarray, X: np.ndarray, values: np.ndarray, sigma: float) -> np.ndarray:
    """Which of each query's sums is the largest, where quick bounds settle that, and otherwise -1."""
    if len(queries) * len(X) < MIN_SCREENED_PAIRS:
        return np.full(len(queries), -1)
    low, high = window_sum_bounds(queries, X, values / values.max(), sigma)
    beaten = high < low.max(axis=1, keepdims=True)
    settled = np.sum(~beaten, axis=1) == 1
    return np.where(settled, low.argmax(axis=1), -1)


@one_blas_thread()
@np.errstate(over="ignore", invalid="ignore")
def window_sum_bounds(
    queries: np.ndarray, X: np.ndarray, values: np.ndarray, sigma: float
) -> tuple[np.ndarray, np.ndarray]:
    """Bounds below and above the sums, for values in [0, 1], from single precision in half the time.

    Where that overflows, the bounds are infinite or NaN.
    """
    left, right = distance_factors(queries, X)
    gamma = gaussian(sigma).gamma
    single_values = np.asfortranarray(values, np.float32)
    sums = np.empty((len(queries), values.shape[1]))
    for rows, exponents in product_tiles(left.astype(np.float32), (-gamma * right).astype(np.float32)):
        sums[rows] = _weighted_sums(exp_in_place(exponents, MIN_SINGLE_EXPONENT), single_values)
    # A sum of k terms errs by at most k·eps of their size: once in each exponent, and once over X.
    size = gamma * (np.sqrt(left[:, -1:]) + np.sqrt(right[-2].max())) ** 2
    factor = np.exp(np.finfo(np.float32).eps * (len(right) * size + len(X) + 8))
    floor = len(X) * np.exp(MIN_SINGLE_EXPONENT)
    return sums / factor - floor, (sums + floor) * factor
