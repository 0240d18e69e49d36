import os

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA as ReferencePCA

from nlpca_lib import NLPCA, PCA, load_dataset, simulate_cohort
from nlpca_lib.studies import landi, landi_checks
from nlpca_lib.studies.adjustment import GrowthAdjustment
from nlpca_lib.studies.children import recorded_children, study_children


def made_up_children(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    age, male = rng.integers(6, 18, n_rows), rng.integers(0, 2, n_rows)
    height = rng.normal(90 + 5 * age, 6)
    sick = rng.random(n_rows) < 0.25
    own = rng.normal(0, 0.1, (n_rows, 4)) - 0.2 * sick[:, None]
    lungs = pd.DataFrame(np.exp(own + (2.5 * np.log(height) + 0.1 * male)[:, None]), columns=list("abcd"))
    X = lungs.assign(age=age, height=height, male=male).astype(float)
    return X, pd.Series(np.where(sick, "asthma", "control")), own


def test_adjustment_recovers_what_growth_does_not_explain_on_new_rows():
    (train, _, own_train), (new, _, own) = made_up_children(5000), made_up_children(50, seed=1)
    assert_allclose(GrowthAdjustment().fit(train).transform(new), own - own_train.mean(axis=0), atol=0.02)


def test_first_mode_variance_is_scikit_learns_share():
    X, _ = simulate_cohort()
    Z = landi.preparation(X).fit_transform(X)
    assert_allclose(
        landi.first_mode_variance(PCA(2).fit(Z), Z), 100 * ReferencePCA().fit(Z).explained_variance_ratio_[0]
    )


@pytest.mark.parametrize(("leak_free", "rows_seen"), [(True, [60, 60, 60]), (False, [90])])
def test_only_the_papers_protocol_shows_test_rows_to_the_reduction(monkeypatch, leak_free, rows_seen):
    seen, fit = [], NLPCA.fit
    monkeypatch.setattr(NLPCA, "fit", lambda self, Z: seen.append(Z) or fit(self, Z))
    landi.compare_maps(*simulate_cohort(90), leak_free=leak_free, repeats=1)
    assert [len(Z) for Z in seen] == rows_seen
    assert_allclose([Z.mean(axis=0) for Z in seen], 0, atol=1e-9)  # so the scaler saw just these rows too


def test_repeated_rows_stay_on_one_side_of_a_leak_free_split():
    X, y = load_dataset("wbcd")
    keys = pd.util.hash_pandas_object(X, index=False)
    for _, test in landi.landi_folds(X, y, repeats=1, random_state=0):
        assert not set(keys[test]) & set(keys[~test])


def test_a_rare_class_that_stands_apart_is_found_in_both_samples():
    X, y, _ = made_up_children(240)
    results = study_children(X, y, draws=2, repeats=1).query("measure == 'asthma' and method == 'PCA'")
    assert results["sample"].tolist() == ["all children", "2 draws of 89"]
    assert (results["mean"] > 80).all()


def test_published_share_is_ranked_among_the_null_values():
    null = pd.DataFrame({"low": np.linspace(40, 50, 19), "high": np.linspace(60, 70, 19)})
    assert landi_checks.place_published(null)["p"].tolist() == [0.05, 1]


@pytest.mark.slow
@pytest.mark.skipif("NLPCA_NHANES" not in os.environ, reason="set NLPCA_NHANES to a folder of NHANES files")
def test_recorded_nhanes_results_are_what_the_code_gives():
    fresh = study_children(*load_dataset("nhanes", os.environ["NLPCA_NHANES"]))
    pd.testing.assert_frame_equal(fresh, recorded_children(), atol=0.05)
