import ast
import json
import sys
from contextlib import nullcontext
from pathlib import Path

import nbformat
import numpy as np
import pytest
from jupyter_client.manager import run_kernel
from papermill import PapermillExecutionError, cli

from nlpca_tools.run.execute import NotebookError, execute

CHECK = "from nlpca_lib.parameters import check_parameters\ncheck_parameters()"


def printed(notebook):
    return "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", []))


def test_a_long_cell_moves_the_bar_and_leaves_no_output(write_notebook, capsys):
    source = "from nlpca_lib.progress import announce\nassert list(announce('ab')) == ['a', 'b']"
    executed = execute(write_notebook("long.ipynb", source), None, progress=True)
    shown = capsys.readouterr().err
    assert shown.index("fit 1 of 2") < shown.index("fit 2 of 2")
    assert executed.cells[-1].outputs == []


@pytest.mark.parametrize("kernel", ["not-installed", None])
def test_values_arrive_as_meant_in_the_callers_python(write_notebook, tmp_path, monkeypatch, kernel):
    decoy = tmp_path / "jupyter/kernels/python3/kernel.json"
    decoy.parent.mkdir(parents=True)
    decoy.write_text(json.dumps({"argv": ["false"], "display_name": "other", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    text = 'a "b" \'c\' \\n {seed} $HOME é😀\n"; raise SystemExit #'
    notebook = write_notebook(
        "odd {name}.ipynb",
        "import os, sys\nprint([seed, text, sizes, path, sys.prefix, os.environ['OPENBLAS_NUM_THREADS']])",
        parameters="seed = 0\ntext = ''\nsizes = [1]\npath = ''",
        kernel=kernel,
    )
    given = {"seed": np.int64(3), "text": text, "sizes": (4, 5), "path": Path("a.csv")}
    execute(notebook, tmp_path / "out {x}.ipynb", given)
    arrived = ast.literal_eval(printed(nbformat.read(tmp_path / "out {x}.ipynb", 4)))
    assert arrived == [3, text, [4, 5], "a.csv", sys.prefix, "1"]


def test_a_failure_names_the_notebook_and_cell_and_keeps_the_output(write_notebook, tmp_path):
    notebook = write_notebook("broken.ipynb", "print('before')", "x = 1 / seed", "print('after')")
    with pytest.raises(NotebookError, match=r"broken\.ipynb failed in cell \[3\] \(x = 1 / seed\): ZeroDiv"):
        execute(notebook, tmp_path / "out.ipynb")
    assert printed(nbformat.read(tmp_path / "out.ipynb", 4)) == "before\n"


def test_bad_input_is_refused_before_a_kernel_starts(write_notebook, tmp_path):
    with pytest.raises(ValueError, match="Did you mean 'seed'"):
        execute(write_notebook("a.ipynb"), tmp_path / "out.ipynb", {"sed": 1})
    with pytest.raises(ValueError, match="no cell tagged 'parameters'"):
        execute(write_notebook("b.ipynb", parameters=None), tmp_path / "out.ipynb", {"seed": 1})
    (tmp_path / "c.ipynb").write_text("{")
    with pytest.raises(ValueError, match="not a Jupyter notebook"):
        execute(tmp_path / "c.ipynb", tmp_path / "out.ipynb")
    assert not (tmp_path / "out.ipynb").exists()


@pytest.mark.slow
def test_many_interact_cells_do_not_stall_and_keep_their_output(write_notebook):
    cells = [f"interact(lambda x: print('square', x * x), x=(0, {2 * n}));" for n in range(1, 201)]
    executed = execute(
        write_notebook("a.ipynb", "from ipywidgets import interact", *cells), None, timeout=300
    )
    assert "square 40000" in json.dumps(executed.metadata.widgets)


@pytest.mark.slow
def test_a_dead_kernel_is_a_failure(write_notebook):
    with pytest.raises(NotebookError, match=r"cell \[2\].*Kernel died"):
        execute(write_notebook("a.ipynb", "import os; os._exit(1)"), None)


@pytest.mark.slow
def test_the_time_limit_covers_the_whole_notebook(write_notebook):
    with pytest.raises(NotebookError, match="time limit of 2 s"):
        execute(write_notebook("a.ipynb", *["import time; time.sleep(0.2)"] * 100), None, timeout=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tagged", "given", "message"),
    [
        (True, ["sead", "1"], "Did you mean 'seed'"),
        (True, ["flag", "false"], "Parameter 'flag' must be bool"),
        (False, ["seed", "1"], "no cell tagged 'parameters'"),
        (True, ["seed", "1"], None),
    ],
)
def test_plain_papermill_fails_early_on_a_mistake(
    write_notebook, tmp_path, monkeypatch, tagged, given, message
):
    defaults = "seed = 0\nflag = True"
    notebook = write_notebook(
        "a.ipynb", *[defaults] * (not tagged), CHECK, parameters=defaults if tagged else None
    )
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "1")
    monkeypatch.setattr(sys, "path", [*sys.path])  # the command adds to it
    with pytest.raises(PapermillExecutionError, match=message) if message else nullcontext():
        cli.papermill([str(notebook), str(tmp_path / "out.ipynb"), "-p", *given], standalone_mode=False)


def test_a_kernel_is_not_shadowed_by_the_users_files_and_closes_what_was_left_open(write_notebook, tmp_path):
    (tmp_path / "zmq.py").write_text("raise SystemExit")
    (tmp_path / "mine.py").write_text("log = open('log.txt', 'w')")
    source = "import mine\nnotes = open('notes.txt', 'w')\nnotes.write('kept'), mine.log.write('kept')"
    execute(write_notebook("a.ipynb", source), None, cwd=tmp_path)
    assert [(tmp_path / name).read_text() for name in ("log.txt", "notes.txt")] == ["kept", "kept"]


def test_a_reader_may_add_names_of_their_own():
    with run_kernel() as kernel:

        def status(source, allow_stdin=True):
            return kernel.execute(source, allow_stdin=allow_stdin, reply=True, timeout=120)["content"][
                "status"
            ]

        assert [status(cell) for cell in ("seed = 0", "# Parameters\nmine = 'x'", CHECK)] == ["ok"] * 3
        assert status(CHECK, allow_stdin=False) == "error"


def test_a_notebook_that_asks_for_it_keeps_no_folder(write_notebook, tmp_path):
    (data := tmp_path / "Mrs Alder" / "visits.csv").parent.mkdir()
    data.touch()
    notebook = write_notebook("private.ipynb", "open(data).close()", parameters="data = ''\nlabel = ''")
    content = nbformat.read(notebook, 4)
    content.cells[1].metadata.tags.append("hide-folders")
    execute(notebook, tmp_path / "run.ipynb", {"data": data, "label": "FEV1/FVC"}, content=content)
    stored = nbformat.read(tmp_path / "run.ipynb", 4)
    assert "Alder" not in nbformat.writes(stored)
    assert stored.metadata.papermill.parameters == {"data": "visits.csv", "label": "FEV1/FVC"}
    assert 'data = "visits.csv"' in stored.cells[2].source
