from types import SimpleNamespace

import numpy as np
import pytest

from nlpca_lib.studies.cost import multiplications, simulated_costs, stored_bytes


def test_every_array_is_counted_once_at_any_depth():
    shared = np.zeros((10, 3))
    assert stored_bytes(SimpleNamespace(a=shared, b=[shared, {"c": np.zeros(5, dtype=np.int32)}])) == 240 + 20


def test_multiplications_match_a_count_by_hand():
    counts = [
        multiplications(name, 100, 9, kept) for name, kept in [("none", 9), ("PCA", 2), ("K-PCA(rbf)", 2)]
    ]
    assert counts == [900, 18 + 200, 900 + 200 + 200]
    with pytest.raises(ValueError, match="NLPCA"):
        multiplications("NLPCA", 100, 9, 2)


def test_each_further_row_costs_its_columns_and_a_kernel_reduction_keeps_the_originals():
    costs = simulated_costs(["none", "PCA", "K-PCA(rbf)"], [(50, 2), (150, 2)], 20, 0)
    size = costs.pivot(index="reduction", columns="rows", values="bytes")
    floats_per_row = (size[150] - size[50]) / 100 / 8
    assert floats_per_row["none"] - floats_per_row["PCA"] == 20 - 2
    assert floats_per_row["K-PCA(rbf)"] - floats_per_row["PCA"] == 20 + 2
    assert (costs["microseconds"] > 0).all()
