import copy
from functools import cache
from unittest import mock

import nbformat
import pandas as pd
import pytest

from nlpca_tools.course.assignments import grade_id, read_assignments
from nlpca_tools.course.gradebook import grade

built_in = cache(read_assignments)


class Course:
    """Hands in edited student copies, and grades them."""

    def __init__(self, root, source=None):
        self.submissions, self.out, self.source = root / "submitted", root / "graded", source
        self.folders = self.submissions  # where hand_in writes, even once a download is graded instead
        self.assignments = read_assignments(source) if source else built_in()

    def hand_in(self, student, name, solved=True, answers=None, edit=None):
        """`answers` replaces cells by name; `edit(cells, by_name)` may then change the list of cells."""
        notebook = copy.deepcopy(self.assignments[name].released)
        for cell, original in zip(notebook.cells, self.assignments[name].source.cells, strict=True):
            if solved and cell.metadata.get("nbgrader", {}).get("solution"):
                cell.source = original.source if cell.cell_type == "code" else "My answer."
            cell.source = (answers or {}).get(grade_id(cell), "{}").replace("{}", cell.source)
        if edit:
            edit(notebook.cells, {grade_id(cell): cell for cell in notebook.cells})
        path = self.folders / student / name / f"{name}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(nbformat.v4.writes(notebook), encoding="utf-8")
        return path

    def grade(self, **options):
        grade(self.submissions, self.out, self.source, jobs=2, **options)
        return pd.read_csv(self.out / "grades.csv", dtype={"student": str}).set_index("student")

    def mark(self, points):
        """Give every written answer these points."""
        marks = self.out / "marks.csv"
        pd.read_csv(marks).assign(points=points).to_csv(marks, index=False)

    def marking(self, name):
        return (self.out / "marking" / f"{name}.html").read_text(encoding="utf-8")

    def feedback(self, student, name):
        return (self.out / "feedback" / student / f"{name}.html").read_text(encoding="utf-8")


def graded_cell(make, name, source, points=None, solution=False):
    flags = {"grade": points is not None, "solution": solution, "locked": not solution, "task": False}
    metadata = {"grade_id": name, "schema_version": 3, **flags} | ({"points": points} if points else {})
    return make(source, metadata={"nbgrader": metadata})


@pytest.fixture
def no_kernel():
    """Skip execution, for tests of the bookkeeping. Test cells that never ran score nothing."""
    with (
        mock.patch("nlpca_tools.course.autograde.run", side_effect=lambda cells, *_: (cells, [])) as run,
        mock.patch("nlpca_tools.course.gradebook.find_sandbox", return_value=[]),
    ):
        yield run


@pytest.fixture
def in_process(no_kernel):
    """Execute plain Python in this process, for tests that need scores but not the kernel or its limits."""

    def run(cells, *_):
        cells, names = copy.deepcopy(cells), {}
        for cell in cells:
            if cell.cell_type == "code" and not cell.source.startswith("%"):
                cell.execution_count = 1
                try:
                    exec(cell.source, names)
                except Exception as error:
                    cell.outputs = [nbformat.v4.new_output("error", ename=type(error).__name__)]
        return cells, []

    no_kernel.side_effect = run


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """The project's own assignments, read once."""
    for module in ("gradebook", "release"):
        monkeypatch.setattr(
            f"nlpca_tools.course.{module}.read_assignments",
            lambda source: read_assignments(source) if source else built_in(),
        )
    return Course(tmp_path)


@pytest.fixture
def small(tmp_path):
    """An instructor's own assignment, "sums", with plain nbgrader tests and no slow import."""
    code, text = nbformat.v4.new_code_cell, nbformat.v4.new_markdown_cell
    hidden = "assert {}\n# BEGIN HIDDEN TESTS\nassert {}\n# END HIDDEN TESTS".format
    answer = "def {}(x):\n    # BEGIN SOLUTION\n    return {}\n    # END SOLUTION".format
    cells = [
        graded_cell(code, "double", answer("double", "2 * x"), solution=True),
        graded_cell(code, "test_double", hidden("double(1) == 2", "double(4321) == 8642"), 3),
        graded_cell(code, "square", answer("square", "x * x"), solution=True),
        graded_cell(code, "test_square", hidden("square(3) == 9", "square(-5) == 25"), 2),
        text("Why?"),
        graded_cell(text, "why", "The secret rubric.", 5, solution=True),
    ]
    (tmp_path / "source").mkdir()
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"limits": {"cpu_seconds": 1}})
    nbformat.write(notebook, tmp_path / "source" / "sums.ipynb")
    return Course(tmp_path, tmp_path / "source")
