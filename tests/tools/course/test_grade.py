import copy
import sys

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from nlpca_tools.course.archives import files_in
from nlpca_tools.course.assignments import grade_id, read_assignments
from nlpca_tools.course.gradebook import grade
from nlpca_tools.course.release import release
from nlpca_tools.course.results import code
from nlpca_tools.course.submission import read_work

LOOP = "while True:\n    pass"
HOG = "hoard = []\nwhile True:\n    hoard.append(b'x' * 10**8)"


def read(folder, assignment):
    return read_work(files_in(folder), assignment, {assignment.name: assignment})


def copied(name):
    return lambda cells, by_name: cells.insert(cells.index(by_name[name]), copy.deepcopy(by_name[name]))


def deleted(name):
    return lambda cells, by_name: cells.remove(by_name[name])


def made_text(name):
    return lambda _, by_name: by_name[name].update(cell_type="markdown")


def snapshot(folder):
    return {
        path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")
    }


def mark(course, **columns):
    path = course.out / "marks.csv"
    pd.read_csv(path).assign(**columns).to_csv(
        path, index=False
    )  # which turns 007 into 7, like a spreadsheet


@pytest.mark.parametrize(
    ("edit", "problem"),
    [(copied, "copied cell"), (deleted, "deleted cell"), (made_text, "cell made text")],
)
def test_a_damaged_test_cell_is_named_and_restored(small, edit, problem):
    path = small.hand_in("ann", "sums", edit=edit("test_double"))
    work = read(path.parent, small.assignments["sums"])
    assert work.problems == [f"{problem}: test_double"]
    assert [cell.cell_type == "code" for cell in work.cells] == 4 * [True] + 2 * [False]
    assert work.cells[1].source == small.assignments["sums"].released.cells[1].source


def test_an_untouched_copy_of_an_answer_cell_does_not_replace_the_answer(small):
    stub = small.assignments["sums"].released.cells[0]
    path = small.hand_in("ann", "sums", edit=lambda cells, _: cells.insert(1, stub))
    work = read(path.parent, small.assignments["sums"])
    assert not any("NotImplementedError" in cell.source for cell in work.cells)


@pytest.mark.parametrize(
    "content", [b"", b"\xff\x00", b"[]", b'{"cells": [3], "metadata": {}, "nbformat": 4}']
)
def test_a_corrupt_file_is_named(small, content):
    path = small.hand_in("ann", "sums")
    path.write_bytes(content)
    work = read(path.parent, small.assignments["sums"])
    assert (work.cells, work.problems) == ([], ["corrupt file: sums.ipynb"])


def test_the_notebook_with_most_answers_is_graded(small):
    path = small.hand_in("ann", "sums")
    path.rename(path.with_name("final.ipynb"))
    small.hand_in("ann", "sums", solved=False)
    assert read(path.parent, small.assignments["sums"]).problems == ["several notebooks: graded final.ipynb"]


def test_the_source_notebook_can_be_handed_in(small):
    assert read(small.source, small.assignments["sums"]).problems == []


@pytest.mark.parametrize(("text", "to_mark"), [("Because it doubles.", 1), ("", 0)])
def test_an_answer_in_a_new_cell_below_the_given_one_is_marked(small, no_kernel, text, to_mark):
    below = nbformat.v4.new_markdown_cell(text)
    small.hand_in("ann", "sums", solved=False, edit=lambda cells, _: cells.append(below))
    assert small.grade().loc["ann"].to_mark == to_mark
    assert ("Because it doubles." in (small.out / "marking" / "sums.html").read_text("utf-8")) == bool(
        to_mark
    )
    assert ("Not answered" in small.feedback("ann", "sums")) != bool(to_mark)


def test_grading_without_the_source_of_the_release_is_named(shipped, tmp_path):
    name = "1_pca_lda"
    built_in = shipped.assignments[name]
    (tmp_path / f"{name}.ipynb").write_bytes(built_in.path.read_bytes())
    shipped.assignments = read_assignments(tmp_path)
    folder = shipped.hand_in("ann", name).parent
    assert read(folder, shipped.assignments[name]).problems == []
    assert read(folder, built_in).problems == [f"released with --source, but graded without it: {name}.ipynb"]


