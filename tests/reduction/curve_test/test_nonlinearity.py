import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm, rankdata
from sklearn.decomposition import PCA

from benchmarks.curvature import CURVED, HARDER, SHEETS, STRAIGHT, gaussian, share_bent, share_rejected
from nlpca_lib import NLPCA, nonlinearity_test
from nlpca_lib.datasets.shapes import arc
from nlpca_lib.reduction.curve_test.bends import measure_bends
from nlpca_lib.reduction.curve_test.independence import without_copies
from nlpca_lib.reduction.curve_test.null_tables import copula_null, fill_straight, normal_scores
from nlpca_lib.reduction.nlpca.curvature import straight_tables


def straight(seed=0, n_rows=89):
    spectrum = [0.379, 0.294, 0.16, 0.09, 0.05, 0.027]
    return np.random.default_rng(seed).normal(size=(n_rows, 6)) * np.sqrt(spectrum)


def test_null_tables_have_exactly_the_covariance_asked_for():
    for table in straight_tables(np.array([3.0, 2, 0.5]), 20, 3, np.random.default_rng(0)):
        assert_allclose(table @ table.T / 20, np.diag([3, 2, 0.5]), atol=1e-12)
        assert_allclose(table.mean(axis=1), 0, atol=1e-12)


def test_normal_scores_are_the_normal_quantiles_of_the_mean_ranks():
    X = straight().round(1)
    expected = norm.ppf(rankdata(X, axis=0) / 90)
    assert_allclose(normal_scores(X), (expected - expected.mean(axis=0)) / expected.std(axis=0))


def test_copula_tables_keep_each_columns_values_and_the_correlations_despite_ties():
    rng = np.random.default_rng(0)
    X = gaussian(rng, 300).clip(0.5)
    tables = copula_null(X, rng)(50)
    assert np.all(np.sort(tables) == np.sort(X.T))
    correlations = [np.corrcoef(normal_scores(table.T).T) for table in tables]
    assert_allclose(np.mean(correlations, axis=0), np.corrcoef(normal_scores(X).T), atol=0.04)


def test_an_archs_gain_is_what_least_squares_finds():
    u, other = np.random.default_rng(0).normal(size=(2, 20_000))
    X = np.column_stack([u, other + 0.1 * u**2])
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    terms = np.column_stack([np.ones(len(X)), X[:, 0], np.tanh(0.7 * X[:, 0]) ** 2])
    line, arch = (np.linalg.lstsq(terms[:, :k], X)[1].sum() / X.size for k in (2, 3))
    removed, _, scatter = np.array(measure_bends(X.T[None]))[:, 0, 2]  # column 0 follows two components
    assert scatter == pytest.approx(line)
    assert removed * scatter == pytest.approx(line - arch, rel=0.1)


@pytest.mark.parametrize("name", CURVED)
def test_curves_are_found(name):
    assert share_rejected(CURVED[name], 3, seed=0, n_null=39) == 1


@pytest.mark.parametrize("name", STRAIGHT)
def test_straight_tables_are_seldom_called_curved(name):
    assert share_rejected(STRAIGHT[name], 5, seed=0, n_null=19) <= 0.2


@pytest.mark.parametrize("name", SHEETS)
def test_filled_sheets_are_seldom_called_curved(name):
    assert share_rejected(SHEETS[name], 5, seed=0, n_null=19) <= 0.2


def test_a_bowed_sheet_is_curved():
    u, v, w = np.random.default_rng(0).uniform(-1, 1, (3, 200))
    X = np.column_stack([u + v, u - v, v + 0.3 * u**2 + 0.05 * w])
    assert nonlinearity_test(X, random_state=0).pvalue == 0.01


def test_units_and_skew_do_not_change_the_pvalue():
    plain, skewed = (nonlinearity_test(X, random_state=0) for X in (straight(), 1e9 * np.exp(5 * straight())))
    assert_allclose(plain.null_distribution, skewed.null_distribution)
    assert plain.pvalue == skewed.pvalue


def test_an_arc_is_found_in_any_units_and_despite_a_wild_cell():
    X = arc(89, 0.1, 0)[0] * [1e12, 1e-6]
    X[0, 0] = 1e20
    assert nonlinearity_test(X, random_state=0).pvalue == 0.01


def test_rows_spread_unevenly_along_a_line_are_straight():
    assert share_rejected(HARDER["Spread exponentially along a line"], 15, seed=0, n_null=19) <= 0.3


def test_empty_constant_and_two_valued_columns_change_nothing():
    X = straight()
    extra = np.column_stack([np.full(89, np.nan), np.ones(89), pd.get_dummies(np.arange(89) % 4)])
    with_extra, without = (nonlinearity_test(table, 19, 0) for table in (np.hstack([X, extra]), X))
    assert with_extra.statistic == without.statistic


def test_each_group_counts_once_and_a_missing_group_stands_alone():
    groups = pd.Series([f"p{i // 4}" for i in range(80)] + [None] * 9, index=range(100, 189))
    for null in ("copula", "gaussian"):
        assert nonlinearity_test(straight(), 1, 0, groups=groups, null=null).n_rows == 20 + 9


def test_copies_count_once_but_people_who_agree_by_chance_all_count():
    rng = np.random.default_rng(0)
    gappy = np.where(np.eye(89, 6), np.nan, straight())
    assert len(without_copies(gappy.repeat(rng.integers(1, 7, 89), axis=0))) == 89
    answers = np.digitize(gaussian(rng, 300)[:, :3], [-1, 0, 1]).astype(float)
    assert len(np.unique(answers, axis=0)) < 64
    assert len(without_copies(answers)) == len(without_copies(answers.repeat(4, axis=0))) == 300


