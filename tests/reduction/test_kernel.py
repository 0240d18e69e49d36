import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import linalg
from sklearn import decomposition
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_approximation import Nystroem

from nlpca_lib import KernelLDA, KernelPCA
from nlpca_lib.datasets.shapes import two_rings
from nlpca_lib.numerics import gram
from nlpca_lib.numerics.kernels import KERNELS


def classes(n_rows, n_classes=3, n_features=4, seed=0):
    """Off-centre, so that a fault in centring shows; of unequal sizes and spreads."""
    rng = np.random.default_rng(seed)
    y = np.r_[np.arange(n_classes), rng.binomial(n_classes - 1, 0.4, n_rows - n_classes)]
    means = rng.normal(3, 1, (n_classes, n_features))
    return means[y] + rng.normal(size=(n_rows, n_features)) * np.linspace(1.5, 0.5, n_features), y


def assert_same_but_for_sign(ours, theirs, atol=1e-8):
    assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=atol, rtol=0)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("n_rows", [40, 300])
def test_kernel_pca_matches_scikit_learn_on_new_rows(kernel, n_rows):
    X, _ = classes(n_rows + 20)
    settings = {"kernel": kernel, "gamma": 0.1, "degree": 3, "coef0": 0.5}
    ours = KernelPCA(3, **settings).fit(X[20:])
    theirs = decomposition.KernelPCA(3, eigen_solver="dense", **settings).fit(X[20:])
    assert_allclose(ours.transform(X[:20]), theirs.transform(X[:20]), atol=1e-8)
    assert_allclose(ours.eigenvalues_, theirs.eigenvalues_)


@pytest.mark.parametrize("gamma", [0.1, 1e-6])  # the second leaves too few digits for single precision
def test_large_kernel_pca_matches_scikit_learn(gamma, monkeypatch):
    monkeypatch.setattr(gram, "SINGLE_PRECISION_ROWS", 700)
    X, _ = classes(700)
    theirs = decomposition.KernelPCA(3, kernel="rbf", gamma=gamma, random_state=0).fit_transform(X)
    assert_same_but_for_sign(KernelPCA(3, gamma=gamma).fit_transform(X), theirs, atol=1e-5 * theirs.max())


def test_both_of_two_equal_eigenvalues_are_found():
    angle = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    first, second = KernelPCA(2).fit(np.column_stack([np.cos(angle), np.sin(angle)])).eigenvalues_
    assert second == pytest.approx(first)


def test_landmark_pca_is_pca_of_nystroem_features():
    X, _ = classes(2500)
    ours = KernelPCA(3, gamma=0.2, n_landmarks=30).fit(X[20:])
    features = Nystroem(gamma=0.2, n_components=30).fit(ours.landmarks_).transform(X)
    assert_same_but_for_sign(ours.transform(X), decomposition.PCA(3).fit(features[20:]).transform(features))


@pytest.mark.parametrize("reduction", [KernelPCA, KernelLDA])
def test_landmarks_that_span_the_feature_space_lose_nothing(reduction):
    X, y = classes(200)
    exact = reduction(2, kernel="poly").fit_transform(X, y)
    assert_allclose(reduction(2, kernel="poly", n_landmarks=40).fit_transform(X, y), exact, atol=1e-7)


@settings(derandomize=True, max_examples=20, deadline=None)
@given(
    st.sampled_from([KernelPCA, KernelLDA]),
    st.sampled_from(KERNELS),
    st.integers(20, 200),
    st.integers(0, 99),
)
def test_leading_columns_are_nested_and_ignore_the_order_of_rows(reduction, kernel, n_rows, seed):
    X, y = classes(n_rows, n_classes=4, seed=seed)
    three = reduction(3, kernel=kernel).fit_transform(X, y)
    assert_allclose(reduction(2, kernel=kernel).fit(X[::-1], y[::-1]).transform(X), three[:, :2], atol=1e-7)


@pytest.mark.parametrize("centre", [50, 1e7])
def test_a_linear_kernel_with_every_component_gives_the_rows_back(centre):
    X = classes(30)[0] + centre
    model = KernelPCA(None, kernel="linear").fit(X[:20])
    assert model.eigenvalues_.shape == (4,)
    assert_allclose(model.inverse_transform(model.transform(X)), X, atol=1e-7, rtol=0)


@pytest.mark.parametrize("n_rows", [10, 200])
@pytest.mark.parametrize("n_landmarks", [None, 5])
def test_collinear_rows_give_zeros_where_eigenvalues_are_rounding(n_rows, n_landmarks):
    X = np.outer(np.linspace(0, 1, n_rows) ** 2, [1, 2, 3])
    model = KernelPCA(3, kernel="linear", n_landmarks=n_landmarks)
    scores = model.fit_transform(X)
    assert_allclose(model.transform(X), scores, atol=1e-12)
    assert scores[:, 0].any() and not scores[:, 1:].any() and not model.eigenvalues_[1:].any()


def test_a_polynomial_of_degree_one_is_pca():
    X, _ = classes(60)
    ours = KernelPCA(3, kernel="poly", degree=1, gamma=1).fit_transform(X)
    assert_same_but_for_sign(ours, decomposition.PCA(3).fit_transform(X))


