import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from nlpca_lib import NLPCA
from nlpca_lib.datasets.cohort import simulate_cohort
from nlpca_lib.datasets.shapes import arc, helix, ring

pytestmark = pytest.mark.filterwarnings(
    "error", "default::ResourceWarning", "ignore:No loop", "ignore:These hierarchical"
)
QUICK = {"restarts": 2, "max_iter": 2}


def straight(seed=0, n_rows=89):
    return np.random.default_rng(seed).normal(size=(n_rows, 3)) * np.sqrt([0.379, 0.294, 0.16])


def twisted_cubic(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(rng.uniform(-1, 1, (n_rows, 1)) ** [1, 2, 3], 0.03)


def hide(X, share=0.1):
    return np.where(np.random.default_rng(1).random(X.shape) < share, np.nan, X)


def error_against_means(filled, gappy, X):
    return np.sum((filled - X) ** 2) / np.sum((X - np.nanmean(gappy, axis=0))[np.isnan(gappy)] ** 2)


def explained(model, X, k=None):
    fit = model.inverse_transform(model.transform(X)[:, :k])
    return 1 - np.sum((X - fit) ** 2) / np.sum((X - X.mean(axis=0)) ** 2)


@parametrize_with_checks(
    [
        NLPCA(),
        NLPCA(2, penalty=0, hierarchical=True, **QUICK),
        NLPCA(circular=True, **QUICK),
        NLPCA.paper(hidden=(1, 2), **QUICK),
    ]
)
@pytest.mark.filterwarnings("default", "ignore:No loop")
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("options", [{}, {"hierarchical": True}, {"solver": "delta", "restarts": 2}])
def test_identity_activations_recover_pca(options):
    X, new = 50 + straight(0), 50 + 3 * straight(1)
    model, pca = NLPCA(2, 2, activation="identity", random_state=0, **options).fit(X), PCA(2).fit(X)
    assert_allclose(model.explained_variance_ratio_, pca.explained_variance_ratio_, atol=1e-7)
    assert_allclose(np.abs(model.transform(new)), np.abs(pca.transform(new)), atol=5e-3)


def test_both_solvers_reach_about_the_same_error():
    X = arc(80, 0.1, 0)[0]
    lm, delta = (NLPCA(1, 2, 5, 0, 0, solver=solver).fit(X) for solver in ("lm", "delta"))
    assert explained(delta, X) == pytest.approx(explained(lm, X), abs=0.005)


@pytest.mark.parametrize("hierarchical", [False, True])
def test_explained_variance_follows_its_formula_and_beats_pca(hierarchical):
    X = twisted_cubic(80)
    model = NLPCA(2, restarts=4, random_state=0, hierarchical=hierarchical).fit(X)
    assert_allclose(model.explained_variance_ratio_.cumsum(), [explained(model, X, k) for k in (1, 2)])
    assert explained(model, X, 1) > 0.99 > PCA(1).fit(X).explained_variance_ratio_[0] + 0.1


def test_score_is_distance_along_the_curve():
    X, angle = arc(200, 0.005, 0)
    scores = NLPCA(random_state=0).fit_transform(10 * X)[:, 0]
    assert_allclose(
        scores, -10 * (angle - angle.mean()), atol=0.3
    )  # the first column falls as the angle grows


def test_a_far_row_is_not_thrown_farther():
    model = NLPCA(penalty=0, random_state=0).fit(helix(60, 0.2, 0)[0])
    far = 10 * straight()
    fit = model.inverse_transform(model.transform(far))
    assert np.all(np.linalg.norm(fit, axis=1) < np.linalg.norm(far, axis=1) + 4)


@pytest.mark.parametrize("options", [{}, {"hierarchical": True}, {"circular": True}])
def test_a_rows_score_does_not_depend_on_its_batch(options):
    X = helix(47, 0.05, 0)[0]
    X[42, 1] = np.nan
    model = NLPCA(2, restarts=3, max_iter=20, penalty=1e-4, random_state=0, **options).fit(X[:40])
    together = model.transform(X[40:])
    assert together.shape == (7, 2)
    assert_allclose(np.vstack([model.transform(row[None]) for row in X[40:]]), together, atol=1e-8)


def test_two_components_in_a_pipeline_decode_to_the_data():
    X = pd.DataFrame(helix(100, 0.02, 0)[0] * [1, 10, 100], columns=list("abc"))
    pipeline = make_pipeline(StandardScaler(), NLPCA(2, random_state=0)).set_output(transform="pandas")
    scores = pipeline.fit_transform(X)
    assert list(scores) == ["nlpca0", "nlpca1"]
    assert np.all(np.std(pipeline.inverse_transform(scores) - X, axis=0) < 0.06 * X.std())


def test_leading_modes_do_not_depend_on_later_ones():
    X = helix(60, 0.1, 0)[0]
    one, three = (NLPCA(k, random_state=0).fit_transform(X) for k in (1, 3))
    assert_allclose(three[:, :1], one)


def test_default_invents_no_curve_where_a_plain_fit_does():
    def gain(seed, **options):
        X = straight(seed)
        return (
            explained(NLPCA(random_state=seed, **options).fit(X), X)
            - PCA(1).fit(X).explained_variance_ratio_[0]
        )

    assert np.median([gain(seed) for seed in range(9)]) == pytest.approx(0, abs=1e-12)
    assert np.median([gain(seed, penalty=0, hidden=2) for seed in range(3)]) > 0.08


def test_the_gates_choice_can_be_read():
    line, curve = (NLPCA(random_state=0).fit(X) for X in (straight(), arc(89, 0.05, 0)[0]))
    assert (line.curved_[0], line.penalty_[0], line.hidden_) == (False, np.inf, 0)
    assert line.training_[0].gain <= line.training_[0].null_gains.max()
    assert (curve.curved_[0], curve.hidden_) == (True, 4)
    assert 0 < curve.penalty_[0] < 1e-3
    assert curve.training_[0].gain > curve.training_[0].null_gains.max()


@pytest.mark.parametrize(("n_rows", "pitch"), [(89, 1), (300, 0.3), (300, 3), (6000, 1)])
def test_default_fits_a_clean_helix_fully(n_rows, pitch):
    X, new = (helix(n, 0, seed)[0] * [1, 1, pitch] for seed, n in enumerate([n_rows, 100]))
    model = NLPCA(hidden=4, random_state=0).fit(X)
    assert min(explained(model, X), explained(model, new)) > 0.99


def test_a_larger_penalty_explains_less():
    X = straight()
    shares = [explained(NLPCA(penalty=p, random_state=0).fit(X), X) for p in (0, 1e-3, 1e-1)]
    assert shares[0] > shares[1] > shares[2]


def test_hierarchical_components_span_a_curved_sheet_in_order():
    u, v = np.random.default_rng(0).uniform(-1, 1, (2, 100))
    X = np.column_stack([2 * u, v, u * v])
    model = NLPCA(2, restarts=4, hierarchical=True, random_state=0).fit(X)
    first, second = model.explained_variance_ratio_
    assert first > second > 0.05
    assert first + second > 0.98 > PCA(2).fit(X).explained_variance_ratio_.sum() + 0.03


@pytest.mark.parametrize("prefilter", ["auto", 3, None])
def test_wide_table_returns_to_its_own_columns(prefilter):
    rng = np.random.default_rng(0)
    X = rng.normal(50 + helix(70, 0, 0)[0] @ rng.normal(size=(3, 400)), 0.05)
    model = NLPCA(prefilter=prefilter, restarts=8, random_state=0).fit(X[:55])
    assert explained(model, X[55:]) > 0.9
    gappy = hide(X[55:])
    assert error_against_means(model.impute(gappy), gappy, X[55:]) < 0.05


@pytest.mark.parametrize("seed", range(3))
def test_impute_has_under_a_tenth_of_the_error_of_column_means(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(np.sin(2 * rng.uniform(-1, 1, (150, 1)) + np.arange(6)), 0.05)
    gappy = hide(X)
    model = NLPCA(restarts=4, random_state=0).fit(gappy)
    filled, seen = model.impute(gappy), ~np.isnan(gappy)
    assert error_against_means(filled, gappy, X) < 0.1
    assert_array_equal(filled[seen], X[seen])
    assert not seen.all()  # the caller's gaps are still there


def test_impute_is_near_the_best_possible_where_the_curve_folds():
    X = helix(400, 0.05, 0)[0]
    gappy, height = hide(X), np.linspace(-1, 1, 2000)
    curve = np.column_stack([np.cos(np.pi * height), np.sin(np.pi * height), height])
    likelihood = np.exp(-np.nansum((gappy[:, None] - curve) ** 2, axis=-1) / (2 * 0.05**2))
    bayes = np.where(np.isnan(gappy), likelihood @ curve / likelihood.sum(axis=1, keepdims=True), X)
    ours = NLPCA(random_state=0).fit(gappy).impute(gappy)
    assert error_against_means(ours, gappy, X) < error_against_means(bayes, gappy, X) + 0.04


def test_copies_of_a_row_with_gaps_count_once():
    tables = (np.repeat(hide(straight(seed, 30), 0.25), 4, axis=0) for seed in range(6))
    assert sum(NLPCA(random_state=0).fit(X).curved_[0] for X in tables) <= 1


def test_new_rows_of_an_arc_with_one_blank_each():
    model, new = NLPCA(random_state=0).fit(arc(200, 0.05, 0)[0]), arc(200, 0.05, 1)[0]
    gappy = np.where(np.arange(200)[:, None] % 2 == [0, 1], np.nan, new)
    assert error_against_means(model.impute(gappy), gappy, new) < 1
    assert np.isfinite(model.transform(np.vstack([gappy, [np.nan, np.nan]]))).all()


def test_gaps_in_straight_data_are_filled_by_regression_whatever_the_units():
    mixing = np.array([[1, 0.8, 0.5], [0, 0.6, 0.5], [0, 0, 0.7]]) * [1e4, 1, 1e-3]
    X = np.random.default_rng(0).normal(size=(500, 3)) @ mixing
    model = NLPCA(random_state=0).fit(hide(X))
    covariance, known = mixing.T @ mixing, np.array([1e4, 1])
    expected = covariance[2, :2] @ np.linalg.solve(covariance[:2, :2], known)
    assert not model.curved_[0]
    assert model.impute([[*known, np.nan]])[0, 2] == pytest.approx(expected, rel=0.2)


@pytest.mark.slow
@pytest.mark.parametrize(("n_tables", "most"), [(8, 2), pytest.param(40, 6, marks=pytest.mark.release)])
@pytest.mark.parametrize(("shape", "share"), [((200, 6), 0.3), ((200, 30), 0.1), ((5000, 6), 0.2)])
def test_filling_gaps_invents_no_curve(shape, share, n_tables, most):
    def curved(seed):
        rng = np.random.default_rng(seed)
        X = hide(rng.normal(size=shape) @ rng.normal(size=(shape[1], shape[1])), share)
        return NLPCA(random_state=100 + seed).fit(X).curved_[0]

    assert sum(map(curved, range(n_tables))) <= most  # a 5% test exceeds this less than one time in 150


def test_paper_rejects_restarts_and_falls_back_when_all_are_rejected():
    outcomes = set()
    for seed in range(8):
        model = NLPCA.paper(1, hidden=2, solver="lm", restarts=6, max_iter=15, random_state=seed)
        record = model.fit(straight(seed)).training_[0]
        training, validation = record.training_errors, record.validation_errors
        assert_array_equal(record.rejected, validation > training)
        merit = validation if record.all_rejected else np.where(record.rejected, np.inf, training)
        assert merit[record.chosen] == pytest.approx(merit.min())
        assert (71 * training + 18 * validation)[record.chosen] / 89 == pytest.approx(
            straight(seed).var(axis=0).sum() * (1 - model.explained_variance_ratio_[0]), rel=1e-6
        )
        outcomes.add(record.all_rejected)
    assert outcomes == {True, False}


def test_rejection_can_be_turned_off_and_the_split_redrawn():
    options = {"hidden": 1, "activation": "identity", "validation": 0.2, "reject": False, "random_state": 0}
    shared, redrawn = (NLPCA(resplit=flag, **options).fit(straight()).training_[0] for flag in (False, True))
    assert not shared.rejected.any()
    assert shared.validation_errors.std() < 1e-3 < redrawn.validation_errors.std()


def test_restarts_that_a_short_race_never_trained_have_no_finite_error():
    record = NLPCA(penalty=0, max_iter=5, random_state=0).fit(straight()).training_[0]
    assert np.flatnonzero(np.isfinite(record.training_errors)).tolist() == [record.chosen]


def test_parsimony_keeps_the_smallest_size_that_is_good_enough():
    model = NLPCA(2, (1, 2, 3, 4), penalty=0, random_state=0).fit(arc(400, 0.15, 0)[0])
    errors = model.training_[0].hidden_errors
    assert model.hidden_ == 3 == model.training_[1].hidden
    assert errors[4] < errors[3] < 1.05 * errors[4] < errors[2]


def test_papers_whole_protocol_bends_to_an_arc():
    X = arc(89, 0.05, 0)[0]
    assert explained(NLPCA.paper(1, restarts=5, random_state=0).fit(X), X) > 0.97


def cohort():
    return StandardScaler().fit_transform(simulate_cohort()[0])


def parabola(seed):
    t = np.linspace(-1, 1, 100)
    return np.random.default_rng(seed).normal(np.column_stack([t, 2 * t**2]), 0.05)


def test_paper_does_not_keep_a_run_that_learnt_nothing_because_it_alone_passed_the_rule():
    model = NLPCA.paper(restarts=10, random_state=0).fit(cohort())
    record = model.training_[1]
    assert np.any(record.rejected & (record.validation_errors <= record.training_errors))
    assert model.explained_variance_ratio_[1] > 0.9 * PCA(2).fit(cohort()).explained_variance_ratio_[1]


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"resplit": True}, {"solver": "lm", "hidden": 2}])
@pytest.mark.parametrize("seed", [0, *(pytest.param(k, marks=pytest.mark.release) for k in range(1, 10))])
def test_papers_two_modes_explain_about_as_much_as_pcas_at_least(seed, options):
    for X in (cohort(), straight(seed)):
        model = NLPCA.paper(restarts=10, random_state=seed, **options).fit(X)
        assert explained(model, X) > 0.85 * PCA(2).fit(X).explained_variance_ratio_.sum()


