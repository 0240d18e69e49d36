import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from nlpca_lib import NLPCA
from nlpca_lib.datasets.shapes import arc, helix, ring

pytestmark = pytest.mark.filterwarnings("error", "default::ResourceWarning")


def agreement(score, angle):
    return max(abs(np.mean(np.exp(1j * (score + way * angle)))) for way in (1, -1))


def pca_angle(X):
    first, second = PCA(2, svd_solver="full").fit_transform(X).T
    return np.arctan2(second, first)


def two_cycles(seed, drift):
    rng, time = np.random.default_rng(seed), np.arange(18)[:, None] / 18
    X = np.cos(4 * np.pi * time + rng.uniform(0, 2 * np.pi, 300)) + drift * time * rng.normal(size=300)
    return rng.normal(X, 0.6), 4 * np.pi * time[:, 0]


@pytest.mark.parametrize("penalty", ["auto", 1e-4])
def test_the_score_is_the_angle_round_a_ring_from_the_first_axis_to_the_second(penalty):
    X, angle = ring(150, 0.03, 0)
    model = NLPCA(circular=True, penalty=penalty, random_state=0).fit(X)
    score = model.transform(X)[:, 0]
    assert agreement(score, angle) > 0.998
    assert np.cos(score - pca_angle(X)).mean() > 0.95
    loop = model.inverse_transform(np.linspace(-np.pi, np.pi, 50)[:, None])
    assert_allclose(np.linalg.norm(loop, axis=1), 1, atol=0.05)
    assert_allclose(loop[0], loop[-1], atol=1e-9)


@pytest.mark.parametrize("drift", [0, 1, 2, 3])
def test_a_short_wide_series_keeps_time_at_least_as_well_as_the_pca_angle(drift):
    for seed in range(3):
        X, clock = two_cycles(seed, drift)
        score = NLPCA(circular=True, random_state=seed).fit_transform(X)[:, 0]
        assert agreement(score, clock) > max(0.97, agreement(pca_angle(X), clock) - 0.002)


@pytest.mark.parametrize("n_rows", [40, 200])
def test_a_loop_that_pca_sees_as_a_figure_of_eight_is_followed(n_rows):
    angle = np.linspace(0, 2 * np.pi, n_rows, endpoint=False)
    X = np.column_stack([np.cos(angle), 0.4 * np.sin(angle), 0.7 * np.sin(2 * angle)])
    X = np.random.default_rng(0).normal(X, 0.03)
    model = NLPCA(circular=True, random_state=0).fit(X)
    assert agreement(model.transform(X)[:, 0], angle) > 0.98 > 0.8 > agreement(pca_angle(X), angle)
    assert model.explained_variance_ratio_[0] > 0.98


NO_LOOP = {
    "Gaussian": lambda rng: rng.normal(size=(100, 5)),
    "square": lambda rng: rng.random((150, 2)),
    "skewed": lambda rng: rng.lognormal(size=(100, 4)),
    "three clusters": lambda rng: rng.normal(10 * np.eye(3)[rng.integers(3, size=90)]),
    "random walk": lambda rng: rng.normal(size=(40, 100)).cumsum(axis=0),
    "arc": lambda rng: arc(100, 0.05, 0)[0],
    "one turn of a helix": lambda rng: helix(150, 0.05, 0)[0],
}


@pytest.mark.parametrize("kind", NO_LOOP)
def test_a_table_with_no_loop_is_reported_and_gets_the_pca_angle(kind):
    X = NO_LOOP[kind](np.random.default_rng(0))
    with pytest.warns(UserWarning, match="No loop was found"):
        model = NLPCA(circular=True, random_state=0).fit(X)
    assert not model.curved_[0]
    assert_allclose(model.transform(X)[:, 0], pca_angle(X), atol=1e-8)


@pytest.mark.parametrize(("n_tables", "most"), [(8, 2), pytest.param(40, 6, marks=pytest.mark.release)])
def test_short_wide_noise_is_seldom_called_a_loop(n_tables, most):
    tables = np.random.default_rng(0).normal(size=(n_tables, 18, 100))
    with pytest.warns(UserWarning, match="No loop"):
        found = [NLPCA(circular=True, random_state=seed).fit(X).curved_[0] for seed, X in enumerate(tables)]
    assert sum(found) <= most  # a 5% test exceeds this less than one time in 150
