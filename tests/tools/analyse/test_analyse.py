import argparse
import re
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image

from nlpca_lib.parameters import declared_parameters
from nlpca_lib.paths import NOTEBOOKS
from nlpca_tools.analyse import command
from nlpca_tools.analyse.arguments import add_command
from nlpca_tools.main import main
from nlpca_tools.run.files import Output

MARKUP = "<script>alert(1)</script> $x^$ *a*"
HOME = "ward é {1}.csv"


@pytest.fixture
def table(ward):
    return ward / HOME


@pytest.mark.slow
def test_a_refusal_is_one_line_and_writes_nothing(table, tmp_path, capsys):
    for file, cause in (table.with_suffix(".tsv"), "no file"), (table, "no column"):
        assert main(["analyse", str(file), "--label", "kind", "--out", str(tmp_path / "out")])
        assert cause in capsys.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_the_input_is_never_overwritten(table, tmp_path):
    with pytest.raises(ValueError, match=r"would overwrite .* with --out"):
        command.analyse(tmp_path, data=table, new=Path(shutil.copy(table, tmp_path / "scores.csv")))
    with pytest.raises(ValueError, match="would overwrite"):
        command.analyse(tmp_path, data=table.rename(tmp_path / "results.csv"))


def test_an_interrupted_run_leaves_the_earlier_report(table, tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(command, "execute", interrupt)
    out = tmp_path / "out"
    earlier = "<p>an earlier report</p>"
    Output(out).write({"report.html": earlier})
    with pytest.raises(KeyboardInterrupt):
        command.analyse(out, data=table)
    assert [file.read_text(encoding="utf-8") for file in out.glob("[!.]*")] == [earlier]


def test_no_edit_is_lost_and_a_rerun_leaves_no_stale_file(table, tmp_path, monkeypatch):
    out, files = tmp_path / "out", dict.fromkeys(command.OUTPUTS, "new")
    out.mkdir()
    earlier = dict.fromkeys(command.OUTPUTS, "my notes")
    for name, text in earlier.items():
        (out / name).write_text(text)
    occasional = dict.fromkeys([*command.OCCASIONAL, "figures/new_calibration.pdf"], "new")
    runs = iter([files | occasional, files])
    monkeypatch.setattr(command, "_run_template", lambda *_: (next(runs), "The answer"))

    command.analyse(out, data=table)
    assert {file.name: file.read_text() for file in (out / "kept-1").iterdir()} == earlier
    (out / "new_scores.csv").write_text("my notes")
    command.analyse(out, data=table)
    assert (out / "new_scores.csv").read_text() == "my notes"
    assert [name for name in occasional if (out / name).exists()] == ["new_scores.csv"]


def test_the_chapter_and_the_template_take_every_option_of_the_command():
    commands = argparse.ArgumentParser().add_subparsers()
    add_command(commands)
    options = vars(commands.choices["analyse"].parse_args(["file"])).keys() - {"run"}
    for notebook in (command.TEMPLATE, NOTEBOOKS / "17_your_data.ipynb"):
        declared = declared_parameters(nbformat.read(notebook, 4))
        assert declared.keys() == options
        assert all(declared[name].accepts("age") for name in ("adjust", "drop", "group"))


def read_all(folder):
    files = (
        file for file in folder.rglob("*") if file.is_file() and ".nlpca" not in str(file.relative_to(folder))
    )
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def assert_is_a_whole_report(out, ward, monkeypatch, drawn, has_new=False):
    figures = {f"figures/{name}.{kind}" for name in drawn for kind in ("pdf", "png")}
    others = {"figures/captions.md", "private_key.csv", *(["new_scores.csv"] if has_new else [])}
    assert set(read_all(out)) == {*command.OUTPUTS, *figures, *others}
    captions = (out / "figures/captions.md").read_text(encoding="utf-8")
    assert set(re.findall(r"(?m)^\*\*(\w+)\.\*\* \w", captions)) == set(drawn)
    assert captions.count("residuals") == len(drawn)
    assert Image.open(out / "figures/map.png").info["dpi"] == pytest.approx((300, 300), abs=0.01)

    page = (out / "report.html").read_text(encoding="utf-8")
    assert re.search("<h2[^>]*>([^<]*)", page)[1] == "The answer"
    assert page.count("<img") == len(drawn)
    assert ("Class by class" in page) == ("grid" in drawn)
    assert ("The new file" in page) == has_new
    assert "&lt;script&gt;" in page
    assert not re.search(r'<script|<link|src="(?!data:)|<em>a</em>|Exercises|=</code>', page)
    assert pd.read_csv(out / "scores.csv").ID.tolist() == list(range(7001, 7061))

    code = nbformat.read(out / "report.ipynb", 4).cells[-2].outputs[-1].data["text/markdown"]
    monkeypatch.chdir(ward)
    with pytest.warns(UserWarning, match="one that the training rows have"):
        exec(code.removeprefix("```python").removesuffix("```"), space := {})
    assert len(space["new_rows"]) == 60


def visits(seed, names):
    """Three simulated visits of each patient, whose label is random."""
    rng, patient = np.random.default_rng(seed), np.repeat(np.arange(len(names)), 3)
    rows = rng.normal(10, 1, (len(names), 4))[patient] + rng.normal(0, 0.1, (len(patient), 4))
    frame = pd.DataFrame(rows.round(2), columns=["age", "b", MARKUP, "d"])
    frame["=class"] = rng.permutation(["=1+1", MARKUP] * (len(names) // 2))[patient]
    frame.loc[3, "=class"] = None
    nurse = rng.choice([f"Nurse Quill {letter}" for letter in "ABCDEF"], len(patient))
    return frame.assign(Wer=np.array(names)[patient], nurse=nurse, ID=frame.index + 7001)


@pytest.fixture
def ward(tmp_path):
    (folder := tmp_path / "Ward of Dr Quill").mkdir()
    names = [f"Quill{first}{second}" for first in "abcdefghij" for second in "wxyz"]
    visits(0, names[:20]).to_csv(folder / HOME, index=False)
    away = visits(1, names[20:])
    away.assign(b=away.b * 38.67).to_csv(folder / "away.csv", index=False)
    return folder


@pytest.mark.slow
def test_it_asks_then_names_nobody_and_neither_a_new_file_nor_the_cores_change_the_fit(
    ward, tmp_path, capsys, monkeypatch
):
    def run(out, *more):
        words = ["analyse", ward / HOME, "--label", "=CLASS", "--adjust", "age", "--out", tmp_path / out]
        return main(list(map(str, [*words, *more]))), read_all(tmp_path / out)

    assert run("asks") == (1, {})
    assert "--group Wer" in (question := capsys.readouterr().err)
    assert "--group none" in question
    assert run("units", "--group", "Wer", "--new", ward / "away.csv") == (1, {})
    assert "--same-units" in capsys.readouterr().err

    _, alone = run("alone", "--group", "Wer", "--jobs", 1)
    assert "Nothing was found" in (said := capsys.readouterr().out)
    assert "20 patients" in said
    drawn = ["curve", "variables", "map", "grid", "calibration"]
    assert_is_a_whole_report(tmp_path / "alone", ward, monkeypatch, drawn)
    capsys.readouterr()  # the refitting code prints
    scores, results = (pd.read_csv(tmp_path / "alone" / name) for name in ("scores.csv", "results.csv"))
    assert set(scores.predicted) == {"'=1+1", MARKUP}
    assert "'=class" in scores
    assert " ".join(results) == (
        "reduction classifier dimension width accuracy accuracy_low accuracy_high balanced_accuracy "
        "balanced_accuracy_low balanced_accuracy_high"
    )
    assert len(results.dropna(subset=["reduction", "classifier", "accuracy", "balanced_accuracy"])) == 35

    _, both = run("both", "--group", "Wer", "--jobs", 2, "--new", ward / "away.csv", "--same-units", "b")
    assert capsys.readouterr().out.startswith("In the new file, b")
    changed = {name for name in alone if alone[name] != both[name]}
    assert changed == {"methods.md", "report.html", "report.ipynb", "figures/captions.md"}
    private = {name for name, content in both.items() if b"Quill" in content}
    assert private == {"scores.csv", "new_scores.csv", "private_key.csv"}
    assert b"External validation" in both["report.html"]


@pytest.mark.slow
def test_a_sweep_of_the_chapter_names_nobody_and_can_write_the_report(ward, tmp_path, monkeypatch):
    parameters = {"data": str(ward / HOME), "new": str(ward / "away.csv"), "out": str(tmp_path / "out")}
    parameters |= {"adjust": "age", "drop": "d", "same_units": "b", "group": "Wer"}
    sweep = {"notebook": "17_your_data", "parameters": parameters, "grid": {"seed": [0]}}
    (tmp_path / "sweep.yml").write_text(yaml.safe_dump(sweep))
    assert main(["batch", str(tmp_path / "sweep.yml"), "--out", str(tmp_path / "sweep")]) == 0
    runs = read_all(tmp_path / "sweep/runs")
    assert runs
    assert not any(b"Quill" in content for content in runs.values())
    gathered, written = (pd.read_csv(tmp_path / folder / "results.csv") for folder in ("sweep", "out"))
    np.testing.assert_allclose(gathered.variance_kept, written.variance_kept)
    assert_is_a_whole_report(tmp_path / "out", ward, monkeypatch, ["curve", "variables", "map"], has_new=True)
