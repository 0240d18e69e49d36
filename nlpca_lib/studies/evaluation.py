"""Repeated nested cross-validation of every reduction with every classifier; each shortcut is a switch."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.utils.validation import check_array, check_consistent_length

from .candidates import list_candidates, predict_candidates, reduce_rows
from .grid import METRICS, Grid
from .pipelines import CLASSIFIERS, REDUCTIONS
from .splits import MIN_FOLDS, assign_folds, link_rows


@dataclass(frozen=True)
class Protocol:
    """How a grid is scored. The defaults are leak-free: no test row touches anything fitted or chosen.

    Attributes
    ----------
    folds, repeats : int
        Each repeat deals the rows into `folds` stratified folds, and each fold is the test set once.
    dimensions : sequence of int
        Dimensions to choose from, each cut down to what a reduction can give.
    metric : {"accuracy", "balanced_accuracy"}
        The score by which dimension and width are chosen.
    standardise : bool
        Whether each column is scaled to unit variance before it is reduced.
    tune_on_test : bool
        Shortcut: choose dimension and width by their score on the test rows.
    class_mean_imputation : bool
        Shortcut: before the split, fill each gap with the mean of its row's own class.
    reduce_before_split : bool
        Shortcut: fit the scaling and the reduction on all rows, with their labels.
    split_repeated_rows : bool
        Shortcut: let identical rows fall on both sides of a split.
    """

    folds: int = 5
    repeats: int = 2
    dimensions: Sequence[int] = (2, 3, 4)
    metric: str = "accuracy"
    standardise: bool = True
    tune_on_test: bool = False
    class_mean_imputation: bool = False
    reduce_before_split: bool = False
    split_repeated_rows: bool = False

    def __post_init__(self) -> None:
        if self.folds < MIN_FOLDS:
            raise ValueError(f"folds must be at least {MIN_FOLDS}; got {self.folds}.")
        if self.repeats < 1:
            raise ValueError(f"repeats must be at least 1; got {self.repeats}.")
        if min(self.dimensions, default=0) < 1:
            raise ValueError(f"dimensions must list whole numbers of at least 1; got {self.dimensions}.")
        if self.metric not in METRICS:
            raise ValueError(f"metric must be one of {', '.join(METRICS)}; got {self.metric!r}.")


def evaluate(
    X: ArrayLike,
    y: ArrayLike,
    protocol: Protocol | None = None,
    *,
    reductions: Sequence[str] = REDUCTIONS,
    classifiers: Sequence[str] = CLASSIFIERS,
    groups: ArrayLike | None = None,
    random_state: int | None = 0,
    progress: Callable[[list], Iterable] = iter,
) -> Grid:
    """Score every reduction with every classifier, and the two baselines, on the same splits.

    Each training set chooses dimension and width by holding out each of its own folds in turn and
    refitting everything on the rest. The fit that leaves out folds i and j serves twice: its score on j
    chooses for test fold i, and its score on i chooses for test fold j.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_columns)
        NaN marks a gap. Time grows with the square of the rows: subsample past a few thousand.
    y : array-like of shape (n_rows,)
    protocol : Protocol, optional
        By default, leak-free.
    reductions, classifiers : sequence of str
        Labels, as in `make_pipeline`.
    groups : array-like of shape (n_rows,), optional
        Rows of one group, such as one patient's visits, stay in one fold.
    random_state : int or None, default=0
        Seeds the splits and every estimator.
    progress : callable, optional
        Wraps the list of fits to make, as `tqdm` does.

    Examples
    --------
    >>> from nlpca_lib import load_dataset
    >>> grid = evaluate(*load_dataset("thyroid"), reductions=["LDA"], classifiers=["PNN"])
    >>> grid.difference(("LDA", "PNN"), ("none", "majority")).low > 0
    True
    """
    protocol = protocol or Protocol()
    rows, codes = _check_table(X, y, groups)
    n_classes = codes.max() + 1
    candidates = list_candidates(reductions, classifiers, protocol.dimensions, rows.shape, n_classes)
    links = link_rows(None if protocol.split_repeated_rows else rows, groups, len(rows))
    fold_of = assign_folds(codes, links, protocol.folds, protocol.repeats, random_state)
    folds = fold_of.max() + 1
    if protocol.class_mean_imputation:
        rows = fill_with_class_means(rows, codes)

    def reduce_on(train: np.ndarray) -> dict[str, np.ndarray]:
        return reduce_rows(rows, codes, train, candidates, protocol.standardise, random_state)

    leaked = reduce_on(np.ones(len(rows), dtype=bool)) if protocol.reduce_before_split else None
    held_out = [*combinations(range(folds), 1), *combinations(range(folds), 2)]
    if protocol.tune_on_test:
        held_out = held_out[:folds]

    in_fold = fold_of[:, None, :] == np.arange(folds)[:, None]  # (repeats, folds, n_rows)
    members = in_fold[..., None] * np.eye(n_classes)[codes]  # and one more axis, for the row's class
    test_hits, inner_hits = np.zeros((2, protocol.repeats, folds, len(candidates), n_classes))
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for repeat, held in progress([(r, held) for r in range(protocol.repeats) for held in held_out]):
            train = ~np.isin(fold_of[repeat], held)
            predicted = predict_candidates(leaked or reduce_on(train), codes, train, candidates, random_state)
            hits = (predicted == codes[~train]) @ members[repeat][np.ix_(held, ~train)]
            if len(held) == 1:
                test_hits[repeat, held] = hits
            else:
                inner_hits[repeat, held] += hits[::-1]

    shape = (protocol.repeats * folds, len(candidates), n_classes)
    sizes = members.sum(axis=2).reshape(-1, n_classes)
    test = (test_hits.reshape(shape), sizes)
    choosing = test if protocol.tune_on_test else (inner_hits.reshape(shape), np.bincount(codes) - sizes)
    return Grid(candidates, in_fold, test, choosing, protocol.metric)


def fill_with_class_means(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each gap filled with its column's mean in its row's class. This writes the label into the row."""
    frame = pd.DataFrame(X)
    return frame.fillna(frame.groupby(y).transform("mean")).to_numpy()


def _check_table(X: ArrayLike, y: ArrayLike, groups: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """The rows as floats, and the labels as 0, 1, ... in sorted order."""
    rows = check_array(X, dtype=np.float64, ensure_all_finite="allow-nan")
    check_consistent_length(rows, y, groups)
    codes, classes = pd.factorize(np.asarray(y), sort=True)
    if codes.min() < 0:
        raise ValueError(f"{np.sum(codes < 0)} row(s) have no label: leave them out.")
    if len(classes) < 2:
        raise ValueError(f"There must be at least two classes; every row is {classes[0]!r}.")
    return rows, codes
