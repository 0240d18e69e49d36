"""Estimators from outside, through `evaluate` and `compare_maps`."""

import numpy as np
import pandas as pd
import pytest
from sklearn import decomposition
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.datasets import make_classification
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.manifold import TSNE, Isomap
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline as chain
from sklearn.preprocessing import FunctionTransformer, PowerTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from nlpca_lib import PCA, PNN, GRNNClassifier, RBFNetwork, SOMClassifier
from nlpca_lib.studies.evaluation import Protocol, evaluate
from nlpca_lib.studies.landi import VARIANCE, compare_maps, map_gain, summarise_maps
from nlpca_lib.studies.pipelines import make_pipeline
from nlpca_lib.studies.splits import deal_folds

QUICK = Protocol(folds=3, repeats=1, dimensions=(1, 3))


@pytest.fixture(scope="module")
def table():
    return make_classification(90, 6, n_informative=4, n_classes=3, weights=[0.5, 0.3], random_state=0)


def assert_scores_as_its_pipelines(grid, X, y, **options):
    """Every candidate's predictions in the first split are those of its own Pipeline."""
    test = grid.test_rows[0]
    for at, each in enumerate(grid.candidates):
        alone = make_pipeline(*each, **options).fit(X[~test], y[~test]).predict(X[test])
        assert np.array_equal(grid._guesses[0, at, test], alone), each


def test_scikit_learns_pca_scores_as_ours_does(table):
    reductions = ["PCA", ("theirs", decomposition.PCA())]
    grid = evaluate(*table, QUICK, reductions=reductions)
    for classifier in ("PNN", "GRNN", "RBF", "SOM"):
        ours, theirs = (grid.scores(name, classifier) for name in ("PCA", "theirs"))
        columns = ["dimension", "width", "accuracy", "balanced_accuracy"]
        pd.testing.assert_frame_equal(ours[columns], theirs[columns])
    maps = compare_maps(*table, reductions=reductions, repeats=1)
    pd.testing.assert_frame_equal(maps.loc["PCA"], maps.loc["theirs"])


def test_any_estimator_scores_as_its_own_pipeline_does(table):
    reductions = [
        "none",
        ("Isomap", Isomap(n_neighbors=20)),
        ("ICA", decomposition.FastICA(tol=0.1)),  # its first component depends on how many there are
        ("best columns", SelectKBest(), {"k": [2, 4]}),
        ("unskewed", chain(PowerTransformer(), PCA()), {"pca__n_components": [2]}),
    ]
    classifiers = [
        ("tree", DecisionTreeClassifier(), {"max_depth": [1, 3]}),
        ("forward", RBFNetwork(centres="forward", n_centres=4, ridge=1e-8), {"width": [0.3, 2]}),
        ("exact", RBFNetwork(centres="exact", ridge=1e-3), {"width": [0.3, 2]}),
        ("fixed", PNN(sigma=2)),
    ]
    grid = evaluate(*table, QUICK, reductions=reductions, classifiers=classifiers, random_state=3)
    assert_scores_as_its_pipelines(grid, *table, random_state=3)
    assert set(grid.scores("unskewed")["dimension"]) == {2}
    assert make_pipeline(**grid.best("none", "fixed")).fit(*table)[-1].sigma_ == 2


def test_an_estimator_gets_a_wide_tables_own_columns():
    X, y = make_classification(30, 100, random_state=0)
    tree, picker = ("tree", DecisionTreeClassifier()), ("best columns", SelectKBest(k=3))
    grid = evaluate(X, y, QUICK, reductions=["none", picker], classifiers=[tree])
    assert_scores_as_its_pipelines(grid, X, y)


def test_a_grid_is_tuned_as_scikit_learn_tunes_it(table):
    X, y = table
    costs = [0.01, 1, 100]
    grid = evaluate(X, y, QUICK, reductions=[], baselines=[("SVM", SVC(), {"C": costs})])
    fold_of = grid.splits.fold_of[0]
    for split, row in grid.scores("none", "SVM").iterrows():
        train = fold_of != split
        search = GridSearchCV(
            chain(StandardScaler(), SVC()), {"svc__C": costs}, cv=PredefinedSplit(fold_of[train])
        )
        search.fit(X[train], y[train])
        assert row["estimators"] == repr(search.best_estimator_[-1])
        assert row["accuracy"] == pytest.approx(search.score(X[~train], y[~train]))


class Spy(TransformerMixin, BaseEstimator):
    """Keeps every row that it is shown before it has returned the training rows' scores."""

    shown = []  # noqa: RUF012

    def __init__(self, n_components=2, unused=0):
        self.n_components, self.unused = n_components, unused

    def fit_transform(self, X, y):
        Spy.shown.append(X.copy())
        return X[:, : self.n_components]

    def transform(self, X):
        return X[:, : self.n_components]


class SpyingClassifier(LogisticRegression):
    def fit(self, X, y):
        Spy.shown.append(X.copy())
        return super().fit(X, y)