@pytest.mark.release
@pytest.mark.parametrize("seed", range(10))
def test_papers_protocol_finds_an_arc_and_a_parabola_from_any_seed(seed):
    for X in (arc(89, 0.1, seed)[0], parabola(seed)):
        assert explained(NLPCA.paper(1, random_state=seed).fit(X), X) > 0.95


@settings(max_examples=6, derandomize=True, deadline=None)
@given(st.floats(-8, 8), st.floats(-100, 100), st.sampled_from(["auto", 0]))
def test_scores_follow_the_datas_scale_and_ignore_rounding(exponent, shift, penalty):
    X, scale = helix(60, 0.1, 0)[0], 10**exponent
    model = NLPCA(restarts=4, penalty=penalty, random_state=0)
    assert_allclose(model.fit_transform(scale * (X + shift)) / scale, model.fit_transform(X), atol=1e-6)


def test_refits_agree_whatever_came_before_and_leave_the_global_generator_alone():
    X, state = hide(helix(80, 0.1, 0)[0]), pickle.dumps(np.random.get_state())  # noqa: NPY002
    with threadpool_limits(1):
        fresh = NLPCA(random_state=0).fit_transform(X)
    with threadpool_limits(2):
        reused = NLPCA(random_state=0).fit(arc(30, 0.1, 0)[0]).fit_transform(X)
    assert type(reused) is np.ndarray
    assert_allclose(reused, fresh, atol=1e-8)
    assert pickle.dumps(np.random.get_state()) == state  # noqa: NPY002


