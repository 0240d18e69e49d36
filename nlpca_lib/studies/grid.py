"""The scores of a grid: what each training set chose, how it did on the test rows, and how sure that is."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .candidates import Candidate
from .intervals import Interval, corrected_interval, wilson_interval
from .pipelines import CLASSIFIERS, REDUCTIONS

METRICS = ("accuracy", "balanced_accuracy")

Labels = str | Sequence[str]
# Rows classified correctly, (n_splits, n_candidates, n_classes), and rows asked about, (n_splits, n_classes).
Counts = tuple[np.ndarray, np.ndarray]


class Grid:
    """What `evaluate` returns. Scores are fractions, and intervals are 95% and allow for overlapping folds.

    Balanced accuracy is the mean, over classes, of the share of a class that is recognised.

    Attributes
    ----------
    candidates : list of Candidate
    test_rows : ndarray of bool, shape (n_splits, n_rows)
        The test set of each split.
    folds : int
        Folds used, which a very small table may have lowered.
    """

    def __init__(
        self, candidates: list[Candidate], in_fold: np.ndarray, test: Counts, choosing: Counts, metric: str
    ) -> None:
        self.candidates = candidates
        self.folds = in_fold.shape[1]
        self.test_rows = np.concatenate(in_fold)
        self._settings = pd.DataFrame(candidates).astype({"width": float})
        self._test = {name: _score(*test, name) for name in METRICS}
        sizes = test[1].sum(axis=0) / len(in_fold)  # of the classes
        self._worth = {"accuracy": sizes.sum(), "balanced_accuracy": len(sizes) ** 2 / np.sum(1 / sizes)}
        self._choosing = _score(*choosing, metric).round(12)  # so that rounding cannot break a tie

    def scores(self, reduction: Labels = REDUCTIONS, classifier: Labels = CLASSIFIERS) -> pd.DataFrame:
        """One row per split: the candidate that it chose among these labels, and its two test scores."""
        among = self._among(reduction, classifier)
        chosen = among[self._choosing[:, among].argmax(axis=1)]
        on_test = {name: score[np.arange(len(chosen)), chosen] for name, score in self._test.items()}
        return self._settings.iloc[chosen].reset_index(drop=True).rename_axis("split").assign(**on_test)

    def cells(self) -> list[tuple[str, str]]:
        """Each (reduction, classifier) that was scored, with the baselines last."""
        return list(dict.fromkeys((each.reduction, each.classifier) for each in self.candidates))

    def interval(self, values: pd.Series | np.ndarray) -> Interval:
        """The mean of one value per split, with its corrected interval."""
        return corrected_interval(values, test_to_train=1 / (self.folds - 1))

    def difference(
        self, first: tuple[Labels, Labels], second: tuple[Labels, Labels], metric: str = "accuracy"
    ) -> Interval:
        """The first (reduction, classifier) minus the second, paired split by split."""
        return self.interval(self.scores(*first)[metric] - self.scores(*second)[metric])

    def picked(self, reduction: Labels = REDUCTIONS, classifier: Labels = CLASSIFIERS) -> dict[str, float]:
        """Both scores, with intervals, of letting each training set pick its best among these labels.

        The top row of `summary` flatters its winner, which was picked for its test score. This does not.
        Splits can agree by luck, so an interval is never narrower than the number of rows allows.
        """
        scores = self.scores(reduction, classifier)
        row: dict[str, float] = {}
        for name in METRICS:
            mean, low, high = self.interval(scores[name])
            if classifier != "majority":  # whose score is fixed by the class sizes
                least = wilson_interval(mean, self._worth[name])
                low, high = min(low, least.low), max(high, least.high)
            ends = np.clip([mean, low, high], 0, 1).tolist()
            row |= dict(zip([name, f"{name}_low", f"{name}_high"], ends, strict=True))
        return row

    def best(self, reduction: Labels = REDUCTIONS, classifier: Labels = CLASSIFIERS) -> dict[str, Any]:
        """Arguments for `make_pipeline`: the candidate that the splits, taken together, would choose."""
        among = self._among(reduction, classifier)
        return self.candidates[among[self._choosing[:, among].mean(axis=0).round(12).argmax()]]._asdict()

    def summary(self) -> pd.DataFrame:
        """One row per cell: its labels, its best dimension and width, and both scores with intervals."""
        rows = [self.best(*cell) | self.picked(*cell) for cell in self.cells()]
        return pd.DataFrame(rows).astype({"width": float})

    def _among(self, reduction: Labels, classifier: Labels) -> np.ndarray:
        reductions, classifiers = (
            {one} if isinstance(one, str) else set(one) for one in (reduction, classifier)
        )
        among = [
            position
            for position, each in enumerate(self.candidates)
            if each.reduction in reductions and each.classifier in classifiers
        ]
        if not among:
            raise ValueError(f"This grid did not score {reduction!r} with {classifier!r}.")
        return np.array(among)


def _score(hits: np.ndarray, sizes: np.ndarray, metric: str) -> np.ndarray:
    """The score of each candidate in each split, of shape (n_splits, n_candidates)."""
    if metric == "accuracy":
        return hits.sum(axis=2) / sizes.sum(axis=1, keepdims=True)
    # Dropping a class that a fold lacks would reward ignoring it, so there it takes its recall elsewhere.
    overall = hits.sum(axis=0) / sizes.sum(axis=0)
    return np.where(sizes[:, None] > 0, hits / np.maximum(sizes[:, None], 1), overall).mean(axis=2)
