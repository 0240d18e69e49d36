"""Winding curves, nearest points, repeat visits, the hierarchy's stability, and bands."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from nlpca_lib import NLPCA, curve_bands, load_dataset
from nlpca_lib.datasets.shapes import arc, helix, ring, s_curve

pytestmark = pytest.mark.filterwarnings("error", "default::ResourceWarning")
WINDING = {
    "S": s_curve,
    "flat helix": lambda *sample: helix(*sample, turns=2),
    "tight coil": lambda *sample: helix(*sample, turns=3, height=2),
}


def visits(seed, n_patients=40, scatter=0.1):
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(n_patients), 4)
    return rng.normal(rng.normal(0, [1, 0.8, 0.6], (n_patients, 3))[patient], scatter), patient


@pytest.fixture(scope="module")
def fitted_arc():
    X = arc(200, 0.05, 0)[0]
    return NLPCA(random_state=0).fit(X), X


@pytest.mark.parametrize("shape", WINDING)
def test_the_default_follows_a_winding_curve_as_closely_as_the_noise_allows(shape):
    (X, _), (new, order) = WINDING[shape](500, 0.1, 0), WINDING[shape](500, 0.1, 1)
    model = NLPCA(random_state=0).fit(X)
    assert (model.curved_[0], model.hidden_) == (True, 16)
    assert np.mean(model.distance(new) ** 2) < 1.2 * (X.shape[1] - 1) * 0.1**2
    assert abs(spearmanr(model.transform(new), order).statistic) > 0.99


def test_a_given_size_is_kept_and_a_large_first_mode_does_not_enlarge_the_second():
    X = s_curve(200, 0.05, 0)[0]
    assert NLPCA(hidden=4, restarts=2, random_state=0).fit(X).hidden_ == 4
    X = np.column_stack([X, 0.1 * arc(200, 0.02, 1)[0]])
    assert [record.hidden for record in NLPCA(2, restarts=4, random_state=0).fit(X).training_] == [16, 4]


@pytest.mark.parametrize("draw", ["normal", "random", "lognormal", "standard_cauchy"])
def test_no_path_is_drawn_through_a_cloud(draw):
    for seed in range(4):
        X = getattr(np.random.default_rng(seed), draw)(size=(60, 2))
        assert NLPCA(restarts=2, random_state=seed).fit(X).hidden_ <= 4


def test_projection_is_the_nearest_of_all_the_points_of_the_curve(fitted_arc):
    model, X = fitted_arc
    rows = arc(50, 0.2, 1)[0]
    rows = rows[rows[:, 1] > 0.3]  # away from the ends
    scores = np.linspace(model.transform(X).min(), model.transform(X).max(), 20_000)
    distances = cdist(rows, model.inverse_transform(scores[:, None]))
    assert_allclose(model.distance(rows), distances.min(axis=1), atol=1e-4)
    assert_allclose(model.project(rows), scores[distances.argmin(axis=1)], atol=3e-3)


def test_on_a_line_projection_is_the_principal_component_even_far_out():
    X = np.random.default_rng(0).normal(5, [3, 1, 1], (80, 3))
    model, pca, far = NLPCA(random_state=0).fit(X), PCA(1).fit(X), 10 * X
    assert_allclose(model.project(far), pca.transform(far)[:, 0])
    assert_allclose(
        model.distance(far), np.linalg.norm(far - pca.inverse_transform(pca.transform(far)), axis=1)
    )


def test_distance_from_a_ring_is_the_difference_in_radius():
    model, rows = NLPCA(circular=True, random_state=0).fit(ring(300, 0.01, 0)[0]), ring(200, 0.2, 1)[0]
    assert_allclose(model.distance(rows), np.abs(np.linalg.norm(rows, axis=1) - 1), atol=0.02)
    assert np.abs(model.project(rows)).max() <= np.pi


def test_distance_counts_observed_cells_only_and_a_constant_table_has_one(fitted_arc):
    assert fitted_arc[0].distance([[0.5, np.nan], [np.nan, np.nan]]) == pytest.approx(0, abs=0.02)
    assert NLPCA().fit(np.ones((9, 2))).distance([[4, 5]]) == pytest.approx(5)


@pytest.mark.parametrize("gaps", [0, 0.05])
@pytest.mark.parametrize("n_tables", [5, pytest.param(40, marks=pytest.mark.release)])
def test_repeat_visits_are_no_evidence_of_a_curve(gaps, n_tables):
    def bends(seed, grouped):
        X, patient = visits(seed)
        X[np.random.default_rng(seed).random(X.shape) < gaps] = np.nan
        model = NLPCA(restarts=1, max_iter=5, random_state=seed)
        return model.fit(X, groups=patient if grouped else None).curved_[0]

    assert sum(bends(seed, grouped=True) for seed in range(n_tables)) <= n_tables / 5
    assert sum(bends(seed, grouped=False) for seed in range(n_tables)) >= n_tables / 2


def test_a_real_curve_is_found_with_groups_and_bad_groups_are_named():
    X, names = np.repeat(arc(60, 0.05, 0)[0], 2, axis=0), np.repeat([f"p{k}" for k in range(60)], 2)
    assert NLPCA(random_state=0).fit(X, groups=names).curved_[0]
    with pytest.raises(ValueError, match="groups"):
        NLPCA().fit(X, groups=names[1:])
    with pytest.raises(ValueError, match="fewer than 3 groups"):
        NLPCA().fit(X, groups=np.zeros(120))
    with pytest.raises(ValueError, match="split the groups"):
        NLPCA.paper().fit(X, groups=names)


def test_every_group_counts_in_the_sample_from_which_a_long_tables_gaps_are_learnt():
    X = np.repeat(arc(60, 0.05, 0)[0], 1000, axis=0)
    gappy = X.copy()
    gappy[::50, 1] = np.nan
    model = NLPCA(restarts=4, max_iter=30, random_state=0).fit(gappy, groups=np.repeat(np.arange(60), 1000))
    assert np.std((model.impute(gappy) - X)[::50, 1]) < 0.15


def test_a_hierarchy_says_when_its_components_depend_on_the_seed():
    rng = np.random.default_rng(1)
    sheet = np.column_stack([arc(80, 0.03, 0)[0], rng.uniform(-0.4, 0.4, 80)])
    assert NLPCA(2, restarts=6, hierarchical=True, random_state=0).fit(sheet).stability_.min() > 0.95
    with pytest.warns(UserWarning, match="depend on the seed"):
        model = NLPCA(2, restarts=2, hierarchical=True, max_iter=20, random_state=0)
        model.fit(scale(load_dataset("heart")[0]))
    assert model.stability_.min() < 0.9


def half_width(bands, column):
    return (bands.upper - bands.lower)[:, column] / 2


def test_the_band_of_a_line_is_that_of_a_regression():
    X = np.random.default_rng(0).normal(0, [5, 0.5], (400, 2))
    bands = curve_bands(NLPCA(random_state=0).fit(X), X, n_refits=600, random_state=0)
    expected = 1.96 * 0.5 * np.sqrt((1 + bands.scores**2 / 25) / 400)
    assert_allclose(half_width(bands, 1), expected, rtol=0.15)


@pytest.mark.parametrize("table", ["line", "arc"])
def test_copies_of_a_patient_do_not_narrow_the_band(table):
    X = arc(80, 0.05, 0)[0] if table == "arc" else np.random.default_rng(0).normal(0, [5, 0.5], (80, 2))
    copied, patient = np.repeat(X, 4, axis=0), np.repeat(np.arange(80), 4)
    model = NLPCA(random_state=0).fit(X)
    once, grouped, naive = (
        half_width(curve_bands(model, *rows, n_refits=150, random_state=0), 1).mean()
        for rows in [(X,), (copied, patient), (copied,)]
    )
    assert grouped == pytest.approx(once, rel=0.25)
    assert naive == pytest.approx(once / 2, rel=0.25)


def test_bands_of_a_pipeline_are_in_the_tables_own_units_despite_gaps():
    X = pd.DataFrame(helix(150, 0.05, 0)[0] * [1, 10, 1000] + 50, columns=list("abc"))
    X.iloc[::10, 0] = np.nan
    model = (
        make_pipeline(StandardScaler(), NLPCA(restarts=4, random_state=0))
        .set_output(transform="pandas")
        .fit(X)
    )
    bands = curve_bands(model, X, n_refits=20, n_points=7, random_state=0)
    assert_allclose(bands.curve, model.inverse_transform(bands.scores[:, None]))
    assert np.all((bands.lower <= bands.curve) & (bands.curve <= bands.upper))
    assert_allclose(np.log10(np.mean(bands.upper - bands.lower, axis=0) / [1, 10, 1000]), -1.5, atol=0.5)


def test_bands_refuse_a_loop_and_bad_groups(fitted_arc):
    model, X = fitted_arc
    for groups, message in [(np.zeros(200), "two groups"), (np.arange(199), "inconsistent numbers")]:
        with pytest.raises(ValueError, match=message):
            curve_bands(model, X, groups)
    with pytest.raises(ValueError, match="open curve"):
        curve_bands(NLPCA(circular=True).fit(ring(100, 0.02, 0)[0]), X)


@pytest.mark.parametrize(
    ("shape", "n_tables", "limits"),
    [
        (arc, 2, (0.85, 1)),
        *(
            pytest.param(shape, 100, (0.92, 0.98), marks=pytest.mark.release)
            for shape in (arc, s_curve, helix)
        ),
    ],
)
def test_bands_cover_the_true_curve(shape, n_tables, limits):
    truth, covered = shape(50_000, 0, 0)[0], []
    for seed in range(2000, 2000 + n_tables):
        X = shape(300, 0.1, seed)[0]
        bands = curve_bands(NLPCA(random_state=seed).fit(X), X, n_refits=39, random_state=seed)
        nearest = truth[cdist(bands.curve, truth).argmin(axis=1)]
        covered.append((bands.lower <= nearest) & (nearest <= bands.upper))
    assert limits[0] < np.mean(covered) < limits[1]
