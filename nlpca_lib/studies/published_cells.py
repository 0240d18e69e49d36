"""What Bilgin et al.'s 63 published accuracies reveal, and settings that make a network collapse."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline

from ..classifiers.pnn import PNN
from ..classifiers.rbf_network import RBFNetwork
from ..datasets.catalogue import load_published
from ..reduction.kernel import KernelLDA, KernelPCA
from .pipelines import UnitRadius, make_preparation

ROWS_AND_LARGEST_CLASS = {"thyroid": (215, 150), "wbcd": (699, 458), "pima": (768, 500)}


def is_whole_count(percent: np.ndarray, n_test: int | np.ndarray) -> np.ndarray:
    """Whether some count out of `n_test` rows prints as this percentage, to two decimals."""
    return np.abs(100 * np.round(percent * n_test / 100) / n_test - percent) <= 0.005 + 1e-9


def recover_test_size(percent: np.ndarray, n_rows: int) -> int:
    """The smallest test set that makes the most of these percentages whole counts."""
    sizes = np.arange(1, n_rows)
    return int(sizes[is_whole_count(percent, sizes[:, None]).sum(axis=1).argmax()])


def read_published_cells() -> pd.DataFrame:
    """The published cells, each with its test size, its count, and where it stands beside the majority share.

    The paper does not give its test rows. A stratified split rounds the largest class's expected count up
    or down, and `majority` is whichever of the two occurs more often among the cells.
    """
    frames = []
    for name, cells in load_published("bilgin").groupby("dataset", sort=False):
        n_rows, largest = ROWS_AND_LARGEST_CLASS[name]
        percent = cells["accuracy"].to_numpy()
        n_test = recover_test_size(percent, n_rows)
        correct = np.round(percent * n_test / 100).astype(int)
        down = n_test * largest // n_rows
        majority = down + int(np.sum(correct == down + 1) > np.sum(correct == down))
        standing = np.array(["below", "at", "above"])[np.sign(correct - majority) + 1]
        whole = is_whole_count(percent, n_test)
        frames.append(
            cells.assign(n_test=n_test, correct=correct, whole=whole, majority=majority, standing=standing)
        )
    return pd.concat(frames, ignore_index=True)


def collapse(
    X: pd.DataFrame, y: pd.Series, widths: np.ndarray, splits: int, random_state: int
) -> pd.DataFrame:
    """Test accuracy in percent on unscaled columns, as one Gaussian width of each model is swept.

    The width is the RBF network's own in the first model, and that of the reduction's kernel in the others.
    `one_answer` is the share of test rows given the model's commonest answer: 100 is a full collapse.
    """
    rows = []
    splitter = StratifiedShuffleSplit(splits, test_size=1 / 3, random_state=random_state)
    for split, (train, test) in enumerate(splitter.split(X, y)):
        filled = make_preparation(standardise=False).fit(X.iloc[train]).transform(X)
        labels, truth = y.to_numpy()[train], y.to_numpy()[test]
        majority = 100 * np.mean(truth == y.mode()[0])
        for width in widths:
            for name, model in _collapsing_models(width).items():
                answers = pd.Series(model.fit(filled[train], labels).predict(filled[test]))
                accuracy, one_answer = np.mean(answers == truth), answers.value_counts(normalize=True).max()
                rows.append((name, split, width, 100 * accuracy, 100 * one_answer, majority))
    return pd.DataFrame(rows, columns=["model", "split", "width", "accuracy", "one_answer", "majority"])


def _collapsing_models(width: float) -> dict[str, BaseEstimator]:
    def exact(sigma: float) -> RBFNetwork:
        return RBFNetwork(sigma, centres="exact", ridge=0)

    gamma = 1 / (2 * width**2)
    return {
        "exact RBF": exact(width),
        "K-PCA(rbf) + PNN": make_pipeline(KernelPCA(3, gamma=gamma), PNN()),
        "K-PCA(rbf) + exact RBF": make_pipeline(KernelPCA(3, gamma=gamma), UnitRadius(), exact(1)),
        "K-LDA(rbf) + exact RBF": make_pipeline(
            KernelLDA(gamma=gamma, regularisation=1e-6), UnitRadius(), exact(1)
        ),
    }
