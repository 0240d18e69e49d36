import re
import subprocess
import sys
from pathlib import Path

import pytest

from nlpca_lib import paths
from nlpca_tools.main import main

LEDGER = """\
import pandas as pd
from nlpca_lib.results import record
record("claims", pd.DataFrame({"claim": ["it works"], "verdict": [f"verdict of seed {seed}"]}))"""
RESULTS = """\
import matplotlib.pyplot as plt
import pandas as pd
from nlpca_lib.display import explore, say, show, start_chapter, table
start_chapter()

def draw(width):
    figure, ax = plt.subplots(figsize=(3, 2))
    ax.plot([0, width])
    return figure
"""


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "notebooks")
    monkeypatch.setattr(paths, "DATA", tmp_path / "data")


def test_refreshing_twice_gives_the_same_bytes_and_no_path(write_notebook, tmp_path, capsys):
    noisy = (
        "import os, sys\nprint('a', flush=True)\nprint(os.getcwd(), file=sys.stderr, flush=True)\nprint('b')"
    )
    chapter = write_notebook("notebooks/15_what_held_up.ipynb", LEDGER, noisy, noisy)
    assert main(["paper", "--refresh"]) == 0
    first = chapter.read_text()
    assert main(["paper", "--refresh", "15"]) == 0
    assert chapter.read_text() == first
    assert '"a\\n"' in first and str(tmp_path) not in first
    assert str(tmp_path) in capsys.readouterr().err
    assert "verdict of seed 0" in (tmp_path / "data/recorded/claims.csv").read_text()


def test_refresh_keeps_an_edit_made_meanwhile(write_notebook, capsys):
    chapter = write_notebook("notebooks/01_a.ipynb", "with open('01_a.ipynb', 'a') as me: me.write('  ')")
    before = chapter.read_text()
    assert main(["paper", "--refresh"]) == 1
    assert chapter.read_text() == before + "  "
    assert "edited while it ran" in capsys.readouterr().err


def test_refresh_refuses_an_installed_package(monkeypatch, capsys):
    monkeypatch.setattr(paths, "NOTEBOOKS", Path(paths.__file__).parent / "bundled/notebooks")
    assert main(["paper", "--refresh"]) == 1
    assert "installed package" in capsys.readouterr().err


def test_a_readers_own_copy_is_not_overwritten(write_notebook, tmp_path, capsys):
    write_notebook("notebooks/01_a.ipynb")
    write_notebook("mine/01_a.ipynb", "my_edit = 1")
    assert main(["paper", "--out", str(tmp_path / "mine")]) == 1
    assert "would be lost" in capsys.readouterr().err


def test_an_edited_run_is_set_aside_before_its_chapter_runs_again(write_notebook, tmp_path):
    write_notebook("notebooks/01_a.ipynb", "1 / 0")
    assert main(["paper", "--out", str(tmp_path / "out")]) == 1
    run = tmp_path / "out/01_a.ipynb"
    notes = run.read_text(encoding="utf-8").replace("# 01_a", "# My notes")
    run.write_text(notes, encoding="utf-8")
    assert main(["paper", "--out", str(tmp_path / "out")]) == 1
    assert (tmp_path / "out/kept-1/01_a.ipynb").read_text(encoding="utf-8") == notes
    assert "ZeroDivisionError" in run.read_text(encoding="utf-8")


def test_the_ledger_stops_waiting_for_a_chapter_that_has_failed(write_notebook, tmp_path):
    write_notebook("notebooks/08_a.ipynb", "show_claim()")
    write_notebook("notebooks/15_what_held_up.ipynb", LEDGER, parameters="seed = 0\nruns = ''")
    assert main(["paper", "--out", str(tmp_path / "out"), "--jobs", "2"]) == 1
    assert [path.name for path in tmp_path.glob("out/*.ipynb")] == ["08_a.ipynb"]


def test_a_broken_plotting_function_fails_the_run(write_notebook, tmp_path, capsys):
    broken = "explore(lambda width: draw(1 // width), 'A line.', width=[0, 1, 2])"  # not at the still's value
    write_notebook("notebooks/01_a.ipynb", RESULTS, broken)
    assert main(["paper", "--out", str(tmp_path / "out")]) == 1
    assert "01_a.ipynb failed in cell [3] (explore(" in capsys.readouterr().err
    assert not (tmp_path / "out/html").exists()


@pytest.mark.slow
def test_the_overview_shows_this_runs_claims(write_notebook, tmp_path, capsys, without_manual):
    write_notebook("notebooks/15_what_held_up.ipynb", LEDGER, parameters="seed = 0\nruns = ''")
    overview = "print(open(claims).read())"
    write_notebook("notebooks/00_overview.ipynb", overview, parameters="seed = 0\nclaims = ''")
    with without_manual():
        assert main(["paper", "--out", str(tmp_path / "out"), "--seed", "7", "--jobs", "2"]) == 0
    book = Path(capsys.readouterr().out.splitlines()[-1])
    assert book == tmp_path / "out/html/index.html"
    page = book.read_text(encoding="utf-8")
    assert "verdict of seed 7" in page and str(tmp_path) not in page
    assert "verdict of seed 7" in (tmp_path / "out/claims.csv").read_text()


@pytest.mark.slow
def test_nbval_sees_an_altered_accuracy_but_not_another_figure_size(write_notebook):
    shown = [
        "print(100 * N / 8)",
        "say(f'Accuracy is {100 * N / 8}%.')",
        "table(pd.DataFrame({'a': [100 * N / 8]}))",
    ]
    chapter = write_notebook(
        "notebooks/01_a.ipynb",
        RESULTS,
        *(cell.replace("N", right) for right in "57" for cell in shown),
        "show(draw(1), 'A line.')\nexplore(draw, 'Lines.', width=[1, 2])",
    )
    assert main(["paper", "--refresh"]) == 0
    stored = chapter.read_text()
    assert "figsize=(3, 2)" in stored
    chapter.write_text(stored.replace("figsize=(3, 2)", "figsize=(5, 4)").replace("87.5", "87.6"))
    options = ["-v", "-p", "nlpca_tools", "--nbval", "--nbval-current-env"]  # -p spares a slow import
    command = [sys.executable, "-m", "pytest", *options, chapter.name]
    said = subprocess.run(command, cwd=chapter.parent, capture_output=True, text=True).stdout
    assert re.findall(r"Cell \d+ (PASSED|FAILED)", said) == 5 * ["PASSED"] + 3 * ["FAILED"] + ["PASSED"]
