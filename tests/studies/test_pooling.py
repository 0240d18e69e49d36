import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nlpca_lib.studies.evaluation import Protocol, evaluate
from nlpca_lib.studies.intervals import Interval
from nlpca_lib.studies.pooling import BILGIN_TABLES, judge_difference, pool, pool_by, rows_of
from nlpca_lib.studies.study import cells, lead


def coverage(studies, truth):
    return np.mean([each.low <= truth <= each.high for each in map(pool, studies)])


def test_the_pooled_interval_is_students():
    values = np.random.default_rng(0).normal(1, 3, 30)
    assert pool(values)[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize(
    ("effects", "least"),
    [
        (stats.norm(1, 1e-9), 0.935),  # every table has the same true difference
        (stats.norm(1, 3), 0.935),
        (stats.t(3, 1, 2), 0.935),
        (stats.expon(0, 4), 0.91),  # skew costs a little coverage
    ],
)
def test_the_interval_holds_the_mean_over_tables_of_unequal_size(effects, least):
    rng = np.random.default_rng(0)
    rows = rng.integers(75, 600, (2000, 30))
    noise = rng.normal(0, 100 * np.sqrt(0.15 / rows))  # two methods that disagree on 15% of the rows
    assert least < coverage(effects.rvs(rows.shape, random_state=rng) + noise, effects.mean()) < 0.97


@pytest.mark.release
def test_the_interval_holds_the_mean_over_cross_validated_tables():
    rng, population = np.random.default_rng(0), []
    for _ in range(200):
        y = rng.random(rng.integers(75, 300)) < rng.uniform(0.2, 0.5)
        width = rng.integers(4, 12)
        X = rng.normal(size=(len(y), width)) + np.outer(y, rng.normal(0, 0.5, width))
        X = X @ rng.normal(size=(width, width))
        choices = {"reductions": ["PCA", "LDA"], "classifiers": ["PNN"], "baselines": []}
        grid = evaluate(X, y, Protocol(folds=3, repeats=1), **choices)
        population.append(lead(grid, cells(["LDA"], ["PNN"]), cells(["PCA"], ["PNN"])).mean)
    assert 0.92 < coverage(rng.choice(population, (2000, 30)), np.mean(population)) < 0.97


def test_groups_are_pooled_apart_and_a_lone_table_gets_no_interval():
    results = pd.DataFrame({"kind": list("babcab"), "estimate": [1.0, 10, 2, 99, 14, 6]})
    pooled = pool_by(results, "kind")
    assert pooled["tables"].to_dict() == {"b": 3, "a": 2}
    assert pooled.loc["b", "estimate":"high"].tolist() == pytest.approx(pool([1, 2, 6]))
    assert pooled.loc["a", "estimate"] == 12


def test_a_comparison_keeps_every_table_unless_told_otherwise():
    results = pd.DataFrame({"table": ["thyroid", "wbcd", "lung"], "comparison": "A - B", "score": "accuracy"})
    assert len(rows_of(results, "A - B", "accuracy")) == 3
    assert rows_of(results, "A - B", "accuracy", without=BILGIN_TABLES)["table"].tolist() == ["lung"]


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.1, 5, "better"),
        (-5, -0.1, "worse"),
        (-1.9, 1.9, "no difference that matters"),
        (0.2, 1.2, "no difference that matters"),
        (-0.1, 2.1, "inconclusive"),
        (-9, 0.1, "inconclusive"),
        (np.nan, np.nan, "inconclusive"),
    ],
)
def test_the_four_verdicts(low, high, verdict):
    assert judge_difference(Interval((low + high) / 2, low, high), margin=2) == verdict


def test_methods_that_are_equal_are_seldom_called_better_or_worse():
    noise = np.random.default_rng(0).normal(0, 4, (2000, 10))
    verdicts = [judge_difference(pool(tables), margin=2) for tables in noise]
    assert np.isin(verdicts, ["better", "worse"]).mean() < 0.06
