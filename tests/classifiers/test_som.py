import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, make_blobs, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, nan_euclidean_distances
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from nlpca_lib import PNN, SOM, SOMClassifier
from nlpca_lib.classifiers.som_training import INERTIA
from nlpca_lib.numerics.lattice import TOPOLOGIES

pytestmark = pytest.mark.filterwarnings("error::DeprecationWarning", "error::RuntimeWarning")
quick = settings(derandomize=True, max_examples=30, deadline=None, database=None)
shapes, topologies = st.tuples(st.integers(1, 6), st.integers(1, 6)), st.sampled_from(TOPOLOGIES)
CLOUD = np.random.default_rng(0).normal(5, [3, 2, 1], (60, 3))


def untrained(weights, kind=SOM, **options):
    weights = np.array(weights, dtype=float)
    return kind(weights.shape[:2], init=weights, epochs=0, **options)


def grid_distances(som):
    return cdist(som.positions_.reshape(-1, 2), som.positions_.reshape(-1, 2))


@parametrize_with_checks(
    [SOM(), SOMClassifier(), SOMClassifier(topology="hexagonal", rule="online", epochs=2)]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("topology", "neighbours"), [("rectangular", 4), ("hexagonal", 6)])
def test_neighbours_lie_one_apart(topology, neighbours):
    distances = grid_distances(SOM((4, 5), topology).fit(CLOUD))
    assert distances[distances > 0].min() == pytest.approx(1)
    assert np.isclose(distances, 1).sum(axis=1).reshape(4, 5)[1:-1, 1:-1].tolist() == [[neighbours] * 3] * 2


@quick
@given(shapes, topologies, st.floats(0.05, 5))
def test_a_batch_epoch_is_the_neighbourhood_weighted_mean(shape, topology, radius):
    start = np.random.default_rng(1).normal(5, 2, (shape[0] * shape[1], 3))
    som = SOM(shape, topology, init=start.reshape(*shape, 3), epochs=1, radius=radius).fit(CLOUD)
    h = np.exp(-(grid_distances(som) ** 2) / (2 * radius**2))[:, cdist(CLOUD, start).argmin(axis=1)]
    expected = (h @ CLOUD + INERTIA * start) / (h.sum(axis=1, keepdims=True) + INERTIA)
    assert_allclose(som.weights_.reshape(-1, 3), expected)


def test_an_online_step_pulls_the_winner_most():
    som = SOM((1, 3), rule="online", init=[[[0], [1], [2]]], epochs=1, radius=1, learning_rate=0.5).fit([[4]])
    assert_allclose(som.weights_.ravel(), [2 * np.exp(-2), 1 + 1.5 * np.exp(-0.5), 3])


def test_with_no_neighbourhood_the_batch_rule_is_k_means():
    som = SOM((1, 4), init=CLOUD[None, :4], radius=0.01, epochs=30).fit(CLOUD)
    assert_allclose(som.weights_[0], KMeans(4, init=CLOUD[:4], tol=0).fit(CLOUD).cluster_centers_)


@pytest.mark.parametrize("rule", ["batch", "online"])
def test_a_chain_sorts_itself_from_a_random_start(rule):
    som = SOM((1, 10), rule=rule, init="random", radius=(5, 0.5), random_state=0)
    steps = np.diff(som.fit(np.linspace(0, 1, 200)[:, None]).weights_.ravel())
    assert (steps > 0).all() or (steps < 0).all()


def test_both_rules_reach_about_the_same_error():
    X = np.random.default_rng(0).uniform(size=(500, 2))
    batch, online = (
        np.mean([SOM((6, 6), random_state=seed, rule=rule).fit(X).quantization_error(X) for seed in range(4)])
        for rule in ("batch", "online")
    )
    assert batch == pytest.approx(online, rel=0.05)


@quick
@given(shapes.filter(lambda shape: shape != (1, 1)), topologies)
def test_measures_follow_their_definitions(shape, topology):
    weights = np.random.default_rng(1).normal(5, 2, (*shape, 3))
    som, flat = untrained(weights, topology=topology).fit(CLOUD[:30]), weights.reshape(-1, 3)
    distances, adjacent = cdist(CLOUD, flat), np.isclose(grid_distances(som), 1)
    first, second = distances.argsort(axis=1).T[:2]
    assert_array_equal(som.predict(CLOUD), first)
    assert_allclose(som.transform(CLOUD), som.positions_.reshape(-1, 2)[first])
    assert_array_equal(som.hits(CLOUD).ravel(), np.bincount(first, minlength=len(flat)))
    assert som.quantization_error(CLOUD) == pytest.approx(distances.min(axis=1).mean())
    assert som.topographic_error(CLOUD) == pytest.approx(1 - adjacent[first, second].mean())
    assert_allclose(som.u_matrix().ravel(), cdist(flat, flat).mean(axis=1, where=adjacent))


