"""Repeated nested cross-validation of every reduction with every classifier; each shortcut is a switch."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import call
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_array, check_consistent_length

from ..reduction.nlpca import NLPCA
from .adjustment import covariate_mask
from .candidates import Candidate, Inputs, list_candidates, predict_candidates, reduce_rows
from .grid import METRICS, Grid
from .methods import Method, name_of
from .pipelines import BASELINES, CLASSIFIERS, FOREST, REDUCTIONS, make_preparation, reduction_of
from .splits import MIN_FOLDS, Folds, deal_folds

NO_GUESS = -1  # is no class, so a candidate that did not rehearse is never right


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
        The score by which dimension and width are chosen. For balanced accuracy, every classifier is also
        fitted with each class weighing the same.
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

    @property
    def balanced(self) -> bool:
        """Whether every class weighs the same, in fitting and in choosing."""
        return self.metric == "balanced_accuracy"


def evaluate(
    X: ArrayLike,
    y: ArrayLike,
    protocol: Protocol | None = None,
    *,
    reductions: Sequence[Method] = REDUCTIONS,
    classifiers: Sequence[Method] = CLASSIFIERS,
    baselines: Sequence[Method] = BASELINES,
    groups: ArrayLike | None = None,
    adjust: Sequence[str | int] = (),
    random_state: int | None = 0,
    n_jobs: int = 1,
    progress: Callable[[list], Iterable] = iter,
) -> Grid:
    """Score every reduction with every classifier, and the baselines, on the same splits.

    Each training set chooses dimension and width by holding out each of its own folds in turn and
    refitting everything on the rest. The fit that leaves out folds i and j serves twice: its score on j
    chooses for test fold i, and its score on i chooses for test fold j. NLPCA alone, which is slow
    and sees no label, is fitted once to the whole training set, and only the classifiers behind it again.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_columns)
        NaN marks a gap. Time grows with the square of the rows: subsample past a few thousand.
    y : array-like of shape (n_rows,)
    protocol : Protocol, optional
        By default, leak-free.
    reductions, classifiers : sequence of methods
        Each is a label, as in `make_pipeline`, or ``(name, estimator)`` for any scikit-learn estimator, or
        ``(name, estimator, grid)``. A grid, such as ``{"C": [1, 10]}``, is tuned as the dimension is.
    baselines : sequence of methods, default=("logistic", "majority")
        Classifiers to score on the unreduced table. "forest" adds a random forest, which no training set
        can pick.
    groups : array-like of shape (n_rows,), optional
        Rows of one group, such as one patient's visits, stay in one fold.
    adjust : sequence of str or int, optional
        Columns of covariates, taken out of the other columns in every fit.
    random_state : int or None, default=0
        Seeds the splits and every estimator.
    n_jobs : int, default=1
        Processes to use. The result does not depend on it.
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
    rows, labels = _check_table(X, y, groups)
    covariates = np.flatnonzero(covariate_mask(X, adjust)).tolist() if len(adjust) else []
    shape, n_classes = (len(rows), rows.shape[1] - len(covariates)), labels.max() + 1
    candidates = list_candidates(reductions, classifiers, baselines, protocol.dimensions, shape, n_classes)
    folds = deal_folds(
        None if protocol.split_repeated_rows else rows,
        labels,
        groups=groups,
        folds=protocol.folds,
        repeats=protocol.repeats,
        random_state=random_state,
    )
    if protocol.class_mean_imputation:
        rows = fill_with_class_means(rows, labels)
    preparation = make_preparation(protocol.standardise, covariates)
    trial = _Trial(rows, folds, candidates, preparation, protocol, random_state)

    # Each fit is a function and its arguments, so that `call` can run it in any process.
    fits: list[tuple] = [(trial.test, repeat, *held) for repeat, held in folds.holding_out(1)]
    if not protocol.tune_on_test:
        fits += [(trial.rehearse, repeat, *held) for repeat, held in folds.holding_out(2)]

    # guesses[repeat, fold, candidate, row] comes from a classifier that saw neither that fold nor the row's.
    guesses = np.full((protocol.repeats, folds.count, len(candidates), len(rows)), NO_GUESS, dtype=np.int32)
    position = {each: at for at, each in enumerate(candidates)}
    for made in chain.from_iterable(folds.map(call, fits, n_jobs, progress)):
        among = [position[each] for each in made.candidates]
        guesses[made.repeat, made.fold][np.ix_(among, made.rows)] = made.classes

    options: dict[str, Any] = {}  # what `make_pipeline` needs beyond its defaults
    if not protocol.standardise:
        options["standardise"] = False
    if protocol.balanced:
        options["balanced"] = True
    if len(adjust):
        options["adjust"] = list(adjust)
    pickable = [name_of(each) for each in classifiers]
    return Grid(candidates, folds, guesses, protocol.metric, protocol.tune_on_test, options, pickable)


