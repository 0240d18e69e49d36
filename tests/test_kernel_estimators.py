"""What holds for every estimator that is built on a kernel, and where it says so for the map."""

import os
import pickle
import subprocess
import sys
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from nlpca_lib import (
    GRNN,
    PNN,
    SOM,
    GRNNClassifier,
    KernelLDA,
    KernelPCA,
    RBFNetwork,
    RBFRegressor,
    SOMClassifier,
    load_dataset,
)
from nlpca_lib.numerics.lattice import TOPOLOGIES

DEFAULTS = [PNN(), GRNN(), GRNNClassifier(), RBFNetwork(), RBFRegressor(), KernelPCA(), KernelLDA()]
RANDOMISED = [
    RBFNetwork(centres="kmeans", n_centres=20, random_state=1),
    RBFNetwork(centres="forward", n_centres=20, random_state=1),
    KernelPCA(n_landmarks=20, random_state=1),
    KernelLDA(n_landmarks=20, random_state=1),
]
every_estimator = pytest.mark.parametrize(
    "estimator", [*DEFAULTS, *RANDOMISED, KernelPCA(kernel="poly"), KernelLDA(kernel="poly")], ids=repr
)


def table(n_rows=100, seed=0):
    return make_classification(n_rows, 5, n_informative=4, n_redundant=0, n_classes=3, random_state=seed)


def numbers(model, X):
    if is_classifier(model):
        return model.predict_proba(X)
    return model.predict(X) if is_regressor(model) else model.transform(X)


