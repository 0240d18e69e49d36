"""Is a curve real? Compare what it gains over a line with its gain on straight Gaussian tables."""

from functools import partial

import numpy as np
from scipy.special import betaincinv

from .fit import Recipe, search
from .modes import Frame, shuffled_sample
from .trainers import Heat, fast_solver

QUICK_COLUMNS = 3  # principal components that the quick fit sees, beyond one for each code
NO_GAIN = 1e-9  # gains this small are rounding error
TEST_ROWS = 300
# Beating 19 null tables is a test at the 5% level. They are drawn in batches of (tables, margin), and a
# gain that beats the largest so far by the factor `margin` is accepted without drawing the rest.
NULL_BATCHES = ((4, 2.5), (5, 1.6), (10, 1.0))


def quick_recipe(rows: int, n_codes: int = 1) -> Recipe:
    """A small, penalised, briefly trained network.

    The test is valid for any fit, however rough, that treats the data and the null tables alike.
    Several codes are not nested here: the question is only whether together they leave the flat.
    """
    return Recipe(
        solver=partial(fast_solver, tol=5e-4),
        heats=[Heat(8, 100, 3), Heat(2, rows, 4), Heat(1, rows, 8)],
        penalty=0.07 / rows,
        hidden=[n_codes + 2],
        restarts=8,
        prefilter=n_codes + QUICK_COLUMNS,
        n_codes=n_codes,
    )


def whiten(tables: np.ndarray) -> np.ndarray:
    """From tables (count, rows, columns), tables (count, columns, rows) of uncorrelated standard columns."""
    basis, triangle = np.linalg.qr(tables - tables.mean(axis=1, keepdims=True))
    signs = np.sign(np.linalg.diagonal(triangle))
    return np.sqrt(tables.shape[1]) * signs[..., None] * basis.mT


def straight_tables(variances: np.ndarray, rows: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Gaussian tables (count, columns, rows) whose uncorrelated columns have exactly these variances.

    Gaussian data of any covariance, given their sample covariance, are distributed exactly like these
    in their principal axes. The test is therefore exact at every size.
    """
    return np.sqrt(variances)[:, None] * whiten(rng.standard_normal((count, rows, len(variances))))


def network_gains(tables: np.ndarray, recipe: Recipe, rng: np.random.Generator) -> np.ndarray:
    """Share of each table's variance that the curve explains and the leading components do not.

    The tables hold principal components, scaled to a total variance of one.
    """
    errors = [kept.unexplained for kept in search(tables, recipe, rng)]
    return np.mean(tables[:, recipe.n_codes :] ** 2, axis=-1).sum(axis=-1) - errors


def ordinary_rows(rows: np.ndarray, width: int, rng: np.random.Generator) -> np.ndarray:
    """A sample of the rows without copies, and without the one or few that lie wildly far from the rest."""
    sample = shuffled_sample(rows, TEST_ROWS, rng)
    x = Frame.of(sample, width).enter(sample)
    distinct = np.sort(np.unique(x.round(9), axis=1, return_index=True)[1])
    sample, (columns, n) = sample[distinct], x[:, distinct].shape
    if n <= 2 * columns:
        return sample
    # In a Gaussian table a row's leverage has a beta distribution, and one table in 100 exceeds this bound.
    leverage = np.sum(whiten(x.T[None, distinct])[0] ** 2, axis=0) / (n - 1)
    bound = betaincinv(columns / 2, (n - columns - 1) / 2, 1 - 0.01 / n)
    return sample[leverage <= max(bound, np.sort(leverage)[-2 - n // 100])]


def is_curved(rows: np.ndarray, n_codes: int, rng: np.random.Generator) -> tuple[bool, float, np.ndarray]:
    """The test at the 5% level, stopped once its answer is plain: (curved, the gain, the null gains)."""
    sample = ordinary_rows(rows, n_codes + QUICK_COLUMNS, rng)
    x = Frame.of(sample, n_codes + QUICK_COLUMNS).enter(sample)
    if len(x) <= n_codes:  # a line already explains everything
        return False, 0.0, np.empty(0)
    recipe = quick_recipe(len(sample), n_codes)
    found: list[float] = []  # the data's gain, then the null tables'
    for count, margin in NULL_BATCHES:
        tables = straight_tables(x.var(axis=1), len(sample), count, rng)
        found.extend(network_gains(tables if found else np.concatenate([x[None], tables]), recipe, rng))
        gain, bar = found[0], max(*found[1:], NO_GAIN)
        if gain <= bar or gain > margin * bar:
            break
    return bool(gain > bar), float(gain), np.array(found[1:])
