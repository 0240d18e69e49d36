import re
from dataclasses import replace

import numpy as np
import pytest

from nlpca_lib.datasets.shapes import arc, two_rings
from nlpca_lib.datasets.tables import inspect_table
from nlpca_tools.analyse.analysis import Analysis
from nlpca_tools.analyse.comparison import Comparison
from nlpca_tools.analyse.markup import as_words
from nlpca_tools.analyse.shape import Shape
from nlpca_tools.analyse.wording import method_name

READING = {"sheet": None, "decimal": None, "encoding": None}


def run(code):
    space = {}
    exec(code.removeprefix("```python").removesuffix("```"), space)
    return space


def test_the_code_refits_the_winner_and_the_paragraph_is_true_of_the_run(table_of, tmp_path):
    (X, y), label = two_rings(80, random_state=0), 'it\'s ``` \\ "y" @landi <b>'
    table = table_of(X, label, **{label: y}, age=np.random.default_rng(1).uniform(20, 80, 80))
    comparison = Comparison(table, ["age"], 7, reductions=["none"])
    analysis = Analysis(table, Shape(table, ["age"], 7), comparison)
    [path] = map(str, tmp_path.iterdir())
    space = run(analysis.refit_code(path, {"label": label, **READING}))
    assert (space["model"].predict(space["new_rows"]) == table.y).mean() > 0.9

    text = analysis.methods()
    for true in ("80 rows", "2 variables", "regression on age", "seed 7", r"\@landi \<b\>", "(NLPCA) [1, 2]"):
        assert true in text
    assert f"final model was {method_name(comparison.chosen)}" in text
    assert "1. M. A. Kramer" in text
    for false in ("imput", "gaps", "second table", "one patient", "random sample", "Identical", "left out"):
        assert false not in text
    assert not re.search("[A-Z]{3}", as_words(analysis.answer()))  # no abbreviation


@pytest.mark.filterwarnings("ignore:.*that the training rows have")
@pytest.mark.parametrize("covariates", [[], ["sex=m"]])
def test_the_unsupervised_code_gives_the_scores_of_the_report(table_of, tmp_path, covariates):
    X = np.random.default_rng(0).normal(size=(30, 3))
    table = table_of(X, None, sex=["f", "m"] * 15, patient_id=np.arange(30) // 2)
    [path], shape = map(str, tmp_path.iterdir()), Shape(table, covariates)
    space = run(Analysis(table, shape).refit_code(path, READING))
    scores = space["model"].transform(space["new_rows"][space["columns"]])
    np.testing.assert_allclose(scores, shape.scores[["NLPC1", "NLPC2"]], atol=1e-8)


def test_both_texts_count_what_was_filled_or_replaced(save):
    X = np.random.default_rng(0).normal(size=(30, 3))
    X[:4, 1] = np.nan
    crp = ["<0.5"] * 3 + ["not done"] * 2 + [77, *np.linspace(1, 9, 24).round(1)]
    table = inspect_table(save(X, crp=crp), missing=["crp=77"])
    analysis = Analysis(table, Shape(table))
    answer, methods = as_words(analysis.answer()), analysis.methods()
    assert "7 gaps: 4 in x1, 3 in crp" in answer
    assert "7 values in all (x1, 4; crp, 3)" in methods
    for text in (answer, methods):
        assert re.search(r"limit[^.]*\(3 value", text)
        assert re.search(r"word[^.]*\(2 value", text)
        assert "(1 value" in text


@pytest.mark.parametrize(
    ("group", "heading", "said"),
    [
        (None, "batch", "assumed to be (from )?different people"),
        ("none", "patient_id", "a different person"),
        ("batch", "batch", "15 patients"),
        (None, "patient_id", "15 patients"),
    ],
)
def test_both_texts_say_who_the_rows_belong_to(save, group, heading, said):
    X = np.random.default_rng(0).normal(size=(30, 3))
    table = inspect_table(save(X, **{heading: np.arange(30) // 2}), group=group)
    analysis = Analysis(table, Shape(table))
    for text in (analysis.answer(), analysis.methods()):
        assert re.search(said, text)
        assert ("assumed" in text) == said.startswith("assumed")


def test_the_answer_speaks_of_a_curve_only_if_one_is_drawn(table_of, monkeypatch):
    bent = table_of(arc(100, 0.03, 0)[0], None)
    straight = table_of(np.random.default_rng(0).normal(size=(100, 3)), None)
    for table in (bent, straight):
        found = Shape(table).curvature
        for cause in ("straight", "skew", "classes", "bend"):
            with monkeypatch.context() as patch:
                told = replace(found, cause=cause, columns=["x0"])
                patch.setattr("nlpca_tools.analyse.shape.explain_curvature", lambda *_, told=told, **__: told)
                shape = Shape(table)
            drawn = shape.line.inverse_transform(np.linspace(-1, 1, 9)[:, None])
            is_bent = np.abs(np.diff(drawn, 2, axis=0)).max() > 1e-6
            assert is_bent == (table is bent and cause != "straight")
            assert is_bent == ("The measurements follow a curve" in Analysis(table, shape).answer())
