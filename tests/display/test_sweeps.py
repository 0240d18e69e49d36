import pandas as pd

from nlpca_lib.display.figures import render
from nlpca_lib.display.sweeps import sweep_figures


def results(methods):
    rows = [
        (f"{data}{seed}", data, seed, method, 10.0 * place + seed, ["holds", "fails"][seed])
        for data in ("$a_$", "b")
        for seed in (0, 1)
        for place, method in enumerate(methods)
    ]
    return pd.DataFrame(rows, columns=["run", "data", "seed", "method", "score", "verdict"])


def test_lines_join_each_methods_means_and_bars_count_verdicts():
    figures = sweep_figures(results(["PCA", "_mine"]), ["data"], ["method", "score", "verdict"])
    (scores, _), (verdicts, caption) = figures
    lines = scores.axes[0].get_legend_handles_labels()[0]
    assert {line.get_label().strip(): list(line.get_ydata()) for line in lines} == {
        "PCA": [0.5, 0.5],
        "_mine": [10.5, 10.5],
    }
    assert caption.startswith("verdict against data")
    assert [bar.get_height() for bar in verdicts.axes[0].patches] == [2] * 4
    assert render(scores).startswith(b"\x89PNG")  # "$a_$" would fail as maths


def test_many_series_get_a_row_each():
    methods = [f"m{number}" for number in range(30)]
    [(figure, _)] = sweep_figures(results(methods), ["seed"], ["method", "score"])
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == methods


def test_a_number_that_every_run_shares_names_a_series_and_is_not_plotted():
    [(figure, _)] = sweep_figures(results([2, 3]), ["seed"], ["method", "score"])
    assert figure.axes[0].get_legend_handles_labels()[1] == ["method 2", "method 3"]


def test_no_results_give_no_figure():
    assert list(sweep_figures(pd.DataFrame(columns=["run", "seed"]), ["seed"], [])) == []
