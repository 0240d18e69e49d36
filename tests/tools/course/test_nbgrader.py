"""Stock nbgrader and we give the same automatic marks."""

import copy
import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook

from nlpca_tools.course.assignments import read_assignments
from nlpca_tools.course.gradebook import grade
from nlpca_tools.course.release import release


def cell(name, source, points=None):
    flags = {"grade": bool(points), "solution": not points, "locked": bool(points), "task": False}
    metadata = {"grade_id": name, "schema_version": 3, **flags} | ({"points": points} if points else {})
    return new_code_cell(source, metadata={"nbgrader": metadata})


def solution(code):
    return f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"


STOCK = [
    cell("first", solution("answer = int(open('data.txt').read())")),
    cell("test_first", "assert answer == 7", 1),
    cell("second", solution("import helper\nanswer = helper.count()")),
    cell(
        "test_second",
        "assert answer > 0\n### BEGIN HIDDEN TESTS\nassert answer == 1\n### END HIDDEN TESTS",
        2,
    ),
    cell("third", solution("def half(): return 2")),
    cell("test_third", "half()", 4),
]
# nbgrader starts other programs of this environment by name.
ACTIVATED = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
NBGRADER = "import nlpca_tools, nbgrader.apps.nbgraderapp as app; app.main()"  # ours spares a slow import
HELPER = "calls = []\ndef count():\n    calls.append(1)\n    return len(calls)"
NOISY = "import sys\ndef half():\n    print('careful', file=sys.stderr, flush=True)\n    return 2"


def marks_of_both(root, name, answers):
    """The source is in root/source/ps. `answers` has each student's changes to the solutions, or None."""

    def nbgrader(*words):
        subprocess.run(
            [sys.executable, "-c", NBGRADER, *words, "ps"],
            cwd=root,
            env=ACTIVATED,
            check=True,
            capture_output=True,
        )

    nbgrader("generate_assignment")
    source = nbformat.read(root / "source" / "ps" / f"{name}.ipynb", 4)
    for student, changes in answers.items():
        notebook = nbformat.read(root / "release" / "ps" / f"{name}.ipynb", 4)
        for each, solved in zip(notebook.cells, source.cells, strict=True):
            if changes is not None and each.metadata.get("nbgrader", {}).get("solution"):
                each.source = changes.get(each.metadata.nbgrader.grade_id, solved.source)
        for folder in (root / "submitted" / student / "ps", root / "ours" / student / name):
            folder.mkdir(parents=True)
            nbformat.write(notebook, folder / f"{name}.ipynb")
    nbgrader("autograde")
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        theirs = {student: book.find_submission("ps", student).score for student in answers}
    grade(root / "ours", root / "graded", root / "source" / "ps", jobs=2, sandbox=False)
    return theirs, pd.read_csv(root / "graded" / "grades.csv").set_index("student").auto_score.to_dict()


def write_source(folder, cells):
    folder.mkdir(parents=True)
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    notebook = nbformat.v4.new_notebook(cells=copy.deepcopy(cells), metadata={"kernelspec": kernel})
    nbformat.write(notebook, folder / "problem.ipynb")
    (folder / "data.txt").write_text("7")
    (folder / "helper.py").write_text(HELPER)


@pytest.mark.slow
def test_a_stock_assignment(tmp_path):
    write_source(tmp_path / "source" / "ps", STOCK)
    answers = {"key": {}, "blank": None, "hidden and noisy": {"second": "answer = 5", "third": NOISY}}
    theirs, ours = marks_of_both(tmp_path, "problem", answers)
    assert ours == theirs == {"key": 5, "blank": 0, "hidden and noisy": 1}


@pytest.mark.release
def test_one_of_our_own(tmp_path):
    path = read_assignments()["2_delta_rule"].path
    (tmp_path / "source" / "ps").mkdir(parents=True)
    (tmp_path / "source" / "ps" / path.name).write_bytes(path.read_bytes())
    theirs, ours = marks_of_both(tmp_path, path.stem, {"ann": {"path_terms": "def path_terms(*_): return 0"}})
    assert ours == theirs == {"ann": 64}


def test_files_beside_the_notebook_are_released_but_a_classs_work_is_not(tmp_path):
    write_source(tmp_path / "ps", STOCK)
    (tmp_path / "ps" / "graded").mkdir()
    (tmp_path / "ps" / "graded" / "marks.csv").write_text("private")
    release(tmp_path / "out", tmp_path / "ps", check=False)
    names = sorted(path.name for path in (tmp_path / "out" / "problem").iterdir())
    assert names == ["data.txt", "helper.py", "problem.ipynb"]


@pytest.mark.parametrize("line", ["### AUTOTEST answer", "### HASHED AUTOTEST answer"])
def test_autotest_is_refused(tmp_path, line):
    write_source(tmp_path / "ps", [STOCK[0], cell("test_first", line, 1)])
    with pytest.raises(ValueError, match="uses AUTOTEST"):
        read_assignments(tmp_path / "ps")


def test_nbgraders_own_folders_with_two_notebooks_that_share_cell_names(tmp_path, no_kernel):
    write_source(tmp_path / "ps", STOCK)
    other = nbformat.v4.new_notebook(cells=[cell("first", solution("y = 1")), cell("test_first", "y", 3)])
    nbformat.write(other, tmp_path / "ps" / "other.ipynb")
    for student, names in {"ann": ["problem", "other"], "bob": ["problem"]}.items():
        (folder := tmp_path / "submitted" / student / "ps").mkdir(parents=True)
        for name in names:
            nbformat.write(read_assignments(tmp_path / "ps")[name].released, folder / f"{name}.ipynb")
    grade(tmp_path / "submitted", tmp_path / "graded", tmp_path / "ps")
    statuses = pd.read_csv(tmp_path / "graded" / "grades.csv").status.tolist()
    assert statuses == ["ok", "wrong notebook: problem.ipynb is a copy of problem", "ok", "ok"]