@pytest.mark.parametrize(("shape", "long_side"), [((3, 6), 1), ((6, 3), 0)])
def test_the_pca_start_is_centred_and_spans_the_top_two_axes(shape, long_side):
    rng = np.random.default_rng(0)
    X = 50 + rng.normal(size=(30, 1)) * [4, 3, -2, 1] + rng.normal(0, 0.3, (30, 4))
    sheet = SOM(shape, epochs=0).fit(X).weights_ - X.mean(axis=0)
    _, singular_values, axes = np.linalg.svd(X - X.mean(axis=0))
    scores = sheet @ axes.T
    assert_allclose(scores.mean(axis=(0, 1)), 0, atol=1e-10)
    assert_allclose(scores.std(axis=(0, 1)), [*singular_values[:2] / np.sqrt(30), 0, 0], atol=1e-10)
    assert_allclose(scores[..., 1].std(axis=long_side), 0, atol=1e-10)


@pytest.mark.parametrize("factor", [1e-9, 1e9])
def test_the_map_follows_the_scale_and_origin_of_the_data(factor):
    plain, moved = (SOM(random_state=0).fit(X).weights_ for X in (CLOUD, (CLOUD + 1e6) * factor))
    assert_allclose(moved / factor - 1e6, plain, atol=1e-6)


@pytest.mark.parametrize("wild", [1e4, 1e8, -1e10])
def test_one_wild_value_leaves_the_other_rows_their_map(wild):
    X = np.random.default_rng(0).normal(size=(500, 4))
    clean = SOM(random_state=0).fit(X).quantization_error(X[1:])
    X[0, 0] = wild
    assert SOM(random_state=0).fit(X).quantization_error(X[1:]) < 1.15 * clean


@pytest.mark.parametrize("wild", [1e12, 1e300])
def test_a_value_too_wild_to_map_is_named(wild):
    X = CLOUD.copy()
    X[7, 1] = wild
    with pytest.raises(ValueError, match="Row 7 "):
        SOM().fit(X)


def test_the_last_epoch_sees_every_row_of_a_sampled_table():
    X = np.random.default_rng(0).normal(size=(5000, 2))
    assert_allclose(SOM((1, 1), random_state=0).fit(X).weights_[0, 0], X.mean(axis=0), atol=1e-6)


@pytest.mark.parametrize("rule", ["batch", "online"])
def test_a_seeded_refit_repeats_and_leaves_the_global_generator_alone(rule):
    before = np.random.get_state()  # noqa: NPY002
    fresh, used = (SOMClassifier(rule=rule, init="random", random_state=3) for _ in range(2))
    used.fit(CLOUD[:20, :2], np.arange(20) % 3)
    labels = CLOUD[:, 0] > 5
    assert_array_equal(fresh.fit(CLOUD, labels).weights_, used.fit(CLOUD, labels).weights_)
    assert_array_equal(fresh.predict_proba(CLOUD), used.predict_proba(CLOUD))
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002


@pytest.mark.parametrize(
    "options",
    [
        {"shape": 5},
        {"shape": (0, 3)},
        {"shape": (2.5, 3)},
        {"shape": (10_000, 10_000)},
        {"topology": "hex"},
        {"rule": "fast"},
        {"init": "linear"},
        {"init": np.zeros((2, 2, 2))},
        {"epochs": -1},
        {"radius": (2, 0)},
        {"radius": np.inf},
        {"radius": "wide"},
        {"learning_rate": 3, "rule": "online"},
    ],
)
def test_a_bad_parameter_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        SOM(**options).fit(CLOUD)


def test_blobs_with_text_labels_are_predicted_under_cross_validation():
    X, codes = make_blobs(90, centers=[[0, 0], [10, 0], [0, 10]], random_state=0)
    y = np.array(["mild", "severe", "none"])[codes]
    assert_array_equal(SOMClassifier(random_state=0).fit(X, y).predict(X), y)
    assert cross_val_score(SOMClassifier(random_state=0), X, y, cv=3).min() == 1


def test_three_rows_against_one_give_three_quarters_of_the_vote():
    model = untrained([[[0], [9]]], SOMClassifier).fit([[0], [0], [1], [1], [9]], list("aaabb"))
    assert_array_equal(model.unit_probabilities_[0], [[0.75, 0.25], [0, 1]])
    pooled = np.array([3, 1]) + np.exp(-2) * np.array([0, 1]) + [0.6, 0.4]  # own, neighbour's, imagined
    assert_allclose(model.predict_proba([[0]])[0], pooled / pooled.sum())


@pytest.mark.parametrize("neighbour", "ab")
def test_a_tied_vote_goes_to_the_class_with_more_rows_nearby(neighbour):
    model = untrained([[[0], [9]]], SOMClassifier).fit([[0], [1], [9]], ["a", "b", neighbour])
    assert model.predict([[0]]) == [neighbour]
    assert_allclose(model.unit_probabilities_[0, 0], 0.5)


def test_a_tie_that_neighbours_cannot_settle_goes_to_the_first_class():
    assert SOMClassifier((1, 1)).fit([[0], [1]], ["b", "a"]).predict([[0]]) == ["a"]


