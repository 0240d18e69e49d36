import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from nlpca_lib import simulate_cohort


@pytest.mark.parametrize("curvature", [0, 0.5, 1])
def test_typical_cohort_has_about_the_published_spectrum(curvature):
    cohorts = [simulate_cohort(curvature=curvature, random_state=seed)[0] for seed in range(60)]
    spectra = [np.linalg.eigvalsh(X.corr())[:-4:-1] / 6 * 100 for X in cohorts]
    assert cohorts[0].shape == (89, 6)
    assert_allclose(np.median(spectra, axis=0), [37.9, 29.4, 16.0], atol=2)


def test_curvature_bends_the_cloud_and_leaves_the_covariance():
    straight, bent = (simulate_cohort(50_000, curvature)[0] for curvature in (0, 0.8))
    assert_allclose(straight.corr(), bent.corr(), atol=0.02)
    assert np.abs(stats.skew(straight)).max() < 0.05
    assert stats.skew(bent["FVC"]) < -0.5


def test_a_seed_fixes_the_cohort():
    (X, y), (again, y_again), (other, _) = (simulate_cohort(random_state=seed) for seed in (1, 1, 2))
    assert X.equals(again) and y.equals(y_again) and not X.equals(other)
    assert y.value_counts().to_dict() == {"asthma": 45, "control": 44}


@pytest.mark.parametrize("curvature", [-0.1, 1.1, float("nan")])
def test_impossible_curvature_is_refused(curvature):
    with pytest.raises(ValueError, match="between 0 and 1"):
        simulate_cohort(curvature=curvature)
