"""A submission tries files and a loopback listener that the test has made, and reports what it reached."""

import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from nlpca_lib import paths
from nlpca_tools.course.sandbox import TMPFS_BYTES, find_sandbox

needs_bubblewrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")
TRIES = """
import os, pathlib, socket
import nlpca_lib
from nlpca_lib import paths
def attempt(name, work):
    try:
        work()
        print(f"could-{name}.")
    except (OSError, KeyError):
        print(f"could-not-{name}.")
"""


def hand_in_attempts(course, port):
    """Returns the names of what only the sandbox prevents."""
    other = course.hand_in("bob", "sums")
    other.write_text("private")  # and no notebook, which would cost kernels
    course.out.mkdir()
    (course.out / "notes.txt").write_text("private")
    read = "pathlib.Path({!r}).read_bytes()".format
    prevented = {
        "read-another": read(str(other)),
        "read-the-marks-folder": read(str(course.out / "notes.txt")),
        "read-the-source": read(str(course.source / "sums.ipynb")),
        "read-a-held-back-file": read("key.py"),
        "read-our-solutions": "(paths.NOTEBOOKS / 'assignments/1_pca_lda.ipynb').read_bytes()",
        "read-a-variable": "os.environ['MADE_UP_TOKEN']",
        "write-outside": f"open({str(course.out / 'forged.txt')!r}, 'w').close()",
        "connect": f"socket.create_connection(('127.0.0.1', {port}), 5).close()",
    }
    allowed = {
        "write-here": "open('mine.txt', 'w').close()",
        "load-data": "nlpca_lib.load_dataset('thyroid')",
    }
    tries = "".join(f"attempt({name!r}, lambda: {work})\n" for name, work in (prevented | allowed).items())
    (course.source / "key.py").write_text("# BEGIN SOLUTION")
    course.hand_in("ann", "sums", answers={"double": f"{{}}\n{TRIES}{tries}"})
    path = course.source / "sums.ipynb"
    path.write_text(path.read_text().replace('"cpu_seconds": 1', '"cpu_seconds": 30'))
    return list(prevented)


@pytest.fixture
def port(monkeypatch):
    monkeypatch.setenv("MADE_UP_TOKEN", "made up")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


def assert_outcome(course, prevented, outcome):
    page = course.feedback("ann", "sums")
    expected = ["could-write-here.", "could-load-data.", *(f"{outcome}-{name}." for name in prevented)]
    assert [each for each in expected if each not in page] == []
    assert (course.out / "forged.txt").exists() == (outcome == "could")


@pytest.mark.slow
@needs_bubblewrap
@pytest.mark.parametrize(("sandbox", "outcome"), [(True, "could-not"), (False, "could")])
def test_a_submission_reaches_nothing_outside_its_box(small, port, sandbox, outcome):
    prevented = hand_in_attempts(small, port)
    assert small.grade(sandbox=sandbox).auto_score.tolist() == [5, 0]
    assert_outcome(small, prevented, outcome)


@pytest.mark.slow
@needs_bubblewrap
def test_the_solutions_in_an_installed_wheel_are_hidden(small, port, installed, tmp_path):
    prevented = hand_in_attempts(small, port)
    # That environment has no nbgrader, so it borrows this one's, behind its own packages.
    own = next(installed.parent.glob("lib/*/site-packages"))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(own), sysconfig.get_path("purelib")])}
    command = [installed / "nlpca", "course", "grade", "submitted", "--source", "source"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert list(own.glob("nlpca_lib/bundled/notebooks/assignments/*.ipynb"))
    assert_outcome(small, prevented, "could-not")


@needs_bubblewrap
def test_private_places_are_covered_even_inside_what_python_needs(tmp_path, monkeypatch):
    prefix, library = tmp_path / "environment", tmp_path / "library"
    hidden = [prefix / "class/marks.csv", prefix / "Grades.csv", library / ".git/HEAD"]
    visible = [prefix / "module.py", library / "module.py"]
    for path in hidden + visible:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("words")
    monkeypatch.setattr(sys, "base_prefix", str(prefix))
    monkeypatch.setattr(sys, "path", [*sys.path, str(library), str(Path(os.__file__).parents[2])])
    box = find_sandbox([prefix / "class", prefix / "Grades.csv"])
    assert box

    def can_read(path):
        return bool(subprocess.run([*box, "cat", path], capture_output=True).stdout)

    assert list(filter(can_read, hidden + visible)) == visible
    checkout = paths.NOTEBOOKS.parent
    kept = [checkout / ".git", checkout / ".git/HEAD", Path(__file__), *paths.NOTEBOOKS.glob("assignments/*")]
    assert list(filter(can_read, kept)) == []
    assert subprocess.run([*box, "test", "-w", Path(paths.__file__)]).returncode == 1


@needs_bubblewrap
@pytest.mark.skipif("--size" not in subprocess.getoutput("bwrap --help"), reason="bubblewrap is before 0.7")
def test_every_folder_in_memory_that_can_be_written_has_a_size_limit():
    box = find_sandbox([])
    mounts = subprocess.check_output([*box, "--remount-ro", "/", "cat", "/proc/mounts"], text=True)
    writable = dict(re.findall(r"(?m)^tmpfs (\S+) tmpfs (rw\S*)", mounts))
    devices = {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}
    assert {"/tmp", "/dev/shm"} <= writable.keys()
    assert {place for place in writable if f"size={TMPFS_BYTES // 1024}k" not in writable[place]} <= devices


def test_a_machine_with_no_sandbox_is_told_in_one_line(monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    assert find_sandbox([]) == []
    assert capsys.readouterr().out.count("\n") == 1


@pytest.mark.slow
@needs_bubblewrap
def test_a_source_that_needs_what_the_box_hides_stops_the_grading(small, tmp_path):
    (tmp_path / "two.txt").write_text("2")
    path = small.source / "sums.ipynb"
    path.write_text(path.read_text().replace("== 2\\n", f"== int(open('{tmp_path}/two.txt').read())\\n"))
    course = type(small)(tmp_path, small.source)
    course.hand_in("ann", "sums")
    with pytest.raises(ValueError, match="--no-sandbox"):
        course.grade()
    assert course.grade(sandbox=False).auto_score["ann"] == 5