@pytest.mark.parametrize("role", ["reductions", "classifiers", "baselines"])
def test_nothing_that_a_leaky_estimator_sees_or_chooses_depends_on_a_test_row(table, role):
    X, y = table
    spy = ("spy", Spy(), {"unused": [0, 1]}) if role == "reductions" else ("spy", SpyingClassifier())
    methods = {"reductions": ["none"], "classifiers": ["logistic"], "baselines": [], role: [spy]}

    def shown(rows, protocol):
        Spy.shown = []
        evaluate(rows, y, protocol, **methods)
        return Spy.shown

    folds = deal_folds(X, y, folds=3, repeats=1)
    test = folds.fold_of[0] == 0
    spoilt = np.where(test[:, None], X + 1000, X)
    # Of the six fits, three leave out fold 0: its own, and the two that choose its settings.
    same = [np.array_equal(*pair) for pair in zip(shown(X, QUICK), shown(spoilt, QUICK), strict=True)]
    assert np.reshape(same, (6, -1)).all(axis=1).tolist() == [True, False, False, True, True, False]

    leaky = Protocol(folds=3, repeats=1, reduce_before_split=True)
    assert not np.array_equal(shown(X, leaky)[0], shown(spoilt, leaky)[0])


def test_a_leaky_estimator_sees_no_test_row_of_the_maps(table):
    X, y = table
    Spy.shown = []
    compare_maps(X, y, reductions=[("spy", Spy())], baselines=[], repeats=1)
    for seen, (train, _) in zip(Spy.shown, deal_folds(X, y, folds=3, repeats=1), strict=True):
        np.testing.assert_allclose(seen, StandardScaler().fit_transform(X[train]))


def test_a_method_is_known_by_its_type_and_not_by_its_name(table):
    one_hot = ("GRNN", GRNNClassifier(encoding="one-hot"))  # it is the PNN, which our "GRNN" is not
    grid = evaluate(*table, QUICK, reductions=["PCA"], classifiers=["PNN", one_hot])
    assert np.array_equal(grid.predictions("PCA", "GRNN"), grid.predictions("PCA", "PNN"))


def test_balanced_fitting_reaches_an_estimator_from_outside():
    y = np.arange(400) < 30
    X = np.random.default_rng(0).normal(0.8 * y[:, None], 1, (400, 3))
    found = {}
    for metric in ("accuracy", "balanced_accuracy"):
        protocol = Protocol(folds=3, repeats=1, metric=metric)
        grid = evaluate(X, y, protocol, reductions=["none"], classifiers=[("SVM", SVC(kernel="linear"))])
        found[metric] = grid.recalls()[:, 1].mean()
    assert found["accuracy"] < 0.2 < 0.5 < found["balanced_accuracy"]


def test_the_callers_estimator_is_left_unfitted_and_unchanged(table):
    model = Isomap(n_neighbors=20)
    evaluate(*table, QUICK, reductions=[("Isomap", model)], classifiers=["logistic"])
    assert vars(model) == vars(Isomap(n_neighbors=20))


@pytest.mark.parametrize(
    ("methods", "error", "message"),
    [
        ({"reductions": [("far", Isomap(n_neighbors=500))]}, RuntimeError, "far failed with ValueError"),
        ({"classifiers": [("SVM", SVC(C=-1))]}, RuntimeError, "SVM failed .* 'C' parameter"),
        ({"classifiers": [("SVM", SVC(), {"cost": [1]})]}, RuntimeError, "SVM failed .* 'cost'"),
        ({"reductions": [("void", FunctionTransformer(lambda X: X * np.nan))]}, RuntimeError, "void .* NaN"),
        ({"reductions": [("t-SNE", TSNE())]}, ValueError, "t-SNE .* no `transform`"),
        ({"classifiers": [("line", LinearRegression())]}, ValueError, "line is not a classifier"),
        ({"classifiers": [SVC()]}, TypeError, r"\(name, estimator\)"),
        ({"classifiers": [("SVM", SVC)]}, TypeError, r"\(name, estimator\)"),
        ({"reductions": ["PCA", ("PCA", decomposition.PCA())]}, ValueError, "Two methods are called 'PCA'"),
    ],
)
@pytest.mark.parametrize("study", [evaluate, compare_maps])
def test_a_method_that_fails_or_will_not_do_is_named(table, study, methods, error, message):
    with pytest.raises(error, match=message):
        study(*table, **{"reductions": ["PCA"], "classifiers": ["logistic"]} | methods)


def test_a_map_on_three_components_finds_a_class_that_lies_in_the_third():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(240, 3))
    X = np.repeat(factors, [5, 4, 2], axis=1) + rng.normal(0, 0.1, (240, 11))
    reductions = ["PCA", ("three", PCA(3)), ("tuned", PCA(), {"n_components": [1, 2, 3]})]
    maps = compare_maps(X, factors[:, 2] > 0, reductions=reductions, repeats=1)
    assert map_gain(maps, "three", "PCA").mean > 20
    assert map_gain(maps, "tuned", "three").mean == 0
    assert set(summarise_maps(maps)["method"]) == {"PCA", "three", "tuned", "logistic"}


def test_several_maps_share_each_reduction(table):
    maps = compare_maps(
        *table, reductions=["PCA"], classifiers=["SOM", ("tiny", SOMClassifier((1, 2)))], repeats=1
    )
    alone = compare_maps(*table, reductions=["PCA"], repeats=1)
    pd.testing.assert_frame_equal(maps.loc["PCA + SOM"], alone.loc["PCA"])
    assert maps[VARIANCE]["PCA + tiny"].equals(alone[VARIANCE]["PCA"])
    assert map_gain(maps, "PCA + tiny", "PCA + SOM").mean != 0

    Spy.shown = []
    compare_maps(*table, reductions=[("spy", Spy())], classifiers=["SOM", "PNN"], repeats=1)
    assert len(Spy.shown) == 3  # once for each split
