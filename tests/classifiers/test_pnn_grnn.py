import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KernelDensity

from nlpca_lib import GRNN, PNN, GRNNClassifier

PAIR = [[0], [1]]


def sigma_of(spread):
    """MATLAB's kernel is one half at one spread."""
    return spread / np.sqrt(2 * np.log(2))


def table(n_rows=120, seed=0):
    return make_classification(
        n_rows,
        4,
        n_informative=3,
        n_redundant=0,
        n_classes=3,
        weights=[0.5, 0.3],
        flip_y=0.2,
        random_state=seed,
    )


def test_two_patterns_one_spread_apart():
    assert PNN(sigma_of(1)).fit(PAIR, ["A", "B"]).predict_proba([[0]])[0, 0] == pytest.approx(2 / 3)
    assert GRNN(sigma_of(1)).fit(PAIR, [0, 1]).predict([[0]])[0] == pytest.approx(1 / 3)


@pytest.mark.filterwarnings("error", "default::ResourceWarning")
@pytest.mark.parametrize("query", [1000, 1e30])
def test_far_from_the_data_the_nearest_class_wins(query):
    model = PNN(sigma_of(0.1)).fit(PAIR, ["A", "B"])
    assert model.predict([[query], [-query]]).tolist() == ["B", "A"]
    assert_allclose(model.predict_proba([[query]]), [[0, 1]], atol=1e-12)


def test_the_width_matters_and_its_units_do_not():
    X, y = table()
    narrow, middle, wide = (PNN(sigma_of(spread)).fit(X, y).predict_proba(X) for spread in (0.1, 1, 10))
    assert abs(narrow - middle).max() > 0.1 and abs(middle - wide).max() > 0.1
    assert_allclose(PNN(sigma_of(1000)).fit(1000 * X, y).predict_proba(1000 * X), middle)


@pytest.mark.filterwarnings("error", "default::ResourceWarning")
@pytest.mark.parametrize("tiny", [1e-3, 1e-300])
def test_grnn_runs_from_the_nearest_target_to_the_mean(tiny):
    X, y, queries = [[0], [1], [2]], [5, 7, 12], [[-1e6], [0.4], [0.6], [2], [1e6]]
    assert_allclose(GRNN(tiny).fit(X, y).predict(queries), [5, 5, 7, 12, 12])
    assert_allclose(GRNN(1e12 / tiny**0.9).fit(X, y).predict(queries), 8)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.floats(0.05, 5), st.sampled_from([(1, 1, 1), (7, 2, 1), (1, 1, 98)]), st.integers(0, 99))
def test_densities_and_posteriors_match_scikit_learn(sigma, priors, seed):
    X, y = table(seed=seed)
    model = PNN(sigma, priors=priors).fit(X[:90], y[:90])
    densities = [KernelDensity(bandwidth=sigma, leaf_size=90).fit(X[:90][y[:90] == c]) for c in range(3)]
    logs = np.column_stack([density.score_samples(X[90:]) for density in densities])
    assert_allclose(model.log_densities(X[90:]), logs, atol=1e-8)
    assert_allclose(model.predict_proba(X[90:]), softmax(logs + np.log(priors), axis=1), atol=1e-9)


@pytest.mark.parametrize("costs", [[1, 4], {"ill": 4, "healthy": 1}, pd.Series({"ill": 4, "healthy": 1})])
def test_a_cost_moves_the_boundary_away_from_the_class_that_is_dear_to_miss(costs):
    model = PNN(0.5, costs=costs).fit(PAIR, ["healthy", "ill"])
    boundary = 0.5 - 0.5**2 * np.log(4)
    assert model.predict([[boundary - 1e-6], [boundary + 1e-6]]).tolist() == ["healthy", "ill"]
    assert_allclose(model.predict_proba([[0.5]]), 0.5)


def test_a_wide_window_returns_the_priors():
    X, y = table()
    assert_allclose(PNN(1e6).fit(X, y).predict_proba(X[:1])[0], np.bincount(y) / len(y))
    assert_allclose(PNN(1e6, priors="uniform").fit(X, y).predict_proba(X[:1]), 1 / 3)


def test_a_one_hot_grnn_is_a_pnn():
    X, y = table()
    assert_allclose(GRNNClassifier().fit(X, y).predict_proba(X + 0.3), PNN().fit(X, y).predict_proba(X + 0.3))


