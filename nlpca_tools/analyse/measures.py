"""Sensitivity, specificity and AUC for each class against the rest, with intervals that count patients."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from nlpca_lib.studies.intervals import Interval, effective_rows, wilson_interval
from nlpca_lib.studies.splits import Folds

MEASURES = ["sensitivity", "specificity", "AUC"]


def class_measures(truth: np.ndarray, predicted: np.ndarray, risks: np.ndarray) -> np.ndarray:
    """The `MEASURES` of each class, numbered as the columns of `risks`; NaN where rows are lacking."""
    measures = []
    for code, risk in enumerate(risks.T):
        member, called = truth == code, pd.Series(predicted == code)
        auc = roc_auc_score(member, risk) if 0 < member.mean() < 1 else np.nan
        measures.append([called[member].mean(), 1 - called[~member].mean(), auc])
    return np.array(measures)


def class_intervals(by_split: np.ndarray, classes: Sequence[str], folds: Folds) -> pd.DataFrame:
    """The mean of `class_measures` over the splits, never surer than one test set of all rows would be."""
    rows = folds.distinct
    least = single_set_intervals(by_split.mean(axis=0), classes, folds.classes[rows], folds.links[rows])
    for (code, at), floor in np.ndenumerate(least.to_numpy()):
        least.iat[code, at] = folds.interval(by_split[:, code, at]).holding(floor).clipped(0, 1)
    return least


def single_set_intervals(
    measures: np.ndarray, classes: Sequence[str], truth: np.ndarray, links: np.ndarray
) -> pd.DataFrame:
    """Wilson's interval for each of the `class_measures` of one test set; None where there is no measure."""
    intervals = []
    for code, values in enumerate(measures):
        m, n = (effective_rows(links[rows]) if rows.any() else 1 for rows in (truth == code, truth != code))
        # The rows at which a share has the AUC's variance: Hanley and McNeil's (1982), made symmetric.
        auc = values[2]
        pairs = m * n / (1 + ((m + n) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc)))
        counted = zip(values, (m, n, pairs), strict=True)
        intervals.append(
            [None if np.isnan(value) else wilson_interval(value, rows) for value, rows in counted]
        )
    return pd.DataFrame(intervals, pd.Index(classes, name="class"), MEASURES)


def mean_interval(independent: Sequence[Interval]) -> Interval:
    """The mean of independent estimates, with their reaches added in squares (Newcombe, 1998)."""
    mean, low, high = np.array(independent).T
    down, up = (np.linalg.norm(end - mean) / len(mean) for end in (low, high))
    return Interval(float(mean.mean()), float(mean.mean() - down), float(mean.mean() + up))