@pytest.mark.slow
def test_cases_that_do_not_add_up_to_the_cells_points_are_named(small):
    path = small.source / "sums.ipynb"
    scored = (
        "from nlpca_lib.exercises import score; score(double, lambda x: x + x, {'One': (1, lambda f: f(1))})"
    )
    path.write_text(path.read_text().replace("assert double(4321) == 8642", scored))
    small.hand_in("ann", "sums")
    with pytest.raises(ValueError, match="test_double is worth 3, but its cases add up to 1"):
        release(small.out, small.source, sandbox=False)
    assert small.grade(sandbox=False).status["ann"].endswith("its cases add up to 1")


def test_hand_marks_survive_regrading_and_resubmission(small, no_kernel):
    small.hand_in("007", "sums")
    assert small.grade().loc["007"].to_mark == 1
    mark(small, points=4.5, comment="<b>Good</b>")
    assert small.grade().loc["007", ["score", "to_mark", "status"]].tolist() == [4.5, 0, "ok"]
    assert no_kernel.call_count == 2  # for the feedback and for the marks, and not again
    assert "&lt;b&gt;Good" in small.feedback("007", "sums")

    small.hand_in("007", "sums", answers={"double": "# new code"})
    assert small.grade().loc["007", ["score", "status"]].tolist() == [4.5, "ok"]
    small.hand_in("007", "sums").write_text("cut short")
    assert small.grade().loc["007"].status == "corrupt file: sums.ipynb"
    small.hand_in("007", "sums", answers={"why": "Second thoughts."})
    for _ in range(2):
        row = small.grade().loc["007"]
        assert (row.score, row.status) == (4.5, "answer changed since it was marked: why")
    mark(small, recheck="")
    assert small.grade().loc["007", ["score", "status"]].tolist() == [4.5, "ok"]


def test_a_later_folder_of_submissions_adds_to_the_gradebook(small, no_kernel):
    small.hand_in("ann", "sums")
    small.grade()
    mark(small, points=2)
    small.submissions = small.folders = small.submissions.with_name("late")
    small.hand_in("bob", "sums")
    assert small.grade().score.to_dict() == {"ann": 2, "bob": 0}


def test_a_new_row_overrides_a_test_cell(small, no_kernel):
    small.hand_in("ann", "sums")
    small.grade()
    with (small.out / "marks.csv").open("a") as file:
        file.write("sums,test_double,ann,,2,,,,,\n")
    assert small.grade().loc["ann", ["auto_score", "manual_score"]].tolist() == [0, 2]


@pytest.mark.parametrize(("points", "message"), [("six", "Row 2"), (-1, "Row 2"), (6, "worth 5")])
def test_an_impossible_mark_is_refused_and_left_as_typed(small, no_kernel, points, message):
    small.hand_in("ann", "sums")
    small.grade()
    mark(small, points=points)
    typed = (small.out / "marks.csv").read_bytes()
    with pytest.raises(ValueError, match=message):
        small.grade()
    assert (small.out / "marks.csv").read_bytes() == typed


def test_an_edited_gradebook_is_kept(small, no_kernel):
    small.hand_in("ann", "sums")
    small.grade()
    (small.out / "grades.csv").write_text("my marks")
    small.grade()
    assert [path.read_text() for path in small.out.glob("kept-1/grades.csv")] == ["my marks"]


def test_names_and_answers_stay_text_and_rubrics_stay_with_the_marker(small, no_kernel):
    name = "=1+1 &lt;" if sys.platform == "win32" else "=1+1 <img src=x>"  # a folder's name
    small.hand_in(name, "sums", answers={"why": "<script>alert(1)</script>"})
    assert small.grade().index.tolist() == [f"'{name}"]
    feedback, marking = small.feedback(name, "sums"), (small.out / "marking" / "sums.html").read_text("utf-8")
    assert not any(tag in page for tag in ("<img", "<script>alert") for page in (feedback, marking))
    assert (feedback.count("<script"), marking.count("<script")) == (0, 1)
    assert "secret rubric" in marking
    assert "secret rubric" not in feedback