@pytest.mark.parametrize("n_rows", [50, 400])
@pytest.mark.parametrize("gamma", [300, 1e4, 1e12])
def test_a_far_too_narrow_kernel_sends_new_rows_to_one_point(n_rows, gamma):
    X, _ = classes(n_rows + 20, n_features=8)
    model = KernelPCA(3, gamma=gamma).fit(X[20:])
    assert_allclose(model.eigenvalues_, 1)
    assert np.ptp(model.transform(X[:20]), axis=0).max() < 1e-9


def test_a_narrow_kernel_with_nearly_equal_eigenvalues_matches_scikit_learn():
    X, _ = classes(400)
    theirs = decomposition.KernelPCA(8, kernel="rbf", gamma=100, eigen_solver="dense").fit(X)
    assert_allclose(KernelPCA(8, gamma=100).fit(X).eigenvalues_, theirs.eigenvalues_)


def test_linear_kernel_lda_matches_scikit_learn_on_new_rows():
    X, y = classes(120)
    ours = KernelLDA(kernel="linear", regularisation=1e-7).fit(X[:100], y[:100]).transform(X[100:])
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(X[:100], y[:100])
    assert_same_but_for_sign(ours, (X[100:] - X[:100].mean(axis=0)) @ theirs.scalings_[:, :2], atol=1e-5)


def test_kernel_lda_solves_fishers_problem_on_explicit_features():
    X, y = classes(90, n_features=2)
    a, b = X.T
    features = np.column_stack([a**2, np.sqrt(2) * a * b, b**2, np.sqrt(2) * a, np.sqrt(2) * b])
    features -= features.mean(axis=0)
    means = np.array([features[y == label].mean(axis=0) for label in range(3)])[y]
    within = (features - means).T @ (features - means) + 0.5 * features.var(axis=0).sum() * np.eye(5)
    ratios, directions = linalg.eigh(means.T @ means, within)

    model = KernelLDA(kernel="poly", gamma=1, regularisation=0.5).fit(X, y)
    assert_same_but_for_sign(model.transform(X), features @ directions[:, :-3:-1] * np.sqrt(90))
    assert_allclose(model.eigenvalues_, ratios[:-3:-1])


@pytest.mark.parametrize(
    ("options", "iterates"),
    [
        *[({"kernel": kernel}, True) for kernel in KERNELS],
        ({"gamma": 1e-5}, True),
        ({"gamma": 1e3}, True),
        ({"regularisation": 1e-3}, False),
    ],
)
def test_large_kernel_lda_agrees_with_the_factorised_solution(options, iterates, monkeypatch):
    X, y = classes(1220)
    with monkeypatch.context() as patch:
        patch.setattr(*((linalg, "cho_factor") if iterates else (gram, "cg")), None)
        model = KernelLDA(**options)
        scores = np.vstack([model.fit_transform(X[:1200], y[:1200]), model.transform(X[1200:])])
    monkeypatch.setattr(gram, "cg", lambda *_, **__: (0, 1))  # no convergence, so it factorises
    assert_allclose(scores, KernelLDA(**options).fit(X[:1200], y[:1200]).transform(X), atol=1e-5)


@pytest.mark.parametrize("regularisation", [0, 1e-3, 3])
def test_kernel_lda_parts_two_rings_with_repeated_rows(regularisation):
    X, y = two_rings(100, random_state=0)
    new, truth = two_rings(100, random_state=1)
    model = KernelLDA(regularisation=regularisation).fit(np.tile(X, (2, 1)), np.tile(y, 2))
    assert abs(((model.transform(new)[:, 0] > 0) == (truth == "inner")).mean() - 0.5) > 0.45


def test_a_tiny_regulariser_parts_random_labels_on_training_rows_only():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 8)), rng.integers(2, size=200)
    scores = KernelLDA(regularisation=1e-9).fit(X[:100], y[:100]).transform(X)[:, 0]
    assert abs(np.corrcoef(scores[:100], y[:100])[0, 1]) > 0.9999
    assert abs(np.corrcoef(scores[100:], y[100:])[0, 1]) < 0.3


def test_class_means_on_a_line_are_reported():
    cloud = np.random.default_rng(0).normal(size=(20, 2))
    X, y = np.vstack([cloud, cloud + 3, cloud + 6]), np.repeat([0, 1, 2], 20)
    with pytest.warns(UserWarning, match="only 1 of 2"):
        scores = KernelLDA(kernel="linear").fit_transform(X, y)
    assert scores[:, 0].any() and not scores[:, 1].any()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("model", "message"),
    [
        (KernelLDA(2), "classes minus one.*at most 1"),
        (KernelLDA(regularisation=-1), "regularisation"),
        (KernelPCA(kernel="poly", coef0=-5), "negative eigenvalues"),
        (KernelPCA(kernel="poly", gamma=1e3, degree=200), "overflows"),
        (KernelLDA(kernel="poly", gamma=1e3, degree=200, n_landmarks=5), "overflows"),
        (KernelPCA(31), "exceeds the 30 rows"),
        (KernelPCA(0), "n_components"),
        (KernelPCA(gamma=0), "gamma"),
        (KernelPCA(gamma=np.nan), "gamma"),
        (KernelPCA(kernel="cosine"), "cosine"),
        (KernelPCA(n_landmarks=0), "n_landmarks"),
    ],
)
def test_bad_settings_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*classes(30, n_classes=2))