class _Guesses(NamedTuple):
    """The classes that some candidates gave some rows, in the split whose test set is `fold`.

    For rows of that fold they are the test. For other rows they are a rehearsal, by which the split chooses.
    """

    repeat: int
    fold: int
    candidates: list[Candidate]
    rows: np.ndarray
    classes: np.ndarray  # (candidates, rows)


@dataclass
class _Trial:
    """The fits of one call of `evaluate`. Read `test` and `rehearse` to follow one split.

    A candidate is a reduction and a classifier with one setting. `rehearse` scores them all for chapter 9's
    step 2, and `test` for its step 3. Neither chooses: `Grid` later keeps the one that rehearsed best.
    """

    rows: np.ndarray
    folds: Folds
    candidates: list[Candidate]
    preparation: Pipeline
    protocol: Protocol
    random_state: int | None

    def __post_init__(self) -> None:
        self.labels = self.folds.classes
        self.reduced_once, self.refitted = [], []
        for each in self.candidates:
            if isinstance(reduction_of(each.reduction), NLPCA):
                self.reduced_once.append(each)  # NLPCA is too slow to refit only to choose a width
            elif (each.reduction, each.classifier) != ("none", FOREST):  # slow too, with nothing to choose
                self.refitted.append(each)
        self.leaked = None
        if self.protocol.reduce_before_split:
            self.leaked = self._reduce(np.arange(len(self.rows)), self.candidates)

    def test(self, repeat: int, fold: int) -> list[_Guesses]:
        """Fit every candidate without one fold, and classify that fold."""
        train, test = self.folds.rows(repeat, (fold,))
        inputs = self._reduce(train, self.candidates)
        classes = self._classify(inputs, train, test, self.candidates)
        guesses = [_Guesses(repeat, fold, self.candidates, test, classes)]

        # Behind NLPCA only the classifiers rehearse, on the scores of this training set.
        if not self.protocol.tune_on_test:
            for other in set(range(self.folds.count)) - {fold}:
                inner_train, _ = self.folds.rows(repeat, (fold, other))
                _, inner_test = self.folds.rows(repeat, (other,))
                classes = self._classify(inputs, inner_train, inner_test, self.reduced_once)
                guesses.append(_Guesses(repeat, fold, self.reduced_once, inner_test, classes))
        return guesses

    def rehearse(self, repeat: int, first: int, second: int) -> list[_Guesses]:
        """Fit without two folds. The score on each helps to choose the settings for testing the other."""
        train, held = self.folds.rows(repeat, (first, second))
        inputs = self._reduce(train, self.refitted)
        classes = self._classify(inputs, train, held, self.refitted)

        in_first = self.folds.fold_of[repeat, held] == first
        return [
            _Guesses(repeat, first, self.refitted, held[~in_first], classes[:, ~in_first]),
            _Guesses(repeat, second, self.refitted, held[in_first], classes[:, in_first]),
        ]

    def _reduce(self, train: np.ndarray, candidates: list[Candidate]) -> Inputs:
        if self.leaked:
            return self.leaked
        return reduce_rows(self.rows, self.labels, train, candidates, self.preparation, self.random_state)

    def _classify(self, inputs: Inputs, train: np.ndarray, test: np.ndarray, candidates: list) -> np.ndarray:
        balanced = self.protocol.balanced
        return predict_candidates(inputs, self.labels, train, test, candidates, balanced, self.random_state)


def fill_with_class_means(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each gap filled with its column's mean in its row's class. This writes the label into the row."""
    frame = pd.DataFrame(X)
    return frame.fillna(frame.groupby(y).transform("mean")).to_numpy()


def _check_table(X: ArrayLike, y: ArrayLike, groups: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """The rows as floats, and the labels as 0, 1, ... in sorted order."""
    rows = check_array(X, dtype=np.float64, ensure_all_finite="allow-nan")
    check_consistent_length(rows, y, groups)
    labels, classes = pd.factorize(np.asarray(y), sort=True)
    if labels.min() < 0:
        raise ValueError(f"{np.sum(labels < 0)} row(s) have no label: leave them out.")
    if len(classes) < 2:
        raise ValueError(f"There must be at least two classes; every row is {classes[0]!r}.")
    return rows, labels