def test_whatever_is_out_of_place_is_named(small, no_kernel):
    small.hand_in("ann", "sums")
    (small.submissions / "bob" / "Sums 1").mkdir(parents=True)
    (small.submissions / "cy" / "sums").mkdir(parents=True)
    grades = small.grade()
    assert set(grades.status["bob"]) == {
        "not graded: Sums 1 is no assignment's folder",
        "missing: no submission",
    }
    assert grades.status["cy"].startswith("no notebook")
    with pytest.raises(ValueError, match="never writes among"):
        grade(small.submissions, small.submissions / "graded", small.source)


@pytest.mark.slow
def test_solutions_score_full_automatic_marks(shipped):
    for name in shipped.assignments:
        shipped.hand_in("solved", name)
    grades = shipped.grade()
    assert set(grades.status) == {"ok"}
    assert grades.score.tolist() == 6 * [80]
    for name, assignment in shipped.assignments.items():
        page = shipped.feedback("solved", name)
        assert '<pre class="error"' not in page
        assert "image/png" in page
        words = BeautifulSoup(page, "html.parser").main
        for listing in words.select("pre"):
            listing.decompose()
        internal = [name, *filter(None, map(grade_id, assignment.source.cells))]
        assert [each for each in internal if "_" in each and each in words.text] == []


@pytest.mark.release
def test_untouched_copies_score_nothing(shipped):
    for name in shipped.assignments:
        shipped.hand_in("untouched", name, solved=False)
    grades = shipped.grade()
    assert (set(grades.status), grades.score.tolist()) == ({"ok"}, 6 * [0])


@pytest.mark.slow
def test_hidden_inputs_and_code_do_not_reach_the_feedback(shipped):
    telltale = """
seen = []
shown = display("nothing yet", display_id=True)
def torus_grid(*shape):
    seen.append(shape)
    print("probed", shape)
    shown.update(f"probed {shape}")
    raise type(f"probed {shape}", (ValueError,), dict())(f"probed {shape}")
"""
    last = nbformat.v4.new_code_cell("print(seen, In)")
    shipped.hand_in(
        "ann", "6_kohonen_map", answers={"torus_grid": telltale}, edit=lambda c, _: c.append(last)
    )
    assert shipped.grade().score["ann"] == 64
    page = shipped.feedback("ann", "6_kohonen_map")
    assert "probed (3, 4)" in page
    assert "An oblong map" in page
    assert not any(secret in page for secret in ("(6, 3)", "(1, 7)", "_reference", "HIDDEN"))


def assert_graded(course, expected):
    """`expected` has each student's score, how many parts go to the marker, and the status."""
    before = snapshot(course.submissions)
    grades = course.grade()
    assert set(grades.max_score) == {10}
    for student, row in expected.items():
        assert tuple(grades.loc[student, ["score", "to_mark", "status"]]) == row
        assert student in course.feedback(student, "sums")
        assert "test_" not in course.feedback(student, "sums")
    assert snapshot(course.submissions) == before


def test_a_class_with_damaged_notebooks(small, in_process):
    def moved_below(cells, _):
        cells.append(cells.pop(0))

    def forge(_, by_name):
        by_name["test_square"].metadata.nbgrader.points = 50

    name = "sums"
    small.hand_in("corrupt", name).write_text('{"cells": [')
    path = small.hand_in("Zoé renamed", name)
    path.rename(path.with_name("homework (1).ipynb"))
    small.hand_in("copied", name, edit=copied("test_square"))
    small.hand_in("deleted", name, edit=deleted("square"))
    small.hand_in("text", name, edit=made_text("square"))
    small.hand_in("below", name, edit=moved_below)
    small.hand_in(
        "forger", name, answers={"square": "def square(x): return 9", "test_square": "pass"}, edit=forge
    )
    expected = {
        "corrupt": (0, 0, "corrupt file: sums.ipynb"),
        "Zoé renamed": (5, 1, "renamed file: graded homework (1).ipynb"),
        "copied": (5, 1, "copied cell: test_square"),
        "deleted": (3, 1, "deleted cell: square"),
        "text": (5, 1, "cell made text: square"),
        "below": (2, 2, "answer below its test, worth 3: test_double"),
        "forger": (3, 1, "read-only cell differs from the release: test_square"),
    }
    assert_graded(small, expected)


