import numpy as np
import pytest

from nlpca_lib import load_dataset
from nlpca_lib.studies.published_cells import (
    ROWS_AND_LARGEST_CLASS,
    collapse,
    read_published_cells,
    recover_test_size,
)


@pytest.mark.parametrize("n_test", [31, 77, 100, 269])
def test_a_known_test_size_is_recovered_despite_a_misprint(n_test):
    counts = np.random.default_rng(n_test).integers(n_test // 2, n_test, size=20)
    percent = np.round(100 * counts / n_test, 2)
    percent[0] += 0.1
    assert recover_test_size(percent, 3 * n_test) == n_test


def test_the_published_cells_are_counts_and_a_third_are_no_better_than_the_majority():
    cells = read_published_cells()
    sizes = set(cells[["dataset", "majority", "n_test"]].itertuples(index=False, name=None))
    assert sizes == {("thyroid", 53, 77), ("wbcd", 160, 244), ("pima", 175, 269)}
    assert cells["standing"].value_counts().to_dict() == {"above": 42, "at": 18, "below": 3}
    assert set(cells.loc[~cells["whole"], "accuracy"]) == {65.56}


@pytest.mark.parametrize("name", ["thyroid", "wbcd"])
def test_the_stated_sizes_are_those_of_the_shipped_tables(name):
    y = load_dataset(name)[1]
    assert ROWS_AND_LARGEST_CLASS[name] == (len(y), y.value_counts().max())


def test_a_narrow_width_gives_one_answer_and_a_fitting_one_does_not():
    runs = collapse(*load_dataset("thyroid"), np.array([0.05, 5]), 2, 0)
    network = runs[runs["model"] == "exact RBF"]
    narrow, fitting = (network[network["width"] == width] for width in (0.05, 5))
    assert (narrow["one_answer"] == 100).all()
    assert (narrow["accuracy"] == narrow["majority"]).all()
    assert (fitting["accuracy"] > fitting["majority"] + 10).all()
