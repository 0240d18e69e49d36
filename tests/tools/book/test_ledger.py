import contextlib
import shutil
from unittest import mock

import nbformat
import pandas as pd
import pytest

from nlpca_lib import paths
from nlpca_lib.results import recorded
from nlpca_lib.studies import claims
from nlpca_tools.book import ledger, paper
from nlpca_tools.main import main
from nlpca_tools.run.chapters import read_notebook
from nlpca_tools.run.execute import _prepare, execute

LEDGER = "15_what_held_up.ipynb"
CLAIM = """\
from nlpca_lib.display.claims import show_claim
from nlpca_lib.studies.claims import Claim
words = dict(claim="It works", published="yes", rule="None.", evidence="None.", verdict="reproduced")
show_claim(Claim(id="landi-made-up", measured=f"seed {seed}, pima {pima}", **words))"""


def in_process(notebook, output, parameters=None, cwd=".", **_):
    """Stands in for `execute` where the kernel is not the point. Of the outputs it keeps only the records."""
    executed, names = _prepare(notebook, read_notebook(notebook), parameters or {}), {}
    for cell in (cell for cell in executed.cells if cell.cell_type == "code"):
        with (
            contextlib.chdir(cwd),
            mock.patch("nlpca_lib.display.start_chapter"),
            mock.patch("IPython.display.publish_display_data") as publish,
        ):
            exec(cell.source, names)
        cell.outputs = [
            nbformat.v4.new_output("display_data", metadata=call.args[1]) for call in publish.mock_calls
        ]
    return executed


@pytest.fixture
def experiment(write_notebook, tmp_path, monkeypatch):
    """The real chapter 15 beside one small chapter with a claim, for this process and for its kernels."""
    path = write_notebook("notebooks/12_small.ipynb", CLAIM, parameters="seed = 0\npima: str = None")
    notebook = nbformat.read(path, 4)
    notebook.cells.insert(-1, nbformat.v4.new_markdown_cell("## Earlier\n\n## Does it work?\n\nWe ask."))
    nbformat.write(notebook, path)
    page = nbformat.read(shutil.copy(paths.NOTEBOOKS / LEDGER, path.parent), 4)
    redirect = (
        f"import pathlib, nlpca_lib.paths\nnlpca_lib.paths.NOTEBOOKS = pathlib.Path({str(path.parent)!r})\n"
    )
    imports = [cell for cell in page.cells if cell.cell_type == "code"][1]
    imports.source = redirect + imports.source
    nbformat.write(page, path.with_name(LEDGER))
    monkeypatch.setattr(paths, "NOTEBOOKS", path.parent)
    for module in ledger, paper:
        monkeypatch.setattr(module, "execute", in_process)
    return path


def test_a_claim_links_to_its_heading_and_a_run_with_other_parameters_is_refused(experiment, tmp_path):
    nbformat.write(in_process(experiment, None, {"seed": 3}), tmp_path / experiment.name)
    found = ledger.gather_claims({"seed": 3, "n_null": 9}, tmp_path).iloc[0]
    assert (found["measured"], found["link"]) == ("seed 3, pima None", "12_small.ipynb#Does-it-work?")
    with pytest.raises(ValueError, match="was run with seed = 3, and the ledger needs 0"):
        ledger.gather_claims({"seed": 0}, tmp_path)


@pytest.mark.parametrize(
    ("run", "parameters"),
    [
        pytest.param(execute, {"seed": 1}, marks=pytest.mark.slow),  # one kernel starts another
        (in_process, {"pima": "mine.csv"}),
        (in_process, {"shuffles": 3}),
        (in_process, {"recompute": True}),
    ],
)
def test_the_ledger_computes_the_claims_for_any_changed_parameter(experiment, run, parameters):
    rows = recorded(run(experiment.with_name(LEDGER), None, parameters))["claims"]
    expected = "seed {seed}, pima {pima}".format_map({"seed": 0, "pima": None} | parameters)
    assert rows[["measured", "source"]].to_numpy().tolist() == [[expected, "computed"]]


def test_the_ledger_labels_the_recorded_claims(experiment):
    rows = recorded(in_process(experiment.with_name(LEDGER), None))["results"]
    assert rows["source"].str.startswith("recorded").all()


def test_asking_for_the_ledger_runs_its_experiments_in_the_same_run(experiment, tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "build_book", lambda _, out: out)
    for seed in "5", "6":
        assert main(["paper", "15", "--seed", seed, "--out", str(tmp_path / "out")]) == 0
        assert pd.read_csv(tmp_path / "out/claims.csv")["measured"].tolist() == [f"seed {seed}, pima None"]


def test_refreshing_a_chapter_replaces_its_own_rows_alone(experiment, tmp_path, monkeypatch):
    stored = claims.load_ledger()[:2].assign(link=["12_small.ipynb#Gone", "07_other.ipynb#Kept"])
    for module in claims, ledger:
        monkeypatch.setattr(module, "LEDGER_FILE", tmp_path / "claims.csv")
    stored.to_csv(tmp_path / "claims.csv", index=False)
    assert main(["paper", "--refresh", "12"]) == 0
    assert claims.load_ledger()["link"].tolist() == ["07_other.ipynb#Kept", "12_small.ipynb#Does-it-work?"]


def test_each_recorded_row_is_what_its_chapter_shows_below_that_heading():
    shown = {}
    for chapter in ledger.claim_chapters():
        for cell in nbformat.read(chapter, 4).cells:
            for line in cell.source.splitlines() if cell.cell_type == "markdown" else []:
                if line.startswith("#"):
                    link = f"{chapter.name}#{line.lstrip('# ').replace(' ', '-')}"
            for output in cell.get("outputs", []):
                shown[link] = shown.get(link, "") + output.get("data", {}).get("text/markdown", "")
    rows = claims.load_ledger()
    assert "".join(shown.values()).count("**Claim: ") == len(rows)
    for row in rows.itertuples():
        assert f"{row.claim}.** Verdict: **{row.verdict}**" in shown[row.link]
        assert row.measured in shown[row.link]
