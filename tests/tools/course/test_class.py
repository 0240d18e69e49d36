"""A whole made-up class, through the command itself, from its download to the file to import."""

import shlex

import pandas as pd
import pytest

from benchmarks.course import grade_and_mark, on_canvas, on_moodle, wrong_marks
from nlpca_tools.main import main


def sizes(least):
    """The smallest class that has every case, and for a release one of 100."""
    return pytest.mark.parametrize(
        "size", [pytest.param(least, marks=pytest.mark.slow), pytest.param(100, marks=pytest.mark.release)]
    )


@pytest.fixture(autouse=True)
def in_this_process(tmp_path, monkeypatch):
    def run(command, _):
        assert main(shlex.split(command)[1:]) == 0
        return 0, 0

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("benchmarks.course.timed_command", run)


@sizes(7)
def test_a_canvas_class_gets_no_wrong_mark_and_only_copies_are_flagged(tmp_path, capsys, size):
    made = on_canvas(tmp_path, size)
    assert main(["course", "grade", "download", "--gradebook", "Grades.csv"]) == 1
    assert "Say with --column" in capsys.readouterr().err
    grade_and_mark(made)
    assert wrong_marks(made) == 0

    grades = pd.read_csv(tmp_path / "graded/grades.csv", keep_default_na=False)
    grades.index = grades.student.str[-2:].astype(int)
    for student in made.students:
        row = grades.loc[student.number]
        was_copied = student.number % 20 == 0
        assert bool(row.repeats) == (student.case in ("pasted", "copier") or was_copied)
        assert ("the solution" in row.repeats) == (student.case == "pasted")
        status = {"below": "answer below its test", "corrupt": "corrupt file"}.get(student.case, "ok")
        assert row.status.startswith(status)


@sizes(5)
def test_a_moodle_class_with_a_stock_source_gets_no_wrong_mark(tmp_path, capsys, size):
    made = on_moodle(tmp_path, size)
    grade_and_mark(made)
    assert wrong_marks(made) == 0
    assert "Last modified" in capsys.readouterr().out
    status = pd.read_csv(tmp_path / "graded/grades.csv").set_index("student").status
    assert status["Sam Lee_500"] == "answer in a replaced file (units.py), worth 4: test_units"
