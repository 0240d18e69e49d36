import hashlib

import numpy as np
import pytest

from nlpca_lib import load_dataset
from nlpca_lib.datasets.catalogue import load_published
from nlpca_lib.paths import DATA

MADE_UP_PIMA = "1,100,70,20,0,30.5,0.5,25,0\n2,150,?,25,90,35.1,0.7,45,1\n0,90,60,0,50,22.0,0.2,21,0\n"


def test_every_shipped_file_matches_its_checksum():
    stated = {line.split()[1]: line.split()[0] for line in (DATA / "SHA256SUMS").read_text().splitlines()}
    files = [*DATA.glob("*.csv"), *DATA.glob("published/*.csv")]
    assert {
        f.relative_to(DATA).as_posix(): hashlib.sha256(f.read_bytes()).hexdigest() for f in files
    } == stated


@pytest.mark.parametrize(
    ("name", "shape", "classes", "gaps", "first_mean"),
    [
        ("thyroid", (215, 5), {"Normal": 150, "Hyper": 35, "Hypo": 30}, 0, 109.5953),
        ("wbcd", (699, 9), {"benign": 458, "malignant": 241}, 16, 4.4177),
        ("heart", (462, 9), {"control": 302, "CHD": 160}, 0, 138.3268),
    ],
)
def test_shipped_tables_have_their_known_figures(name, shape, classes, gaps, first_mean):
    X, y = load_dataset(name)
    assert X.shape == shape
    assert (X.dtypes == "float64").all()
    assert y.value_counts().to_dict() == classes
    assert X.isna().sum().sum() == gaps
    assert X.iloc[:, 0].mean() == pytest.approx(first_mean, abs=5e-5)


def test_published_cells_are_whole_counts_of_their_test_sets_but_for_one_value():
    cells = load_published("bilgin")
    test_rows = cells.dataset.map({"thyroid": 77, "wbcd": 244, "pima": 269})
    nearest = 100 * np.round(cells.accuracy / 100 * test_rows) / test_rows
    assert len(cells.drop_duplicates(["dataset", "reduction", "classifier"])) == 63
    assert set(cells.accuracy[(cells.accuracy - nearest).abs() > 0.011]) == {65.56}


@pytest.mark.parametrize("marks", [",.", ";,", "\t."])
@pytest.mark.parametrize("title", ["", "\ufeff", "My copy\n\n"])
@pytest.mark.parametrize("header", ["", "a,b,c,d,e,f,g,h,Outcome\n"])
def test_a_copy_of_pima_is_read_however_it_was_saved(tmp_path, header, title, marks):
    text = title + (header + MADE_UP_PIMA).translate(str.maketrans(",.", marks))
    (tmp_path / "own.csv").write_text(text, encoding="utf-8")
    X, y = load_dataset("pima", path=tmp_path / "own.csv")
    assert X.glucose.tolist() == [100, 150, 90]
    assert X.bmi.tolist() == [30.5, 35.1, 22]
    assert X.pressure.isna().tolist() == [False, True, False]
    assert y.tolist() == ["0", "1", "0"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,c\n4,5,6\n", "has 3 columns"),
        (MADE_UP_PIMA.replace("150", "high"), "Row 2"),
        (MADE_UP_PIMA.replace("45,1", "45,0"), "two outcomes"),
    ],
)
def test_another_layout_is_not_taken_for_pima(tmp_path, text, cause):
    (tmp_path / "own.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        load_dataset("pima", path=tmp_path / "own.csv")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["pima"], "your own copy"), (["iris"], "Choose from thyroid"), (["heart", "mine.csv"], "read_table")],
)
def test_a_wrong_request_names_the_remedy(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        load_dataset(*arguments)
