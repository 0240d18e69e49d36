import io
import re
import zipfile

import nbformat
import pytest
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_notebook
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from nlpca_tools.course.archives import files_in
from nlpca_tools.course.assignments import is_test, whole_text
from nlpca_tools.course.release import release


def test_student_copies_hold_no_solution_hidden_test_rubric_or_output(shipped, tmp_path):
    release(tmp_path / "release", check=False)
    assert len(shipped.assignments) == 6
    for name, assignment in shipped.assignments.items():
        (path,) = (tmp_path / "release" / name).iterdir()
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        assert assignment.max_score == 100
        for cell, original in zip(notebook.cells, assignment.source.cells, strict=True):
            assert not re.search("SOLUTION|HIDDEN TESTS|_reference|exercises.score", cell.source)
            assert not cell.get("outputs")
            assert not is_test(cell) or "exercises.check(" in cell.source
            for region in re.findall(r"BEGIN SOLUTION(.*?)END SOLUTION", original.source, re.S):
                assert max(region.splitlines(), key=len).strip() not in cell.source


def test_support_files_go_beside_the_notebook(small, tmp_path):
    (small.source / "sums").mkdir()
    (small.source / "sums" / "table.csv").write_text("a,b")
    release(tmp_path / "release", small.source, check=False)
    assert sorted(path.name for path in (tmp_path / "release" / "sums").iterdir()) == [
        "sums.ipynb",
        "table.csv",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("# END SOLUTION", "", "no end solution"),
        ('"test_square"', '"test_double"', "Duplicate grade id: test_double"),
        ('"cells"', '"rooms"', "not a Jupyter notebook"),
    ],
)
def test_a_faulty_source_is_named_and_nothing_is_released(small, tmp_path, old, new, message):
    path = small.source / "sums.ipynb"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ValueError, match=message):
        release(tmp_path / "release", small.source, check=False)
    assert not (tmp_path / "release").exists()


def test_sources_and_student_copies_are_kept_apart(small, tmp_path):
    with pytest.raises(ValueError, match="holds the source"):
        release(small.source, small.source)
    release(tmp_path / "release", small.source, check=False)
    with pytest.raises(ValueError, match="is a student copy"):
        release(tmp_path / "again", tmp_path / "release" / "sums")


def test_an_edited_copy_is_never_lost(small, tmp_path):
    for _ in range(2):
        release(tmp_path / "release", small.source, check=False)
    edited = tmp_path / "release" / "sums" / "sums.ipynb"
    edited.write_text("mine")
    release(tmp_path / "release", small.source, check=False)
    assert (tmp_path / "release/kept-1/sums/sums.ipynb").read_text() == "mine"


SCRIPT = "def double(x):\n    return 2 * x\n"


def pdf_of(text):
    figure = Figure()
    figure.text(0, 0.5, text)
    figure.savefig(file := io.BytesIO(), format="pdf")
    return file.getvalue()


def zip_of(name, text):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
    return file.getvalue()


def test_a_file_that_holds_a_solution_is_held_back(small, tmp_path, capsys):
    source = nbformat.read(small.source / "sums.ipynb", 4)
    secret = {
        "scripts/sums.py": "\n# %%\n".join(cell.source for cell in source.cells).encode(),
        "sums/answers.py": SCRIPT.replace(" * ", "*").encode(),
        "sums.ipynb.bak": (small.source / "sums.ipynb").read_bytes(),
        "solved.ipynb": nbformat.writes(new_notebook(cells=[new_code_cell(SCRIPT)])).encode(),
        "export.html": highlight(SCRIPT, PythonLexer(), HtmlFormatter()).encode(),
        "answers.pdf": pdf_of(SCRIPT),
        "answers.txt": SCRIPT.encode("utf-16"),
        "old.zip": zip_of("answers.py", SCRIPT),
        "tests.docx": zip_of("word/document.xml", "<t>assert double(4321)</t><t> == 8642</t>"),
    }
    innocent = {"helper.py": b"def twice(x):\n    return 2 * x", "data.bin": bytes(range(256)), "empty": b""}
    for name, content in (secret | innocent).items():
        (small.source / name).parent.mkdir(exist_ok=True)
        (small.source / name).write_bytes(content)
    release(tmp_path / "release", small.source, check=False)
    assert set(files_in(tmp_path / "release/sums")) == {"sums.ipynb", *innocent}
    said = capsys.readouterr().out
    assert all(name.removeprefix("sums/") in said.splitlines()[1] for name in secret)


def test_a_notebook_with_no_marks_goes_with_the_others_without_its_solutions(small, tmp_path):
    source = nbformat.read(small.source / "sums.ipynb", 4)
    nbformat.write(new_notebook(cells=source.cells[:1]), small.source / "tools.ipynb")
    release(tmp_path / "release", small.source, check=False)
    assert set(files_in(tmp_path / "release")) == {"sums/sums.ipynb", "sums/tools.ipynb"}
    assert "YOUR CODE HERE" in (tmp_path / "release/sums/tools.ipynb").read_text()


def test_a_source_that_loses_points_is_not_released(small, in_process, tmp_path):
    path = small.source / "sums.ipynb"
    path.write_text(path.read_text().replace("== 25", "== -25"))
    with pytest.raises(ValueError, match=r"lose points in test_square\."):
        release(tmp_path / "release", small.source)
    assert not (tmp_path / "release").exists()


def test_the_handouts_state_the_limits_that_the_grader_uses(shipped):
    for assignment in shipped.assignments.values():
        stated = "after {cpu_seconds} seconds of computing or {memory_gb} GB".format(**assignment.limits)
        assert stated in whole_text(assignment.released.cells)