@parametrize_with_checks([*DEFAULTS, *RANDOMISED, GRNNClassifier(encoding="codes")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@every_estimator
@pytest.mark.filterwarnings("error", "default::ResourceWarning")
def test_a_refit_forgets_the_first_table_and_returns_plain_real_arrays(estimator):
    X, y = table()
    again = numbers(clone(estimator).fit(*table(60, seed=1)).fit(X, y), X)
    assert type(again) is np.ndarray and again.dtype == np.float64
    assert_allclose(again, numbers(clone(estimator).fit(X, y), X), atol=1e-9)


@every_estimator
def test_threads_do_not_change_the_answer(estimator):
    X, y = table(170)
    answers = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            answers.append(numbers(clone(estimator).fit(X[:120], y[:120]), X[120:]))
    assert_allclose(*answers, atol=1e-7)


def test_another_process_with_other_blas_kernels_gets_the_same_answers_and_settles_ties_alike():
    X, y = table()
    rng = np.random.default_rng(0)
    tied = [load_dataset("wbcd")[0].dropna(), rng.integers(3, size=(300, 2)), np.outer(range(41), [1, 2, 3])]
    jobs = [(clone(model), X, y) for model in DEFAULTS + RANDOMISED]
    jobs += [(SOM((9, 9), grid, 0), rows, None) for rows in tied for grid in TOPOLOGIES]
    script = (
        "import pickle, sys; jobs = pickle.load(sys.stdin.buffer);"
        "models = [model.fit(X, y) for model, X, y in jobs];"
        "winners = [model.winners(X) for model, X, y in jobs if y is None];"
        "pickle.dump((models, winners), sys.stdout.buffer)"
    )
    other = {**os.environ, "OPENBLAS_CORETYPE": "Nehalem", "OPENBLAS_NUM_THREADS": "2"}
    models, winners = pickle.loads(
        subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(jobs), env=other)
    )
    for (model, rows, labels), theirs in zip(jobs, models, strict=True):
        model.fit(rows, labels)
        if labels is None:
            assert_array_equal(model.winners(rows), winners.pop(0))
        else:
            assert_allclose(numbers(model, rows), numbers(theirs, rows), atol=1e-7)


@pytest.mark.parametrize("estimator", RANDOMISED, ids=repr)
def test_the_global_generator_is_untouched(estimator):
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    clone(estimator).set_params(random_state=None).fit(*table())
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


@every_estimator
@pytest.mark.parametrize("factor", [1e-6, 1e6])
def test_defaults_follow_the_scale_of_the_data(estimator, factor):
    X, y = table()
    scaled = numbers(clone(estimator).fit(X * factor, y), X * factor)
    assert_allclose(scaled, numbers(clone(estimator).fit(X, y), X), atol=1e-6)


@every_estimator
@pytest.mark.filterwarnings("ignore:The class means span")
@pytest.mark.parametrize("X", [np.ones((120, 2)), np.zeros((120, 2)), np.arange(240.0).reshape(120, 2) // 80])
def test_constant_columns_and_a_class_of_one_row_give_finite_numbers(estimator, X):
    y = np.r_[2, np.arange(119) % 2]
    assert np.isfinite(numbers(clone(estimator).fit(X, y), X + 0.5)).all()


@every_estimator
def test_changing_the_training_array_afterwards_changes_nothing(estimator):
    X, y = table()
    model, queries = clone(estimator).fit(X, y), X.copy()
    before = numbers(model, queries)
    X[:] = 0
    assert_allclose(numbers(model, queries), before, atol=1e-9)


@pytest.mark.parametrize("network", [PNN(), GRNNClassifier(), RBFNetwork()], ids=repr)
def test_data_frames_and_text_labels_pass_through_a_pipeline(network):
    X, y = table()
    names = np.array(["high", "low", "normal"])
    pipeline = make_pipeline(StandardScaler(), KernelLDA(), clone(network))
    expected = names[pipeline.fit(X, y).predict(X)]
    frame = pd.DataFrame(X, columns=list("abcde"))
    pipeline.set_output(transform="pandas").fit(frame, pd.Series(names[y]))
    assert_array_equal(pipeline.predict(frame), expected)


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize(
    "estimator", [PNN(1), GRNN(0.01), RBFNetwork(1, "exact", ridge=1), KernelPCA()], ids=repr
)
def test_prediction_never_holds_the_whole_kernel_matrix(estimator):
    X, y = table(7000)
    model = clone(estimator).fit(X[:1000], y[:1000])
    assert peak_bytes(lambda: numbers(model, X[1000:])) < 8 * 1000 * 6000 / 20


@pytest.mark.parametrize(
    ("estimator", "way_out"),
    [
        (KernelPCA(n_landmarks=None), "n_landmarks=1000"),
        (KernelLDA(n_landmarks=None), "n_landmarks=1000"),
        (RBFNetwork(centres="exact"), 'centres="kmeans"'),
    ],
)
def test_an_exact_fit_that_cannot_be_held_is_refused_with_the_way_out(estimator, way_out, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=4e9))
    with pytest.raises(ValueError, match=f"80.0 GB.*4.0 GB.*{way_out}"):
        estimator.fit(np.ones((100_000, 2)), np.arange(100_000) % 2)


@pytest.mark.release
@pytest.mark.parametrize(
    "estimator",
    [make_pipeline(KernelPCA(20), LogisticRegression()), make_pipeline(KernelLDA(), PNN()), RBFNetwork()],
)
def test_defaults_take_100_000_rows_in_little_memory_and_gain_from_them(estimator):
    X, y = table(105_000)
    small = clone(estimator).fit(X[:2000], y[:2000]).score(X[-5000:], y[-5000:])
    assert peak_bytes(lambda: estimator.fit(X[:100_000], y[:100_000])) < 200e6
    assert estimator.score(X[-5000:], y[-5000:]) > small - 0.01


@pytest.mark.parametrize(
    ("steps", "margin"), [([RBFNetwork()], 0.01), ([KernelLDA(), PNN()], 0.02), ([PNN()], 0.03)], ids=repr
)
def test_defaults_stay_near_logistic_regression(steps, margin):
    X, y = load_breast_cancer(return_X_y=True)
    ours = cross_val_score(make_pipeline(StandardScaler(), *steps), X, y, cv=3).mean()
    logistic = cross_val_score(make_pipeline(StandardScaler(), LogisticRegression()), X, y, cv=3).mean()
    assert ours > logistic - margin


@pytest.mark.parametrize(
    "classifier",
    [PNN(), GRNNClassifier(encoding="codes"), RBFNetwork(), SOMClassifier(random_state=0)],
    ids=repr,
)
def test_uniform_priors_find_a_rare_class(classifier):
    y = np.arange(3300) % 12 == 0
    X = np.random.default_rng(0).normal(size=(3300, 2)) + y[:, None]
    plain, uniform = (clone(classifier).set_params(priors=p).fit(X[:300], y[:300]) for p in (None, "uniform"))
    scores = [balanced_accuracy_score(y[300:], model.predict(X[300:])) for model in (plain, uniform)]
    assert scores[1] > scores[0] + 0.1
    if hasattr(uniform, "predict_widths"):
        assert_array_equal(uniform.predict_widths(X, [uniform.sigma_])[0], uniform.predict(X))
