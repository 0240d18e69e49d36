import numpy as np
import pytest

from nlpca_lib import load_dataset
from nlpca_lib.studies.shortcuts import (
    SHORTCUTS,
    hide_cells,
    kernel_lda_leak,
    shortcut_gains,
    shuffled_scores,
)


def check_only_the_shortcuts_beat_chance(shuffles, seed, tolerance):
    scores = shuffled_scores(*load_dataset("heart"), 90, 0.5, shuffles, seed).set_index("shortcut")
    assert scores.loc["leak-free", "mean"] == pytest.approx(50, abs=tolerance)
    assert (scores.loc[list(SHORTCUTS), "low"] > 50).all()


def test_on_shuffled_labels_only_the_shortcuts_beat_chance():
    check_only_the_shortcuts_beat_chance(shuffles=6, seed=0, tolerance=6)


@pytest.mark.slow
def test_over_many_shuffles_the_leak_free_score_is_chance_within_two_points():
    check_only_the_shortcuts_beat_chance(shuffles=80, seed=1, tolerance=2)


def test_class_means_add_nothing_without_gaps_and_test_tuning_never_loses():
    X, y = load_dataset("thyroid")
    gains = shortcut_gains({"thyroid": (X[::2], y[::2])}, 1, 0).set_index("shortcut")
    assert gains.loc["class-mean imputation", ["mean", "low", "high"]].tolist() == [0, 0, 0]
    assert gains.loc["tuning on the test set", "mean"] > 0


def test_hide_cells_hides_its_share_and_leaves_the_rest():
    X = load_dataset("heart")[0]
    hidden = hide_cells(X, 0.3, 0)
    assert hidden.isna().mean(axis=None) == pytest.approx(0.3, abs=0.03)
    assert hidden.fillna(X).equals(X)


def test_kernel_lda_before_the_split_memorises_random_labels():
    X, y = load_dataset("heart")
    noise = np.random.default_rng(0).permutation(y[:150])
    leak = kernel_lda_leak(X[:150], noise, np.array([1e-4]), 0).iloc[0]
    assert leak["inside"] < 70 < 95 < leak["before"]
