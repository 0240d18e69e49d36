"""Choose the rows of a table that count as separate evidence."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist


def one_per_group(groups: ArrayLike | None, n_rows: int, rng: np.random.Generator) -> np.ndarray:
    """Positions of one random row of each group, shuffled. A row whose group is missing stands alone."""
    order = rng.permutation(n_rows)
    if groups is None:
        return order
    keys = pd.Series(groups)
    if len(keys) != n_rows:
        raise ValueError(f"groups needs one entry for each of the {n_rows} rows; got {len(keys)}.")
    keys = keys.iloc[order]
    counted = keys.isna() | ~keys.duplicated()
    return order[counted.to_numpy()]


def without_copies(rows: np.ndarray) -> np.ndarray:
    """Positions, in order, of the rows that are not copies of an earlier one.

    In columns of few values different people can give the same row, and dropping those would hollow out
    the table. Where that happens, rows that differ in just one cell occur too. Such rows keep their repeats,
    thinned by as much as the others are copied.
    """
    comparable = np.nan_to_num(rows, nan=np.inf)  # so that a gap equals a gap
    distinct, kind, counts = np.unique(comparable, axis=0, return_inverse=True, return_counts=True)
    if counts.max() == 1:
        return np.arange(len(rows))
    cells_apart = np.rint(cdist(distinct, distinct, "hamming") * rows.shape[1])
    crowded = np.any(cells_apart == 1, axis=1)
    copies = counts.min() if crowded.all() else counts[~crowded].mean()
    allowed = np.where(crowded, np.rint(counts / copies).clip(1), 1)
    seen_before = pd.Series(kind).groupby(kind).cumcount()
    return np.flatnonzero(seen_before < allowed[kind])


def independent_rows(
    rows: np.ndarray, groups: ArrayLike | None, limit: int, rng: np.random.Generator
) -> np.ndarray:
    """Positions of at most `limit` rows, none of them empty, a copy, or in the group of another."""
    chosen = one_per_group(groups, len(rows), rng)
    empty = np.isnan(rows).all(axis=1)
    chosen = chosen[~empty[chosen]][: 4 * limit]  # enough to leave `limit` if each row is there four times
    if len(chosen):
        chosen = chosen[without_copies(rows[chosen])]
    return rng.permutation(chosen)[:limit]
