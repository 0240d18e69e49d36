import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_kernels

from nlpca_lib.numerics.distances import nearest, squared_distances
from nlpca_lib.numerics.kernels import KERNELS, Kernel
from nlpca_lib.numerics.windows import window_sum_bounds


def tables(n_a=300, n_b=400, n_features=3, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n_a, n_features)), rng.normal(size=(n_b, n_features))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(1, 200), st.integers(2, 700), st.integers(1, 6), st.sampled_from([0, 1e3, 1e7]))
def test_distances_and_neighbours_match_scipy_at_any_size_and_offset(n_a, n_b, n_features, offset):
    A, B = (table + offset for table in tables(n_a, n_b, n_features))
    truth = cdist(A, B, "sqeuclidean")
    assert_allclose(squared_distances(A, B), truth, atol=1e-12)
    assert_array_equal(nearest(A, B)[:, 0], truth.argmin(axis=1))
    assert_array_equal(nearest(A, B, k=2), truth.argsort(axis=1)[:, :2])


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("n_outputs", [2, 7])
def test_kernels_match_scikit_learn(name, n_outputs):
    A, B = tables()
    kernel, weights = Kernel(name, gamma=0.3, degree=3, coef0=2), tables(n_features=n_outputs)[1]
    truth = pairwise_kernels(A, B, metric=name, filter_params=True, gamma=0.3, degree=3, coef0=2)
    assert_allclose(kernel.matrix(A, B), truth, atol=1e-10)
    assert_allclose(kernel.product(A, B, weights), truth @ weights, atol=1e-9)


@pytest.mark.parametrize("gamma", [1e-6, 1, 30, 1e4])
@pytest.mark.parametrize("n_features", [1, 3, 40])
def test_single_precision_bounds_hold_the_true_product(gamma, n_features):
    A, B = (table + 1e5 for table in tables(n_features=n_features))
    weights = np.random.default_rng(0).uniform(size=(len(B), 3))
    truth = np.exp(-gamma * cdist(A, B, "sqeuclidean")) @ weights
    low, high = window_sum_bounds(A, B, weights, (2 * gamma) ** -0.5)
    assert (low <= truth).all() and (truth <= high).all()
    if gamma * n_features <= 3:
        assert_allclose(low, high, rtol=1e-3)


@pytest.mark.parametrize("gamma", [1e9, 1e30])
def test_a_very_narrow_kernel_is_the_identity(gamma):
    A, _ = tables()
    assert_allclose(Kernel("rbf", gamma).matrix(A, A), np.eye(len(A)), atol=1e-100)


def test_an_unknown_kernel_is_named():
    with pytest.raises(ValueError, match="sigmoid"):
        Kernel("sigmoid").matrix(*tables())