def test_gaps_get_their_columns_own_values_and_keep_the_correlations():
    rng = np.random.default_rng(0)
    X = gaussian(rng, 500).round(1)
    gaps = rng.random(X.shape) < 0.25
    filled = fill_straight(np.where(gaps, np.nan, X), rng)
    assert_array_equal(filled[~gaps], X[~gaps])
    assert all(set(new) == set(old[~gap]) for new, old, gap in zip(filled.T, X.T, gaps.T, strict=True))
    assert_allclose(np.corrcoef(filled.T), np.corrcoef(X.T), atol=0.12)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    arrays(
        float, st.tuples(st.just(12), st.integers(1, 15)), elements=st.sampled_from([0, 1, 2, 1e6, np.nan])
    )
)
def test_any_small_table_gets_a_pvalue(X):
    result = nonlinearity_test(np.column_stack([X, np.arange(12)]), 9, 0)
    assert np.isfinite([result.statistic, *result.null_distribution]).all()
    assert 0.1 <= result.pvalue <= 1


def test_a_model_is_fitted_to_copula_tables_too():
    X, model = np.exp(gaussian(np.random.default_rng(0))), NLPCA(hidden=2, restarts=2, penalty=1e-3)
    own, normal = (nonlinearity_test(X, 9, 0, null=null, model=model) for null in ("copula", "gaussian"))
    assert np.median(own.null_distribution) > 2 * np.median(normal.null_distribution)


@pytest.mark.parametrize("name", ["One wild cell", "Each of 60 rows four times"])
def test_nlpca_does_not_bend_for(name):
    assert share_bent(STRAIGHT[name], 30, seed=0) <= 0.2


def test_nlpca_still_bends_for_an_arc_with_copies_and_a_wild_cell():
    X = arc(60, 0.1, 0)[0].repeat(4, axis=0)
    X[0, 1] = 10
    assert NLPCA(random_state=0).fit(X).curved_[0]


def test_pvalue_counts_the_null_values_and_repeats_with_its_seed():
    result, again = (nonlinearity_test(straight(), 60, 0) for _ in range(2))
    assert result.null_distribution.shape == (60,)
    assert result.pvalue == (1 + np.sum(result.null_distribution >= result.statistic)) / 61
    assert_array_equal(result.null_distribution, again.null_distribution)


def test_shares_are_of_the_whole_table_under_a_models_settings():
    X = np.column_stack([arc(200, 0.05, 0)[0], 0.3 * straight(n_rows=200)])
    model = NLPCA(hidden=2, restarts=5, penalty=1e-4, prefilter=2, random_state=0)
    result = nonlinearity_test(X, 3, 0, null="gaussian", model=model)
    assert result.linear == pytest.approx(PCA(1).fit(X).explained_variance_ratio_[0])
    assert result.linear + result.statistic == pytest.approx(
        model.fit(X).explained_variance_ratio_[0], abs=0.003
    )


def test_a_linear_network_gains_nothing_on_any_table():
    result = nonlinearity_test(straight(), 5, 0, model=NLPCA(hidden=1, restarts=2, activation="identity"))
    assert_allclose([result.statistic, *result.null_distribution], 0, atol=1e-6)


def test_papers_protocol_runs_on_every_null_table():
    result = nonlinearity_test(straight(), 4, 0, null="gaussian", model=NLPCA.paper(restarts=3, max_iter=20))
    assert len(set(result.null_distribution)) == 4


def test_only_the_gaussian_null_leaves_out_rows_with_gaps_and_long_tables_are_sampled():
    X = straight(n_rows=120)
    X[:20, 0] = np.nan
    assert nonlinearity_test(X, 1, 0).n_rows == 120
    assert nonlinearity_test(X, 1, 0, null="gaussian").n_rows == 100
    assert nonlinearity_test(X, 1, 0, max_rows=50).n_rows == 50


def test_points_on_a_line_are_straight():
    assert nonlinearity_test(np.outer(np.arange(10), [1, 2]), 9).pvalue == 1


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (np.eye(4), {}, "at least 5 distinct rows"),
        (straight(), {"groups": np.arange(89) % 4}, "one per group; got 4"),
        (straight(), {"groups": [1, 2]}, "each of the 89 rows"),
        (straight(), {"null": "normal"}, "null must be"),
        (straight(), {"n_null": 0}, "n_null"),
        (straight(), {"model": NLPCA()}, "give the model a number"),
    ],
)
def test_mistakes_are_named(X, options, message):
    with pytest.raises(ValueError, match=message):
        nonlinearity_test(X, **options)


@pytest.mark.release
@pytest.mark.parametrize("name", STRAIGHT)
def test_straight_tables_are_rejected_about_one_time_in_twenty(name):
    assert 0.015 <= share_rejected(STRAIGHT[name], 400, seed=1, n_null=19) <= 0.08


@pytest.mark.release
@pytest.mark.parametrize("name", CURVED)
def test_curves_are_found_nine_times_in_ten(name):
    assert share_rejected(CURVED[name], 10, seed=0, n_null=39) >= 0.9


@pytest.mark.release
@pytest.mark.parametrize("name", SHEETS)
def test_filled_sheets_are_rejected_under_fifteen_times_in_a_hundred(name):
    assert share_rejected(SHEETS[name], 200, seed=1, n_null=19) < 0.15


@pytest.mark.release
def test_the_gaussian_null_and_nlpca_call_about_one_gaussian_table_in_twenty_curved():
    assert 0.02 <= share_rejected(STRAIGHT["Gaussian"], 300, seed=1, n_null=19, null="gaussian") <= 0.09
    assert 0.02 <= share_bent(STRAIGHT["Gaussian"], 300, seed=1) <= 0.09
