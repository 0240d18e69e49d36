"""How much each shortcut adds to a score, on real labels and on shuffled ones."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from ..reduction.kernel import KernelLDA
from .bilgin import INPUTS, LEAK_FREE, Tables
from .evaluation import Protocol, evaluate
from .intervals import corrected_interval
from .pipelines import UnitRadius, make_classifier, make_preparation

SHORTCUTS: dict[str, dict[str, Any]] = {
    "tuning on the test set": {"tune_on_test": True},
    "class-mean imputation": {"class_mean_imputation": True},
    "reducing before the split": {"reduce_before_split": True},
}
ENDS = ["mean", "low", "high"]


def hide_cells(X: pd.DataFrame, share: float, random_state: int | np.random.Generator) -> pd.DataFrame:
    """A copy of X in which each cell is a gap with probability `share`, whatever its row's class."""
    return X.mask(np.random.default_rng(random_state).random(X.shape) < share)


def shortcut_gains(tables: Tables, repeats: int, random_state: int) -> pd.DataFrame:
    """Points of accuracy that each shortcut adds to a PNN on the best of the seven inputs.

    Each gain is paired, split by split, with the leak-free score.
    """
    rows = []
    for name, (X, y) in tables.items():
        scores = _best_of_inputs(X, y, replace(LEAK_FREE, repeats=repeats), random_state)
        for shortcut in SHORTCUTS:
            gain = corrected_interval(scores[shortcut] - scores["leak-free"], 1 / (LEAK_FREE.folds - 1))
            rows.append((name, shortcut, *gain))
    return pd.DataFrame(rows, columns=["dataset", "shortcut", *ENDS])


def shuffled_scores(
    X: pd.DataFrame, y: pd.Series, n_rows: int, hidden: float, shuffles: int, random_state: int
) -> pd.DataFrame:
    """Balanced accuracy in percent when the labels say nothing, with no shortcut and with each.

    Every shuffle draws `n_rows` rows and, apart from them, as many labels, then hides a share of the cells.
    The shuffles are independent, so the intervals need no correction.
    """
    generator = np.random.default_rng(random_state)
    protocol = replace(LEAK_FREE, repeats=1, metric="balanced_accuracy")
    means = []
    for _ in range(shuffles):
        rows = hide_cells(X.sample(n_rows, random_state=generator), hidden, generator)
        labels = y.sample(n_rows, random_state=generator)
        means.append(_best_of_inputs(rows, labels, protocol, random_state).mean())
    ends = [(name, *corrected_interval(scores, 0)) for name, scores in pd.DataFrame(means).items()]
    return pd.DataFrame(ends, columns=["shortcut", *ENDS])


def kernel_lda_leak(X: pd.DataFrame, y: pd.Series, ridges: np.ndarray, random_state: int) -> pd.DataFrame:
    """Accuracy in percent of K-LDA(rbf) + RBF at each ridge, with K-LDA fitted inside or before the split."""
    folds = StratifiedKFold(LEAK_FREE.folds, shuffle=True, random_state=random_state)
    rows = []
    for ridge in ridges:
        reduce = make_pipeline(make_preparation(), KernelLDA(regularisation=ridge), UnitRadius())
        network = make_classifier("RBF", width=1, random_state=random_state)
        inside = cross_val_score(make_pipeline(reduce, network), X, y, cv=folds)
        before = cross_val_score(network, reduce.fit_transform(X, y), y, cv=folds)
        rows.append((ridge, 100 * inside.mean(), 100 * before.mean()))
    return pd.DataFrame(rows, columns=["ridge", "inside", "before"])


def _best_of_inputs(X: pd.DataFrame, y: pd.Series, protocol: Protocol, random_state: int) -> pd.DataFrame:
    """Each split's score in percent, in one column for the protocol as it is and one for each shortcut."""
    variants = {name: replace(protocol, **switch) for name, switch in SHORTCUTS.items()}
    scores = {}
    for name, variant in ({"leak-free": protocol} | variants).items():
        grid = evaluate(X, y, variant, reductions=INPUTS, classifiers=["PNN"], random_state=random_state)
        scores[name] = 100 * grid.scores()[protocol.metric]
    return pd.DataFrame(scores)
