"""Fit many simple curves by regression, and pick the most unusual.

Every function takes a stack of tables, of shape (tables, columns, rows), whose columns are standardised.
"""

from typing import NamedTuple

import numpy as np

COMPONENTS = 4  # leading principal components that curves follow or go round
SQUASH = 0.7  # powers are of tanh(0.7 u), so that a far row counts little more than a near one
TINY = 1e-9


class Bends(NamedTuple):
    """What some curves gain. Each field has the shape (tables, curves)."""

    removed: np.ndarray  # the share of some scatter that the curve removes
    anyway: np.ndarray  # the share that it would remove from an endless Gaussian table
    scatter: np.ndarray  # that scatter, as a share of the whole variance


def measure_bends(tables: np.ndarray, least_loop: float = 0) -> Bends:
    """Arches along the components, arches and waves along the columns, and loops.

    A loop that removes less than `least_loop` counts as no more unusual than one that removes just that.
    """
    n_columns, n_rows = tables.shape[1:]
    variances, axes = np.linalg.eigh(tables @ tables.mT / n_rows)
    variances = variances[:, -COMPONENTS:].clip(TINY)
    components = axes[..., -COMPONENTS:].mT @ tables / np.sqrt(variances[..., None])

    arches = _polynomials(components, tables, degree=2)
    waves = _polynomials(tables, tables, degree=4)
    loops = _loops(components, variances / n_columns, least_loop)
    return Bends(*np.concatenate([*arches, *waves, loops], axis=-1))


def _polynomials(u: np.ndarray, x: np.ndarray, degree: int) -> list[Bends]:
    """Regress all the columns x on a polynomial in each standard score u, for each degree from 2 up."""
    n_columns, n_rows = x.shape[1:]

    # Each row's scatter about the line in u is |x - slopes u|² = |x|² - 2 u slopes·x + u² |slopes|².
    slopes = u @ x.mT / n_rows
    steepness = np.vecdot(slopes, slopes)[..., None]
    scatter = np.sum(x * x, axis=1, keepdims=True) - u * (2 * slopes @ x - u * steepness)
    share = scatter.mean(axis=-1) / n_columns

    power = squashed = np.tanh(SQUASH * u)
    terms = [np.ones(n_rows), u]
    removed = np.zeros_like(share)
    bends = []
    for _ in range(2, degree + 1):
        # Gram-Schmidt: keep the part of the next power that the earlier terms lack, with variance one.
        term = power = power * squashed
        for earlier in terms:
            term = term - earlier * np.vecdot(term, earlier)[..., None] / n_rows
        term /= np.sqrt(np.vecdot(term, term)[..., None] / n_rows + TINY)
        terms.append(term)

        coefficients = term @ x.mT / n_rows
        explained = np.sum(coefficients**2, axis=-1)
        # Judge a term by the scatter where it is large, so that a fan or heavy tails do not pass for a bend.
        local_scatter = np.vecdot(term * term, scatter) / n_rows
        removed = removed + explained / (local_scatter + TINY)
        bends.append(Bends(removed, np.zeros_like(share), share))
    return bends


def _loops(components: np.ndarray, shares: np.ndarray, least: float) -> Bends:
    """A circle in each plane of two standard components, whose variance there is 2."""
    first, second = np.triu_indices(components.shape[1], 1)
    radius = np.sqrt(components[:, first] ** 2 + components[:, second] ** 2).mean(axis=-1)
    removed = np.maximum(radius**2 / 2, least)
    anyway = np.full_like(radius, np.pi / 4)  # Gaussian rows have a mean radius of √(π/2)
    return Bends(removed, anyway, shares[:, first] + shares[:, second])


def strongest_gains(bends: Bends) -> np.ndarray:
    """For each table, the gain of its most unusual curve, put on the scale of the first table's.

    By chance alone some curves gain more than others, so each is judged against its own kind in all tables.
    """
    size = np.sqrt(bends.removed)  # squares have long tails, and roots are nearer normal
    mean = size.mean(axis=0)
    spread = size.std(axis=0) + np.sqrt(TINY)
    z = (size - mean) / spread

    # What the first table's best curve would have to remove to be as unusual as each table's best.
    best = z[0].argmax()
    removed = (mean[best] + spread[best] * z.max(axis=1)).clip(0) ** 2
    return bends.scatter[0, best] * (removed - bends.anyway[0, best])
