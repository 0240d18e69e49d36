"""The scores of a grid: what each training set chose, how it did on the test rows, and how sure that is."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .candidates import Candidate
from .intervals import Interval
from .methods import name_of
from .splits import Folds

METRICS = ("accuracy", "balanced_accuracy")

Labels = str | Sequence[str] | None  # None is every reduction, or every classifier but the baselines
Choice = tuple[Labels, Labels] | tuple[Labels, Labels, int]  # reduction, classifier, and perhaps a dimension


class Grid:
    """What `evaluate` returns. Scores are fractions; intervals allow for overlapping folds and for groups.

    Balanced accuracy is the mean, over classes, of the share of a class that is recognised. Where a method
    takes a `dimension`, each reduction is held to it, or to the nearest below that it was scored at.

    Attributes
    ----------
    candidates : list of Candidate
    splits : Folds
    test_rows : ndarray of bool, shape (n_splits, n_rows)
        The test set of each split.
    folds : int
        Folds used, which a very small table may have lowered.
    """

    def __init__(
        self,
        candidates: list[Candidate],
        splits: Folds,
        guesses: np.ndarray,
        metric: str,
        tune_on_test: bool,
        options: dict[str, Any],
        classifiers: list[str],
    ) -> None:
        self.candidates, self.splits, self.folds = candidates, splits, splits.count
        self.test_rows = np.concatenate(splits.fold_of[:, None] == np.arange(self.folds)[:, None])
        self._guesses = np.concatenate(guesses)  # (n_splits, n_candidates, n_rows)
        self._options, self._classifiers = options, classifiers
        self._settings = pd.DataFrame(map(_describe, candidates)).astype({"width": float})
        self._cells = [np.array(self._settings[name].tolist()) for name in Candidate._fields[:3]]

        hits, sizes = self._count_hits(self.test_rows)
        self._recalls = _recalls(hits, sizes)
        self._test = {name: _score(hits, sizes, name) for name in METRICS}
        if not tune_on_test:  # a split's guesses for its training rows are the rehearsals
            hits, sizes = self._count_hits(~self.test_rows)
        self._rehearsed = _score(hits, sizes, metric).round(12)  # so that rounding cannot break a tie

    def scores(
        self, reduction: Labels = None, classifier: Labels = None, dimension: int | None = None
    ) -> pd.DataFrame:
        """One row per split: the candidate that it chose among these labels, and its two test scores."""
        chosen = self._chosen(reduction, classifier, dimension)
        on_test = {name: score[np.arange(len(chosen)), chosen] for name, score in self._test.items()}
        return self._settings.iloc[chosen].reset_index(drop=True).rename_axis("split").assign(**on_test)

    def recalls(self, *choice: Any) -> np.ndarray:
        """The share of each class, in sorted order, that each split's choice recognised."""
        chosen = self._chosen(*choice)
        return self._recalls[np.arange(len(chosen)), chosen]

    def predictions(self, *choice: Any) -> np.ndarray:
        """The number of the class given to each held-out row, of shape (repeats, n_rows)."""
        chosen = self._chosen(*choice)
        tested = np.where(self.test_rows, self._guesses[np.arange(len(chosen)), chosen], 0)
        return tested.reshape(len(self.splits.fold_of), self.folds, -1).sum(axis=1)  # one fold tests each row

    def cells(self) -> list[tuple[str, str]]:
        """Each (reduction, classifier) that was scored, with the baselines last."""
        return list(
            dict.fromkeys((name_of(each.reduction), name_of(each.classifier)) for each in self.candidates)
        )

    def interval(self, values: pd.Series | np.ndarray) -> Interval:
        """The mean of one value per split, with its corrected interval."""
        return self.splits.interval(values)

    def difference(
        self, first: Choice, second: Choice, metric: str = "accuracy", level: float = 0.95
    ) -> Interval:
        """The first (reduction, classifier) minus the second, paired split by split."""
        right = [(self.predictions(*each) == self.splits.classes).mean(axis=0) for each in (first, second)]
        by_split = self.scores(*first)[metric] - self.scores(*second)[metric]
        return self.splits.difference_interval(by_split, right[0] - right[1], level, metric != "accuracy")

    def picked(
        self, reduction: Labels = None, classifier: Labels = None, dimension: int | None = None
    ) -> dict[str, float]:
        """Both scores, with 95% intervals, of letting each training set pick its best among these labels.

        The top row of `summary` flatters its winner, which was picked for its test score. This does not.
        """
        scores = self.scores(reduction, classifier, dimension)
        row: dict[str, float] = {}
        for name in METRICS:
            interval = self.splits.score_interval(scores[name], balanced=name != "accuracy")
            row |= dict(zip([name, f"{name}_low", f"{name}_high"], interval, strict=True))
        return row

    def best(self, reduction: Labels = None, classifier: Labels = None) -> dict[str, Any]:
        """Arguments for `make_pipeline`: the candidate that the splits, taken together, would choose."""
        return self.candidates[self._best(reduction, classifier)]._asdict() | self._options

    def summary(self) -> pd.DataFrame:
        """One row per cell: its labels, its best dimension and width, and both scores with intervals."""
        settings = self._settings.iloc[[self._best(*cell) for cell in self.cells()]].reset_index(drop=True)
        return settings.join(pd.DataFrame([self.picked(*cell) for cell in self.cells()]))

    def _count_hits(self, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Among the rows that each split counts: every candidate's right answers, and the rows, by class."""
        classes = self.splits.classes
        in_class = counted[..., None] * np.eye(classes.max() + 1)[classes]  # (n_splits, n_rows, n_classes)
        return (self._guesses == classes) @ in_class, in_class.sum(axis=1)

    def _best(self, reduction: Labels, classifier: Labels) -> int:
        among = self._among(reduction, classifier)
        return among[self._rehearsed[:, among].mean(axis=0).round(12).argmax()]

    def _chosen(
        self, reduction: Labels = None, classifier: Labels = None, dimension: int | None = None
    ) -> np.ndarray:
        """The position of the candidate that each split chose."""
        among = self._among(reduction, classifier, dimension)
        return among[self._rehearsed[:, among].argmax(axis=1)]

    def _among(self, reduction: Labels, classifier: Labels, dimension: int | None = None) -> np.ndarray:
        """The positions of the candidates with these labels."""
        reductions, classifiers, dimensions = self._cells
        wanted = np.isin(classifiers, self._classifiers if classifier is None else classifier)
        if reduction is not None:
            wanted &= np.isin(reductions, reduction)
        if dimension is not None:
            for name in set(reductions) - {"none"}:
                own = reductions == name
                nearest = dimensions[own & (dimensions <= dimension)].max(initial=0)
                wanted[own & (dimensions != nearest)] = False
        if not wanted.any():
            raise ValueError(f"This grid did not score {reduction!r} with {classifier!r}.")
        return np.flatnonzero(wanted)


def _describe(candidate: Candidate) -> dict[str, Any]:
    """A candidate by its names. Estimators that were passed in are also written out, with their settings."""
    methods = candidate.reduction, candidate.classifier
    row = candidate._asdict() | {"reduction": name_of(methods[0]), "classifier": name_of(methods[1])}
    if given := [repr(method[1]) for method in methods if not isinstance(method, str)]:
        row["estimators"] = ", ".join(given)
    return row


def _recalls(hits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The share of each class recognised, of shape (n_splits, n_candidates, n_classes)."""
    # Dropping a class that a fold lacks would reward ignoring it, so there it takes its recall elsewhere.
    overall = hits.sum(axis=0) / sizes.sum(axis=0)
    return np.where(sizes[:, None] > 0, hits / np.maximum(sizes[:, None], 1), overall)


def _score(hits: np.ndarray, sizes: np.ndarray, metric: str) -> np.ndarray:
    """The score of each candidate in each split, of shape (n_splits, n_candidates)."""
    if metric == "accuracy":
        return hits.sum(axis=2) / sizes.sum(axis=1, keepdims=True)
    return _recalls(hits, sizes).mean(axis=2)
