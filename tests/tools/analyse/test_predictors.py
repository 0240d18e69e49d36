from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from nlpca_lib.studies.splits import deal_folds
from nlpca_tools.analyse.analysis import Analysis
from nlpca_tools.analyse.comparison import Comparison
from nlpca_tools.analyse.confounding import BeyondCovariates
from nlpca_tools.analyse.markup import as_words
from nlpca_tools.analyse.predictors import single_predictors
from nlpca_tools.analyse.shape import Shape


def predictors(X, y, covariates=(), groups=None):
    """`single_predictors` on the part of a comparison that it reads, which takes no fitting."""
    X, y, folds = (
        pd.DataFrame(X).rename(columns=str),
        pd.Series(y),
        deal_folds(X, y, groups=groups, repeats=1),
    )
    beyond = BeyondCovariates(X[list(covariates)].to_numpy(), folds.classes)
    grid, classes = SimpleNamespace(splits=folds), sorted(set(y))
    comparison = SimpleNamespace(
        X=X, y=y, covariates=list(covariates), grid=grid, beyond=beyond, classes=classes
    )
    return single_predictors(comparison).set_index("feature")


def test_each_kind_of_link_is_found_with_its_direction_and_its_auc():
    rng = np.random.default_rng(0)
    ill = rng.random(400) < 0.3
    X = pd.DataFrame(
        {"up": np.exp(rng.normal(ill)), "down": rng.normal(-1.5 * ill), "noise": rng.random(400)}
    )
    X["wide"], X["twin"] = rng.normal(0, 1 + 3 * ill), X.up * 2
    X.loc[::3, "down"] = np.nan
    X["gappy"] = np.where(ill & (rng.random(400) < 0.7), np.nan, rng.normal(size=400))
    found = predictors(X, ill)
    assert found.direction.to_dict() == {"up": "higher", "twin": "higher", "down": "lower", "wide": "extreme"}
    assert found.AUC["up"] == pytest.approx(roc_auc_score(ill, X.up), abs=0.02)
    assert found.AUC["down"] == pytest.approx(roc_auc_score(ill[X.down.notna()], -X.down.dropna()), abs=0.02)


def test_a_change_within_each_patient_is_found():
    rng, patient, after = np.random.default_rng(0), np.arange(80) // 4, np.arange(80) % 2 == 1
    X = rng.normal(0, 0.5, (20, 3))[patient] + rng.normal(np.outer(after, [1.5, 0, 0]))
    assert predictors(X, after, groups=patient).index.tolist() == ["0"]


@pytest.mark.release
@pytest.mark.parametrize("kind", ["many columns", "visits", "rare", "age"])
def test_luck_seldom_names_a_measurement(kind):
    named = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        patient = np.arange(200) // (5 if kind == "visits" else 1)
        X, y = rng.normal(size=(200, 100))[patient], (rng.random(200) < 0.5)[patient]
        if kind == "rare":
            X, y = X > 1.8, np.arange(200) < 12
        if kind == "age":
            y = X[:, 0] + rng.normal(0, 0.3, 200) > 0
            X[:, 1:] = X[:, 1:] + X[:, :1] > 0
        named += len(predictors(X.astype(float), y, ["0"] if kind == "age" else [], patient)) > 0
    assert named <= 3


def test_the_answer_names_the_predictors_of_a_finding_and_of_nothing_else(table_of):
    rng = np.random.default_rng(0)
    ill = np.arange(120) < 50
    X, smoker = (
        rng.normal(np.outer(ill, [2, -1, 0])),
        np.where(rng.random(120) < 0.2 + 0.5 * ill, "yes", "no"),
    )
    X[:, 2] = np.tile(rng.normal(size=10), 12)  # the same values in both classes
    answers = []
    for y in (ill, rng.permutation(ill)):
        table = table_of(X, y=np.where(y, "ill", "well"), smoker=smoker)
        answers.append(
            as_words(Analysis(table, Shape(table), Comparison(table, reductions=["none"])).answer())
        )
    [line] = [line for line in answers[0].splitlines() if "goes with" in line]
    assert set(line.removeprefix("- ill goes with ").rstrip(".").split(", ")) == {
        "higher x0",
        "lower x1",
        "smoker being yes",
    }
    assert "goes with" not in answers[1]


def test_a_category_that_predicts_by_many_values_is_named_as_a_whole(table_of):
    kind = np.arange(120) % 4
    X = np.random.default_rng(0).normal(size=(120, 2))
    table = table_of(X, y=np.where(kind < 2, "ill", "well"), histology=np.array(list("pqrs"))[kind])
    answer = Analysis(table, Shape(table), Comparison(table, reductions=["none"])).answer()
    assert "goes with certain values of histology." in as_words(answer)
