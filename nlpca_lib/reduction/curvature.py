"""Is a curve real? Compare what it gains over a line with its gain on straight Gaussian tables."""

from dataclasses import replace

import numpy as np

from .autoencoder import Recipe, search
from .modes import Frame, sample_rows

QUICK_COLUMNS = 3  # principal components that the quick fit sees, beyond one for each code
GATE_ROWS = 300
GATE_BATCHES = (4, 15)  # null tables; beating all 19 is a test at the 5% level
CLEAR = 2.5  # a gain this many times the largest of the first batch needs no second batch


def quick_recipe(rows: int, n_codes: int = 1) -> Recipe:
    """A small, penalised, briefly trained network.

    The test is valid for any fit, however rough, that treats the data and the null tables alike.
    """
    recipe = Recipe(hidden=(2,), restarts=6, penalty=0.05 / rows, max_iter=20, tol=1e-3)
    return recipe if n_codes == 1 else replace(recipe, hidden=(n_codes + 1,), n_codes=n_codes)


def straight_tables(variances: np.ndarray, rows: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Gaussian tables (count, columns, rows) whose uncorrelated columns have exactly these variances.

    Gaussian data of any covariance, given their sample covariance, are distributed exactly like these
    in their principal axes. The test is therefore exact at every size.
    """
    noise = rng.standard_normal((count, rows, len(variances)))
    basis, triangle = np.linalg.qr(noise - noise.mean(axis=1, keepdims=True))
    signs = np.sign(np.diagonal(triangle, axis1=1, axis2=2))
    return (signs * np.sqrt(rows * variances))[..., None] * basis.mT


def gains(tables: np.ndarray, recipe: Recipe, rng: np.random.Generator) -> np.ndarray:
    """Share of each table's variance that the curve explains and the leading components do not.

    The tables hold principal components, scaled to a total variance of one.
    """
    results, kept = search(tables, recipe, rng)
    errors = np.choose(kept, [result.error for result in results])
    return np.mean(tables[:, recipe.n_codes :] ** 2, axis=-1).sum(axis=-1) - errors


def passes_gate(rows: np.ndarray, n_codes: int, rng: np.random.Generator) -> tuple[bool, float, np.ndarray]:
    """The test at the 5% level, stopped once its answer is plain: (curved, the gain, the null gains)."""
    sample = sample_rows(rows, GATE_ROWS, rng)
    x = Frame.of(sample, n_codes + QUICK_COLUMNS).enter(sample)
    if len(x) <= n_codes:  # a line already explains everything
        return False, 0.0, np.empty(0)
    recipe = quick_recipe(len(sample), n_codes)
    first, second = (straight_tables(x.var(axis=1), len(sample), count, rng) for count in GATE_BATCHES)
    gain, *null = gains(np.concatenate([x[None], first]), recipe, rng)
    if max(*null, 0) < gain < CLEAR * max(null):
        null.extend(gains(second, recipe, rng))
    return bool(gain > max(*null, 0)), float(gain), np.array(null)
