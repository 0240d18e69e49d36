import csv

import pandas as pd
import pytest

from nlpca_lib.commands.files import staged, write_csv


def test_formulas_become_text_and_numbers_stay_numbers(tmp_path):
    frame = pd.DataFrame({"=name": ["=1+1", "@sum", "-1", "a\r=b", " +x"], "value": [-1.5, 2, 3, 4, 5]})
    write_csv(frame, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        rows = list(csv.reader(file))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "'@sum", "-1", "a\r=b", "' +x"]
    assert rows[1][1] == "-1.5"


def test_a_failure_leaves_earlier_files_as_they_were(tmp_path):
    (tmp_path / "report.html").write_text("earlier")
    with pytest.raises(RuntimeError), staged(tmp_path) as scratch:
        (scratch / "report.html").write_text("half")
        raise RuntimeError
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
