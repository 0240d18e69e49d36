import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nlpca_lib.datasets.catalogue import load_catalogue
from nlpca_lib.paths import NOTEBOOKS
from nlpca_tools.batch.plan import plan
from nlpca_tools.batch.sweep import read_sweep

DEFAULTS = "seed = 0\nrate = 0.1\nflag = True\ntext = ''\nsizes = [1]\nlabel: str | None = 'y'\ndata = ''"


@pytest.fixture
def sweep(write_notebook, tmp_path):
    write_notebook("mine.ipynb", parameters=DEFAULTS)

    def read(text):
        (tmp_path / "sweep.yml").write_text(f"notebook: mine.ipynb\n{text}", encoding="utf-8")
        return read_sweep(tmp_path / "sweep.yml")

    return read


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("rate: 1e-3", 0.001),
        ("rate: -2.5E+2", -250.0),
        ("flag: false", False),
        ("flag: no", False),
        ("text: no", "no"),
        ("text: 007", "007"),
        ("text: 1_2", "1_2"),
        ("text: 1:30", "1:30"),
        ("text: 2024-01-31", "2024-01-31"),
        ("text: '1e-3'", "1e-3"),
        ("text: =", "="),
        ("sizes: [4, 5]", [4, 5]),
        ("label: null", None),
    ],
)
def test_values_are_read_as_meant(sweep, line, meant):
    [value] = sweep(f"parameters:\n  {line}").parameters.values()
    assert (value, type(value)) == (meant, type(meant))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid: {sede: [1]}", "Did you mean 'seed'"),
        ("gird: {seed: [1]}", "Did you mean 'grid'"),
        ("grid: {seed: [1, two]}", "'seed' must be int; got 'two'"),
        ("grid: {seed: 3}", "needs a list"),
        ("grid: {seed: []}", "needs a list"),
        ("grid: {seed: [1, 1]}", "repeats a value"),
        ("grid: [seed]", "grid must be a mapping"),
        ("grid: {seed: [1], seed: [2]}", "'seed' is given twice"),
        ("grid: {seed: [1]}\nparameters: {seed: 2}", "in both"),
        ("grid: {seed: range(1000000000)}", "the limit is 20,000"),
        ("parameters: {text: 2020}", "quote it"),
        ("timeout: 0", "positive number"),
        ("outputs: [txet]", "Did you mean 'text'"),
        ("grid: {seed: [1", "line 2"),
    ],
)
def test_a_mistake_is_named(sweep, text, message):
    with pytest.raises(ValueError, match=message):
        sweep(text)


@pytest.mark.parametrize("name", ["12_fair_test", "09_fair_test", "fair_test", "12_fair_test.ipynb"])
def test_a_chapter_is_found_by_its_name_whatever_its_number(write_notebook, tmp_path, name):
    write_notebook("09_fair_test.ipynb")
    write_notebook("12_bilgin_claims.ipynb")
    (tmp_path / "sweep.yml").write_text(f"notebook: {name}")
    assert read_sweep(tmp_path / "sweep.yml").notebook.name == "09_fair_test.ipynb"


@pytest.mark.parametrize("number", ["09", "'12'"])
def test_a_number_that_has_meant_two_chapters_is_refused(tmp_path, number):
    (tmp_path / "sweep.yml").write_text(f"notebook: {number}")
    with pytest.raises(ValueError, match="write a name"):
        read_sweep(tmp_path / "sweep.yml")


def test_the_grid_is_every_combination_in_order(sweep):
    points = sweep("grid: {flag: [true, false], seed: 'range(1, 3)'}").points()
    assert [tuple(point.values()) for point in points] == [(True, 1), (True, 2), (False, 1), (False, 2)]


def test_files_and_folders_that_a_run_reads_are_checksummed(sweep, tmp_path):
    (tmp_path / "survey").mkdir()
    for name in ("survey/a.csv", "helper.py", "log.txt"):
        (tmp_path / name).write_text("abc")
    text = "parameters: {data: survey, text: log.txt, label: .}\ninputs: [helper.py]\noutputs: [text]"
    [run] = plan(sweep(text), tmp_path / "out")
    sha256_of_abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    assert run.files == {"survey/a.csv": sha256_of_abc, "helper.py": sha256_of_abc}
    with pytest.raises(ValueError, match="names no file"):
        plan(sweep("inputs: [absent.py]"), tmp_path / "out")


@settings(derandomize=True, deadline=None, max_examples=15, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text(st.characters(max_codepoint=0x2FF)), max_size=4))
def test_awkward_values_give_distinct_safe_run_names(sweep, tmp_path, texts):
    texts = list({*texts, "a/b", "a b", "A B", "../..", "~5", "x" * 5000})
    runs = plan(sweep(f"grid: {json.dumps({'text': texts})}"), tmp_path / "out")
    assert [run.parameters["text"] for run in runs] == texts
    assert len({run.name.lower() for run in runs}) == len(texts)
    assert all(len(run.name) < 100 and run.name.isascii() and "/" not in run.name for run in runs)


def test_shipped_stands_for_every_table_of_the_open_study(tmp_path):
    (tmp_path / "s.yml").write_text("notebook: open_study\ngrid: {table: [shipped, {file: a.csv, label: y}]}")
    assert read_sweep(tmp_path / "s.yml").grid["table"] == [
        *load_catalogue(),
        {"file": "a.csv", "label": "y"},
    ]


@pytest.mark.parametrize("notebook", sorted(NOTEBOOKS.glob("sweeps/*.ipynb")), ids=lambda path: path.stem)
def test_each_of_our_sweep_notebooks_is_found_by_its_name(tmp_path, notebook):
    (tmp_path / "s.yml").write_text(f"notebook: {notebook.stem}")
    assert read_sweep(tmp_path / "s.yml").notebook == notebook


def test_shipped_is_plain_text_unless_the_default_is_a_shipped_table(write_notebook, tmp_path):
    write_notebook("mine.ipynb", parameters="table = 'orders'\ncohort = 'thyroid'")
    (tmp_path / "s.yml").write_text("notebook: mine.ipynb\ngrid: {table: [shipped], cohort: [shipped]}")
    assert read_sweep(tmp_path / "s.yml").grid == {"table": ["shipped"], "cohort": list(load_catalogue())}


@pytest.mark.parametrize("file", ["mine.py", "mine/models.py"])
def test_editing_a_module_that_an_import_path_names_makes_the_runs_stale(sweep, tmp_path, file):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    states = []
    for code in ("a = 1", "a = 2"):
        (tmp_path / file).write_text(code)
        [run] = plan(
            sweep("parameters: {text: mine.models.Reducer, label: sklearn.svm.SVC}"), tmp_path / "out"
        )
        assert list(run.files) == [file]
        states.append(run.state)
    assert states[0] != states[1]