def test_an_empty_unit_defers_to_the_nearest_unit_with_rows():
    model = untrained(np.arange(7).reshape(1, 7, 1), SOMClassifier).fit([[0], [6], [6]], ["a", "b", "b"])
    assert model.hits_.tolist() == [[1, 0, 0, 0, 0, 0, 2]]
    assert model.predict([[2.9], [3.1], [-1e6]]).tolist() == ["a", "b", "a"]


def test_more_units_than_rows_with_every_row_the_same():
    model = SOMClassifier((8, 8), random_state=0).fit(np.ones((5, 2)), list("aabbb"))
    assert model.hits_.sum() == 5
    assert_allclose(model.predict_proba([[7, 7]]), [[0.4, 0.6]])


def test_the_defaults_come_within_five_points_of_logistic_regression():
    X, y = load_breast_cancer(return_X_y=True)
    ours, logistic = (
        cross_val_score(make_pipeline(StandardScaler(), model), X, y).mean()
        for model in (SOMClassifier(random_state=0), LogisticRegression())
    )
    assert ours > logistic - 0.05


def test_a_lone_vote_among_opposed_neighbours_wins_but_only_just():
    model = untrained([[[0], [9]]], SOMClassifier).fit([[0]] + [[9]] * 30, ["b"] + ["a"] * 30)
    assert model.predict([[0]]) == ["b"]
    assert 0.5 < model.predict_proba([[0]])[0, 1] < 0.501


@pytest.mark.parametrize("shape", ["auto", (15, 15)])
@pytest.mark.parametrize("n_tables", [4, pytest.param(12, marks=pytest.mark.release)])
def test_probabilities_are_usable_on_simulated_tables(shape, n_tables):
    ours, pnn, overclaim = [], [], []
    for seed in range(1000, 1000 + n_tables):
        X, y = make_classification(
            1200, 5, n_informative=3, n_classes=2 + seed % 2, flip_y=0.1, random_state=seed
        )
        model = SOMClassifier(shape, random_state=0).fit(X[:200], y[:200])
        probabilities, answers = model.predict_proba(X[200:]), model.predict(X[200:])
        assert_array_equal(probabilities.argmax(axis=1), answers)
        ours.append(log_loss(y[200:], probabilities))
        pnn.append(log_loss(y[200:], PNN().fit(X[:200], y[:200]).predict_proba(X[200:])))
        overclaim.extend(probabilities.max(axis=1) - (answers == y[200:]))
    assert np.mean(ours) < np.mean(pnn) + 0.1
    assert np.mean(overclaim) < 0.03


def with_gaps(X, share=0.25):
    hidden = np.random.default_rng(2).random(X.shape) < share
    hidden[hidden.all(axis=1), 0] = False
    return np.where(hidden, np.nan, X)


def test_with_gaps_each_column_is_averaged_over_the_rows_that_have_it():
    X, start = with_gaps(CLOUD), np.random.default_rng(1).normal(5, 2, (6, 3))
    som = SOM((2, 3), init=start.reshape(2, 3, 3), epochs=1, radius=0.8).fit(X)
    h = np.exp(-(grid_distances(som) ** 2) / 1.28)[:, nan_euclidean_distances(X, start).argmin(axis=1)]
    expected = (h @ np.nan_to_num(X) + INERTIA * start) / (h @ ~np.isnan(X) + INERTIA)
    assert_allclose(som.weights_.reshape(6, 3), expected)
    distances = nan_euclidean_distances(X, expected)
    assert_array_equal(som.predict(X), distances.argmin(axis=1))
    assert som.quantization_error(X) == pytest.approx(distances.min(axis=1).mean())


@pytest.mark.parametrize("rule", ["batch", "online"])
def test_a_map_trained_with_gaps_is_nearly_as_good(rule):
    X, y = make_blobs(200, 6, random_state=0)
    whole, holed = (SOMClassifier(rule=rule, random_state=0).fit(rows, y) for rows in (X, with_gaps(X)))
    assert holed.quantization_error(X) < 1.1 * whole.quantization_error(X)
    assert holed.score(with_gaps(X), y) > 0.95


def test_a_row_with_no_values_casts_no_vote_and_gets_the_priors():
    X, y = np.vstack([CLOUD, np.full(3, np.nan)]), np.r_[CLOUD[:, 0] > 7, True]
    model = SOMClassifier(random_state=0).fit(X, y)
    assert model.hits_.sum() == len(CLOUD)
    with pytest.warns(UserWarning, match="1 row.* no value"):
        assert_allclose(model.predict_proba(X)[-1], [1 - y.mean(), y.mean()])


def test_an_empty_column_and_an_infinite_value_are_refused():
    with pytest.raises(ValueError, match="Column 1 "):
        SOM().fit(CLOUD * [1, np.nan, 1])
    with pytest.raises(ValueError, match="infinity"):
        SOM().fit(CLOUD * [1, np.inf, 1])
