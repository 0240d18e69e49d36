import numpy as np
import pytest
from scipy import stats

from nlpca_lib.studies.intervals import corrected_interval, single_split_interval, wilson_interval

SCORES = np.array([0.81, 0.86, 0.79, 0.9, 0.84, 0.83])


def test_without_overlap_it_is_students_interval():
    expected = stats.ttest_1samp(SCORES, 0).confidence_interval(0.9)
    assert corrected_interval(SCORES, 0, level=0.9)[1:] == pytest.approx(expected)


def test_overlap_widens_it_by_nadeau_and_bengios_factor():
    plain, corrected = corrected_interval(SCORES, 0), corrected_interval(SCORES, 1 / 2)
    assert (corrected.high - corrected.mean) / (plain.high - plain.mean) == pytest.approx(np.sqrt(1 + 6 / 2))


def test_a_new_score_falls_in_the_single_split_range_95_times_in_100():
    draws = np.random.default_rng(0).normal(size=(2000, 7))
    ranges = np.array([single_split_interval(row[1:]) for row in draws])
    inside = (ranges[:, 1] <= draws[:, 0]) & (draws[:, 0] <= ranges[:, 2])
    assert inside.mean() == pytest.approx(0.95, abs=0.015)


def test_one_score_has_no_interval():
    with pytest.raises(ValueError, match="at least 2 splits"):
        corrected_interval([0.9], 0.5)


@pytest.mark.parametrize("right", [0, 7, 38])
def test_wilsons_interval_is_scipys(right):
    expected = stats.binomtest(right, 38).proportion_ci(method="wilson")
    assert wilson_interval(right / 38, 38)[1:] == pytest.approx(expected, abs=1e-12)
