import json

import numpy as np
import pandas as pd
import pytest

from nlpca_lib.results import record, recorded


@pytest.fixture
def round_trip(monkeypatch):
    outputs = []
    monkeypatch.setattr(
        "IPython.display.publish_display_data", lambda data, metadata: outputs.append({"metadata": metadata})
    )

    def run(frame):
        record("results", frame)
        return recorded(json.loads(json.dumps({"cells": [{"outputs": outputs}]}, allow_nan=False)))["results"]

    return run


def test_a_table_comes_back_exactly(round_trip):
    frame = pd.DataFrame(
        {
            "z": [0.1 + 0.2, np.nan, np.inf],
            "text": ["007", "NA", None],
            "count": pd.array([2**60 + 1, None, 3], dtype="Int64"),
            "flag": [True, False, True],
        }
    )
    pd.testing.assert_frame_equal(round_trip(frame), frame, check_exact=True)


def test_an_index_that_means_something_becomes_a_column(round_trip):
    means = pd.DataFrame({"method": ["b", "a", "b"], "score": [1.0, 2.0, 3.0]}).groupby("method").mean()
    assert round_trip(means).to_dict("list") == {"method": ["a", "b"], "score": [2.0, 2.0]}


def test_the_last_table_of_a_name_wins(round_trip):
    round_trip(pd.DataFrame({"a": [1]}))
    assert round_trip(pd.DataFrame({"a": [2]}, index=[7])).to_dict("list") == {"a": [2]}


def test_what_cannot_come_back_is_refused():
    with pytest.raises(TypeError, match="DataFrame; got dict"):
        record("results", {"a": 1})
    with pytest.raises(ValueError, match="distinct"):
        record("results", pd.DataFrame([[1, 2]], columns=["a", "a"]))
