import pickle

import numpy as np
import pandas as pd
import pytest

from benchmarks.curvature import CAUSES, causes_named, gaussian, three_classes, visits
from nlpca_lib import explain_curvature, nonlinearity_test
from nlpca_lib.datasets.shapes import arc


@pytest.mark.parametrize("name", CAUSES)
def test_each_cause_is_named(name):
    cause, case = CAUSES[name]
    assert causes_named(case, 1, seed=0).tolist() == [cause]


@pytest.mark.release
@pytest.mark.parametrize("name", CAUSES)
def test_each_cause_is_named_on_most_tables(name):
    cause, case = CAUSES[name]
    assert causes_named(case, 10, seed=1).eq(cause).sum() >= 8


def test_skewed_columns_are_named_and_their_gain_vanishes_once_they_are_transformed():
    rng = np.random.default_rng(0)
    t = rng.normal(size=(150, 1))
    X = pd.DataFrame(rng.normal(t, 0.1, (150, 3)), columns=["a", "b", "c"])
    found = explain_curvature(
        X.assign(sex=t[:, 0] > 0, c=np.exp(X.c))[["sex", "a", "b", "c"]], random_state=0
    )
    assert (found.cause, found.columns) == ("skew", ["c"])
    assert found.gain_over_pca.mean > 3
    assert found.gain_over_transformed_pca.mean == pytest.approx(0, abs=0.1)


def test_a_clean_arcs_gain_is_the_half_of_the_variance_that_a_line_leaves():
    found = pickle.loads(pickle.dumps(explain_curvature(arc(100, 0.01, 0)[0], random_state=0)))
    assert found.gain_over_pca.low < 50 < found.gain_over_pca.high
    assert found.gain_over_transformed_pca.mean > 20


def test_the_test_is_carried_and_counts_patients():
    case = visits(np.random.default_rng(0))
    found = explain_curvature(**case, random_state=0)
    assert found.test.n_rows == 60
    assert found.pvalue == nonlinearity_test(**case, random_state=0).pvalue


def test_classes_need_labels_of_which_some_may_be_missing():
    X, y = three_classes(np.random.default_rng(0)).values()
    labels = pd.Series(y).map({0: "a", 1: "b", 2: "c"}).mask(np.arange(len(y)) < 20)
    assert explain_curvature(X, labels, random_state=0).cause == "classes"
    assert explain_curvature(X, random_state=0).cause == "bend"


def test_a_table_with_one_graded_column_is_straight():
    X = np.column_stack([np.arange(20), np.arange(20) % 2, np.full(20, np.nan)])
    found = explain_curvature(X)
    assert (found.cause, found.pvalue, found.gain_over_pca.mean) == ("straight", 1, 0)


@pytest.mark.parametrize("n_rows", [5, 12])
def test_a_tiny_table_with_gaps_and_a_class_for_each_row_gets_an_answer(n_rows):
    X = np.where(np.eye(n_rows, 6), np.nan, gaussian(np.random.default_rng(0), n_rows))
    assert np.isfinite(explain_curvature(X, np.arange(n_rows), random_state=0).gain_over_pca).all()


def test_labels_of_the_wrong_length_are_refused():
    with pytest.raises(ValueError, match="inconsistent"):
        explain_curvature(np.eye(8), [0, 1])