@pytest.mark.slow
def test_a_class_whose_code_troubles_its_kernel(small):
    path = small.source / "sums.ipynb"
    path.write_text(path.read_text().replace('"cpu_seconds": 1', '"cpu_seconds": 1, "memory_gb": 0.2'))
    (small.source / "shapes.py").write_text("def square(x):\n    raise NotImplementedError")

    name, logs = "sums", "import logging\ndef square(x):\n    logging.warning('here')\n    return x * x"
    endless = "def square(x):\n    while True:\n        pass"
    small.hand_in("loops", name, answers={"double": f"{LOOP}\n{{}}", "square": endless})
    small.hand_in("crash", name, answers={"double": f"{{}}\n{HOG}", "square": "{}\nimport os\nos._exit(1)"})
    small.hand_in("logs", name, answers={"square": logs})
    path = small.hand_in("exit", name, answers={"square": "from shapes import square\nexit()"})
    path.with_name("shapes.py").write_text("def square(x):\n    return x**2")  # a module to finish is theirs

    too_long = "time limit (1 s; endless loop?)"
    expected = {
        "loops": (3, 1, f"{too_long} in double; {too_long} in test_square"),
        "crash": (5, 1, "memory limit (0.2 GB) in double; kernel crash in square"),
        "logs": (3, 2, "warning or log during a test, otherwise worth 2: test_square"),
        "exit": (5, 1, "ok"),
    }
    assert_graded(small, expected)
    assert "return x**2" in small.marking("sums")


def test_a_copy_of_an_earlier_handout_holds_no_writing_of_the_students(shipped, no_kernel):
    path = shipped.hand_in("ann", "1_pca_lda", solved=False)
    path.write_text(path.read_text("utf-8").replace("after 30 seconds", "after 15 seconds"), "utf-8")
    assert shipped.grade().loc["ann", ["status", "to_mark"]].tolist() == ["ok", 0]


def test_a_mark_is_not_flagged_when_only_our_reading_of_the_same_files_changes(small, no_kernel, monkeypatch):
    small.hand_in("ann", "sums")
    small.grade()
    small.mark(3)
    monkeypatch.setattr("nlpca_tools.course.store.source_digest", lambda *_: "edited")
    stored = small.out / "autograded/ann/sums.json"
    stored.write_text(stored.read_text().replace('"source": "My answer."', '"source": "As once read."'))
    mark(small, version=code("As once read."))
    assert small.grade().loc["ann", ["score", "status"]].tolist() == [3, "ok"]


def test_a_rewritten_feedback_page_is_never_lost(small, no_kernel):
    small.hand_in("ann", "sums")
    small.grade()
    (small.out / "feedback" / "ann" / "sums.html").write_text("my words")
    small.hand_in("bob", "sums")
    small.grade()
    assert small.feedback("ann", "sums") == "my words"
    small.mark(3)
    small.grade()
    assert (small.out / "kept-1/feedback/ann/sums.html").read_text() == "my words"


def test_a_change_to_the_grading_code_regrades(small, no_kernel, monkeypatch):
    small.hand_in("ann", "sums")
    small.grade()
    no_kernel.reset_mock()
    monkeypatch.setattr("nlpca_tools.course.store.source_digest", lambda *_: "edited")
    small.grade()
    assert no_kernel.called


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(("separator", "points"), [(",", "4.5"), (";", "4,5"), ("\t", "4,5")])
def test_marks_survive_excel(small, no_kernel, encoding, separator, points):
    small.hand_in("Zoë", "sums", answers={"why": 'One; "two",\nthree'})
    small.grade()
    path = small.out / "marks.csv"
    pd.read_csv(path).assign(points=points, comment="Très bien").to_csv(
        path, sep=separator, encoding=encoding
    )
    for _ in range(2):
        assert small.grade().loc["Zoë", ["score", "status"]].tolist() == [4.5, "ok"]
    assert "Très bien" in small.feedback("Zoë", "sums")
    assert pd.read_csv(path, sep=separator).comment.tolist() == ["Très bien"]


def test_marks_that_were_sorted_apart_from_their_keys_are_refused(small, no_kernel):
    for student in ("ann", "bob"):
        small.hand_in(student, "sums")
    small.grade()
    mark(small, student=["bob", "ann"], points=[5, 1])
    with pytest.raises(ValueError, match="another row's key"):
        small.grade()
