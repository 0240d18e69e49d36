"""Stratified folds that keep linked rows together, the one loop over them, and their intervals."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import stdtrit
from sklearn.model_selection import StratifiedGroupKFold

from ..numerics.workers import Workers
from .intervals import Interval, corrected_interval, effective_rows, wilson_interval

MIN_FOLDS = 3  # one to test, one to choose settings on, one to train

Split = tuple[np.ndarray, np.ndarray]  # positions of the training rows, and of the held-out rows
Result = TypeVar("Result")


@dataclass(frozen=True)
class Folds:
    """What `deal_folds` returns. It yields each ``(train, test)``, so it serves as scikit-learn's ``cv``.

    Attributes
    ----------
    fold_of : ndarray of shape (repeats, n_rows)
    classes, links : ndarray of shape (n_rows,)
        A number for each row's class, and one that it shares with its group and its copies.
    distinct : ndarray of bool, shape (n_rows,)
        False for a row that only repeats an earlier one.
    """

    fold_of: np.ndarray
    classes: np.ndarray
    links: np.ndarray
    distinct: np.ndarray

    @property
    def count(self) -> int:
        """Folds in each repeat."""
        return int(self.fold_of.max()) + 1

    def __iter__(self) -> Iterator[Split]:
        return (self.rows(repeat, held) for repeat, held in self.holding_out(1))

    def holding_out(self, size: int) -> list[tuple[int, tuple[int, ...]]]:
        """Each repeat, with each way to hold out `size` of its folds."""
        choices = list(combinations(range(self.count), size))
        return [(repeat, held) for repeat in range(len(self.fold_of)) for held in choices]

    def rows(self, repeat: int, held: tuple[int, ...]) -> Split:
        """The rows outside these folds of one repeat, and the rows inside them."""
        inside = np.isin(self.fold_of[repeat], held)
        return np.flatnonzero(~inside), np.flatnonzero(inside)

    def map(
        self,
        function: Callable[..., Result],
        splits: Iterable[tuple] | None = None,
        n_jobs: int = 1,
        progress: Callable[[list], Iterable] = iter,
    ) -> list[Result]:
        """``function(train, test)`` for every split in order, or ``function(*split)`` for those given."""
        workers, steps = Workers(n_jobs), list(self if splits is None else splits)
        futures = [workers.submit(function, *step) for step in progress(steps)]
        return [future.result() for future in futures]

    def interval(self, values: ArrayLike, level: float = 0.95) -> Interval:
        """The mean of one value for each split, with an interval that allows for their overlap."""
        return corrected_interval(values, 1 / (self.count - 1), level)

    def effective_rows(self, balanced: bool = False, among: np.ndarray | None = None) -> float:
        """The independent rows that a score on all rows, or on those that `among` marks, is worth."""
        counted = self.distinct if among is None else self.distinct & among
        return effective_rows(self.links[counted], self.classes[counted] if balanced else None)

    def score_interval(
        self, values: ArrayLike, level: float = 0.95, balanced: bool = False, among: np.ndarray | None = None
    ) -> Interval:
        """As `interval`, for a share such as an accuracy or an AUC, which lies between 0 and 1.

        Splits can agree by luck, so it is never narrower than the number of patients allows.
        """
        if np.min(values) < 0 or np.max(values) > 1:
            raise ValueError(
                "A score lies between 0 and 1. For a difference or a percentage, use `interval`."
            )
        overlapping = self.interval(values, level)
        least = wilson_interval(overlapping.mean, self.effective_rows(balanced, among), level)
        return overlapping.holding(least).clipped(0, 1)

    def difference_interval(
        self, values: ArrayLike, by_row: np.ndarray, level: float = 0.95, balanced: bool = False
    ) -> Interval:
        """As `interval`, for a difference of two accuracies; `by_row` is its mean on each row.

        It is never narrower than the spread between patients allows. Two more disagreements are assumed,
        one each way, so that two methods which always agreed are not called certainly equal.
        """
        overlapping = self.interval(values, level)
        strata = self.classes if balanced else np.zeros_like(self.classes)
        sizes = np.bincount(strata)
        departures = (by_row - (np.bincount(strata, by_row) / sizes)[strata]) / (len(sizes) * sizes[strata])
        n_rows = self.effective_rows(balanced)
        variance = np.sum(np.bincount(self.links, departures) ** 2) + 2 / n_rows**2
        mean, reach = overlapping.mean, stdtrit(max(n_rows - 1, 1), (1 + level) / 2) * np.sqrt(variance)
        return overlapping.holding(Interval(mean, mean - reach, mean + reach)).clipped(-1, 1)


def deal_folds(
    X: ArrayLike | None,
    y: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    folds: int = 5,
    repeats: int = 2,
    random_state: int | None = 0,
) -> Folds:
    """Deal the rows into folds, `repeats` times over. A small table gets fewer folds, down to three.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_columns), or None
        Identical rows stay in one fold. None lets them part, which leaks.
    y : array-like of shape (n_rows,), optional
        Every fold gets about the same share of each class.
    groups : array-like of shape (n_rows,), optional
        Rows of one group, such as one patient's visits, stay in one fold.
    folds, repeats : int
    random_state : int or None, default=0

    Examples
    --------
    >>> folds = deal_folds(np.arange(12)[:, None], groups=np.arange(12) // 2, folds=3, repeats=1)
    >>> folds.map(lambda train, test: (len(train), len(test)))
    [(8, 4), (8, 4), (8, 4)]
    """
    rows = None if X is None else np.asarray(X, dtype=float)
    labels = np.zeros(len(np.asarray(X))) if y is None else np.asarray(y)
    classes = pd.factorize(labels, sort=True)[0]
    links = link_rows(rows, groups, len(classes))
    copies = pd.DataFrame({"row": link_rows(rows, None, len(classes)), "class": classes}).duplicated()
    fold_of = assign_folds(classes, links, folds, repeats, random_state)
    return Folds(fold_of, classes, links, ~copies.to_numpy())


def link_rows(X: np.ndarray | None, groups: ArrayLike | None, n_rows: int) -> np.ndarray:
    """One number per row, shared by rows that are identical in X or in one group, directly or by a chain.

    Either may be None. A row whose group is missing is linked to no other by its group.
    """
    rows = np.arange(n_rows)
    copy = rows
    if X is not None:
        copy = np.unique(np.where(np.isnan(X), np.inf, X), axis=0, return_inverse=True)[1]
    group = pd.factorize(pd.Series(groups, dtype=object))[0]
    grouped = np.flatnonzero(group >= 0)
    # A graph joins each row to a node for its values, and to one for its group.
    ends = np.append(rows, grouped), np.append(n_rows + copy, 2 * n_rows + group[grouped])
    graph = coo_array((np.ones(len(ends[0])), ends), shape=(3 * n_rows, 3 * n_rows))
    return connected_components(graph)[1][:n_rows]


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