def test_another_process_on_another_blas_kernel_agrees(monkeypatch):
    X = helix(80, 0.1, 0)[0]
    models = [NLPCA(2, penalty=penalty, random_state=0) for penalty in ("auto", 0)]
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Nehalem")
    script = (
        "import pickle, sys; X, models = pickle.load(sys.stdin.buffer);"
        "pickle.dump([model.fit_transform(X) for model in models], sys.stdout.buffer)"
    )
    other = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps((X, models)))
    assert_allclose(pickle.loads(other), [model.fit_transform(X) for model in models], atol=1e-6)


@pytest.mark.parametrize(
    "options", [{}, {"penalty": 0}, {"circular": True}, {"hierarchical": True, "penalty": 0}]
)
@pytest.mark.parametrize(
    "X",
    [np.ones((9, 3)), np.outer(np.arange(9), [1, 2, 0]), np.eye(3), np.tile(np.eye(3), (5, 1))],
    ids=["constant", "collinear", "three rows", "repeated rows"],
)
def test_degenerate_tables_give_finite_scores_and_an_exact_inverse(X, options):
    model = NLPCA(3, restarts=4, random_state=0, **options).fit(X)
    assert_allclose(model.inverse_transform(model.transform(X)), X, atol=0.05)
    assert np.isfinite(model.impute([[np.nan, 1, np.nan]])).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_components": 4}, r"exceeds min\(n_samples, n_features\) = 3"),
        ({"n_components": 3, "prefilter": 2}, "exceeds prefilter"),
        ({"hidden": []}, "hidden must be"),
        ({"hidden": 2.5}, "'hidden' parameter of NLPCA must be"),
        ({"hidden": [2, 2.5]}, "hidden must be"),
        ({"hidden": [0, 2]}, "hidden must be"),
        ({"penalty": -1}, "'penalty' parameter of NLPCA must be"),
        ({"solver": "adam"}, "'solver' parameter of NLPCA must be"),
        ({"validation": 20}, "'validation' parameter of NLPCA must be"),
        ({"validation": 0.99, "penalty": 0}, "rows to train on"),
        ({"hierarchical": True, "circular": True}, "not both"),
        ({"hierarchical": True, "n_components": 3, "hidden": 2}, "at least 3 hidden"),
        ({"solver": "delta", "penalty": 0, "learning_rate": 50, "max_iter": 300}, "lower learning_rate"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        NLPCA(**options).fit(straight())


def test_empty_columns_pass_through_as_gaps():
    sea = hide(helix(60, 0.05, 0)[0])
    grid, land = np.insert(sea, [0, 2], np.nan, axis=1), [True, False, False, True, False]
    model, without = (NLPCA(2, random_state=0, **QUICK).fit(X) for X in (grid, sea))
    scores = model.transform(grid)
    assert_allclose(scores, without.transform(sea))
    assert_allclose(model.transform(np.where(land, 7, grid)), scores)
    assert model.score(grid) == pytest.approx(without.score(sea))
    for values in model.inverse_transform(scores), model.impute(grid), model.loadings(scores):
        assert np.all(np.isnan(values) == land)


def test_an_empty_table_and_too_many_scores_are_named():
    with pytest.raises(ValueError, match="no observed value"):
        NLPCA().fit(np.full((4, 2), np.nan))
    with pytest.raises(ValueError, match="at most 1 scores"):
        NLPCA(random_state=0).fit(straight()).inverse_transform(np.ones((2, 2)))


@pytest.mark.parametrize(
    "options", [{}, {"hierarchical": True}, {"circular": True}, {"circular": True, "penalty": 1e-4}]
)
def test_loadings_match_finite_differences_among_the_rows_and_beyond(options):
    X = 50 + 3 * helix(80, 0.05, 0)[0] @ np.random.default_rng(0).normal(size=(3, 5))
    model = NLPCA(2, restarts=2, max_iter=20, random_state=0, **options).fit(X)
    for leading in (1, 2):
        scores = 1.3 * model.transform(X)[:, :leading]
        rises = [
            model.inverse_transform(scores + h) - model.inverse_transform(scores - h)
            for h in 1e-7 * np.eye(leading)
        ]
        assert_allclose(model.loadings(scores), np.stack(rises, axis=1) / 2e-7, atol=1e-4)


def test_loadings_are_pcas_on_a_line_and_the_unit_tangent_on_an_arc():
    line, pca = NLPCA(2, random_state=0).fit(straight()), PCA(2).fit(straight())
    assert_allclose(line.loadings([[0, 0], [5, -1]]), [pca.components_] * 2, atol=1e-10)
    model, scores = NLPCA(random_state=0).fit(arc(200, 0.005, 0)[0]), np.linspace(-1.2, 1.2, 9)[:, None]
    radius = model.inverse_transform(scores)
    assert_allclose(model.loadings(scores)[:, 0], radius[:, ::-1] * [1, -1], atol=0.05)


@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1e-9, 0), (1e9, 0), (1, 1e8)])
def test_loadings_of_a_ring_are_its_tangent_in_any_units(unit, origin):
    model = NLPCA(circular=True, random_state=0).fit(origin + unit * ring(100, 0.005, 0)[0])
    angles = np.linspace(-np.pi, np.pi, 9)[:, None]
    quarter_turn_on = model.inverse_transform(angles + np.pi / 2) - origin
    assert_allclose(model.loadings(angles)[:, 0] / unit, quarter_turn_on / unit, atol=0.3)


def test_score_on_straight_data_is_that_of_regressing_each_column_on_the_others():
    X = straight(n_rows=400) @ [[1, 0.8, 0.5], [0, 0.6, 0.5], [0, 0, 0.7]]
    train, test = X[:300], X[300:]
    others = [np.delete(X, j, axis=1) for j in range(3)]
    guesses = [LinearRegression().fit(Z[:300], train[:, j]).predict(Z[300:]) for j, Z in enumerate(others)]
    expected = 1 - np.sum((test.T - guesses) ** 2) / np.sum((test - train.mean(axis=0)) ** 2)
    assert NLPCA(random_state=0).fit(train).score(test) == pytest.approx(expected, abs=1e-3)


def test_grid_search_bends_for_a_helix_and_not_for_a_cloud():
    grid = [{"hidden": [1], "penalty": [1e-2]}, {"hidden": [6], "penalty": [1e-6]}]
    search = GridSearchCV(NLPCA(restarts=4, random_state=0), grid, cv=3, refit=False)
    assert search.fit(helix(90, 0.1, 0)[0]).best_params_["hidden"] == 6
    assert search.fit(straight()).best_params_["hidden"] == 1
