import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import nlpca_lib
from nlpca_lib.paths import NOTEBOOKS
from nlpca_tools.main import main
from nlpca_tools.run.chapters import chapters


def test_help_and_a_finished_sweep_import_nothing_slow():
    code = "import sys, nlpca_tools.main, nlpca_tools.batch.command; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pandas", "nbformat", "papermill", "matplotlib"} & set(loaded.split())


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["paper", "--jobs", "0"],
        ["paper", "--seed", "-1"],
        ["paper", "--sed", "1"],
        ["paper", "--refresh", "--pdf"],
        ["paper", "--article", "--pdf"],
        ["lab", "--port", "9000"],
        ["batch", "a.yml", "--timeout", "nan"],
        ["batch", "a.yml", "--timeout", "soon"],
        ["course"],
        ["batch", "a.yml", "--jobs", "2", "--scheduler", "x"],
    ],
)
def test_a_bad_command_line_is_refused(words):
    with pytest.raises(SystemExit, match="2"):
        main(words)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["batch", "absent.yml"], "absent.yml"),
        (["paper", "06_sum"], "Did you mean '06_som'"),
        (["paper", "--refresh", "--seed", "1"], "leave out --seed"),
        (["paper", "--article", "01"], "give it only --out"),
        (["lab", str(Path(nlpca_lib.__file__).parent / "mine")], "inside the nlpca_lib package"),
    ],
)
def test_a_mistake_is_one_line(words, message, capsys):
    assert main(words) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_lab_hides_the_solutions_of_a_checkout_and_yields_to_the_users_options(tmp_path, monkeypatch):
    launched = []
    application = SimpleNamespace(launch_instance=launched.append)
    monkeypatch.setitem(sys.modules, "jupyterlab.labapp", SimpleNamespace(LabApp=application))
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "1")
    assert main(["lab", str(NOTEBOOKS)]) == main(["lab", str(tmp_path), "--LabApp.default_url=/lab"]) == 0
    checkout, own = launched
    assert {
        "--ContentsManager.hide_globs=assignments",
        "--LabApp.default_url=/lab/tree/notebooks/00_overview.ipynb",
        f"--ServerApp.root_dir={NOTEBOOKS.resolve().parent}",  # which holds the manual
    } < {*checkout}
    assert own == [f"--ServerApp.root_dir={tmp_path.resolve()}", "--LabApp.default_url=/lab"]


def test_lab_copies_the_chapters_and_keeps_edits(tmp_path):
    first, second = chapters()[:2]
    assert main(["lab", str(tmp_path), "--copy-only"]) == 0
    (tmp_path / first.name).write_text("my edit")
    (tmp_path / second.name).unlink()
    assert main(["lab", str(tmp_path), "--copy-only"]) == 0
    assert (tmp_path / first.name).read_text() == "my edit"
    assert (tmp_path / second.name).read_bytes() == second.read_bytes().replace(b"../docs/", b"docs/")
    assert (tmp_path / "sweeps/small.yml").exists()
    assert not (tmp_path / "assignments").exists()  # they hold the solutions
