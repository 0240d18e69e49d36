"""Stratified folds that keep linked rows together."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold

MIN_FOLDS = 3  # one to test, one to choose settings on, one to train


def link_rows(X: np.ndarray | None, groups: ArrayLike | None, n_rows: int) -> np.ndarray:
    """One number per row, shared by rows that are identical in X or in one group, directly or by a chain.

    Either may be None. A row whose group is missing is linked to no other by its group.
    """
    keys = [np.arange(n_rows)]
    if X is not None:
        keys.append(np.unique(np.where(np.isnan(X), np.inf, X), axis=0, return_inverse=True)[1])
    if groups is not None:
        codes = pd.factorize(pd.Series(groups))[0]
        keys.append(np.where(codes < 0, n_rows + keys[0], codes))
    first_with_key = []
    for key in keys:
        _, first, inverse = np.unique(key, return_index=True, return_inverse=True)
        first_with_key.append(first[inverse])
    ends = (np.tile(keys[0], len(keys)), np.concatenate(first_with_key))
    return connected_components(coo_array((np.ones(len(ends[0])), ends), shape=(n_rows, n_rows)))[1]


def assign_folds(
    codes: np.ndarray, links: np.ndarray, folds: int, repeats: int, random_state: int | None
) -> np.ndarray:
    """The fold of each row in each repeat, of shape (repeats, n_rows).

    A table too small for `folds` folds gets as many as it can fill.
    """
    most = min(len(np.unique(links)), np.bincount(codes).max())
    if most < MIN_FOLDS:
        raise ValueError(
            f"Too few rows to cross-validate: it takes {MIN_FOLDS} distinct rows or groups, "
            f"and a class of {MIN_FOLDS} rows."
        )
    splitter = StratifiedGroupKFold(
        min(folds, most), shuffle=True, random_state=np.random.RandomState(random_state)
    )
    assigned = np.empty((repeats, len(codes)), dtype=int)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # the scores allow for absent classes
        for fold_of in assigned:
            for fold, (_, test) in enumerate(splitter.split(codes, codes, links)):
                fold_of[test] = fold
    return assigned