def test_class_codes_are_regressed_and_rounded():
    X, y = table()
    ours = GRNNClassifier(0.7, encoding="codes").fit(X, np.array(list("abc"))[y]).predict(X + 0.3)
    assert_array_equal(ours, np.array(list("abc"))[GRNN(0.7).fit(X, y).predict(X + 0.3).round().astype(int)])


@pytest.mark.parametrize("network", [PNN, GRNN, GRNNClassifier])
def test_predict_widths_equals_a_fit_at_each(network):
    (X, y), sigmas = table(), [0.01, 0.5, 3]
    each = [network(sigma).fit(X, y).predict(X + 0.3) for sigma in sigmas]
    assert_allclose(network(1).fit(X, y).predict_widths(X + 0.3, sigmas), each, atol=1e-9)


@pytest.mark.parametrize("group_size", [1, 4])
def test_search_errors_equal_those_of_real_refits(group_size):
    X = table(32)[0]
    y, groups, sigmas = X[:, 0] * X[:, 1], np.arange(32) // group_size, [0.01, 0.7, 30]
    held_out = [
        cross_val_predict(GRNN(sigma), X, y, groups=groups, cv=LeaveOneGroupOut()) for sigma in sigmas
    ]
    model = GRNN(sigmas).fit(X, y, groups=groups if group_size > 1 else None)
    assert_allclose(model.errors_, ((held_out - y) ** 2).mean(axis=1))
    assert model.sigma_ == 0.7


def test_copies_of_the_rows_do_not_narrow_the_width():
    X, y = table()
    assert PNN().fit(np.tile(X, (3, 1)), np.tile(y, 3)).sigma_ == pytest.approx(
        PNN().fit(X, y).sigma_, rel=0.3
    )


def test_repeated_visits_do_not_narrow_the_width_once_they_are_named():
    X, y = table()
    visits = np.random.default_rng(0).normal(np.tile(X, (3, 1)), 0.01)
    patients, width = np.tile([f"P{i}" for i in range(len(X))], 3), PNN().fit(X, y).sigma_
    assert PNN().fit(visits, np.tile(y, 3)).sigma_ < width / 3
    assert PNN().fit(visits, np.tile(y, 3), groups=patients).sigma_ == pytest.approx(width, rel=0.3)


def test_repeats_in_a_table_of_few_patterns_count_as_evidence():
    X = np.random.default_rng(0).integers(2, size=(200, 3))
    assert PNN().fit(X, X.sum(axis=1) % 2).score(X, X.sum(axis=1) % 2) == 1


@pytest.mark.parametrize("sigmas", [[0.01], [0.001, 0.01], [50, 100, 200]])
def test_a_search_that_stops_short_warns_and_keeps_its_best(sigmas):
    with pytest.warns(ConvergenceWarning, match="end of the candidates"):
        model = PNN(sigmas).fit(*table())
    assert model.sigma_ in sigmas and np.isfinite(model.errors_).all()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        *((PNN(sigma), "sigma must be") for sigma in (0, -1, np.nan, np.inf, [], [1, 0], "wide", None)),
        (PNN(priors=[1, 2]), r"priors.*\[0, 1, 2\]"),
        (PNN(priors="equal"), "priors"),
        (PNN(costs={0: 1, 1: 2}), "costs"),
        (PNN(costs=[1, -1, 1]), "costs"),
        (GRNNClassifier(encoding="binary"), "encoding"),
    ],
)
def test_bad_settings_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*table())


def test_one_group_cannot_be_left_out():
    with pytest.raises(ValueError, match="single group"):
        PNN().fit(*table(), groups=np.zeros(120))


@pytest.mark.filterwarnings("error", "default::ResourceWarning")
@pytest.mark.parametrize("sigma", [1e-30, 1e-3, 0.3, 1e4])
@pytest.mark.parametrize("costs", [None, [1, 5, 0.2]])
def test_many_queries_get_the_labels_of_the_exact_probabilities(sigma, costs):
    rng = np.random.default_rng(0)
    half, queries = rng.normal([1, 0], 1, (400, 2)), rng.normal(size=(1000, 2))
    X = np.vstack([half, half * [-1, 1], rng.normal([0, 3], 1, (400, 2))])
    queries[:300, 0] *= 1e-7  # all but on the mirror line between the first two classes
    queries[-3:] *= [[1e2], [1e6], [1e30]]
    model = PNN(sigma, costs=costs).fit(X, np.repeat([0, 1, 2], 400))
    exact = (model.predict_proba(queries) * model.costs_).argmax(axis=1)
    assert model.predict(queries).tolist() == exact.tolist()
