import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from nlpca_lib import read_table
from nlpca_lib.datasets.tables import inspect_table, rows

PLAIN = "age,dose,Outcome\n61,1.5,ill\n47,-0.25,well\n55,1234.5,ill\n38,,well\n"
VALUES = [[61, 1.5], [47, -0.25], [55, 1234.5], [38, np.nan]]
CLASSES = ["ill", "well", "ill", "well"]
SEMICOLONS = PLAIN.replace(",", ";").replace(".", ",")


def assert_is_plain_table(table):
    assert list(table.X) == ["age", "dose"]
    assert_array_equal(table.X, VALUES)
    assert table.y.tolist() == CLASSES


def with_column(save, name, cells, **options):
    """A table of one ordinary measurement and the given column."""
    frame = pd.DataFrame({"x": np.sin(np.arange(len(cells))), name: cells})
    return inspect_table(save(frame.to_csv(index=False)), **options)


SAME_TABLE = {
    "plain": PLAIN,
    "byte-order mark": "\ufeff" + PLAIN,
    "Windows lines": PLAIN.replace("\n", "\r\n"),
    "tabs": PLAIN.replace(",", "\t"),
    "decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1234", "1.234"),
    "thousands spaces": SEMICOLONS.replace("1234", "1\u00a0234"),
    "thousands commas": PLAIN.replace("1234.5", '"1,234.5"'),
    "title": "Ward 3, spring\n\n" + PLAIN,
    "export details": "Year,2020\nSource,clinic\n" + PLAIN,
    "two header rows": "Measured,,Found\n" + PLAIN,
    "units": PLAIN.replace("Outcome\n", "Outcome\nyears,mg,\n"),
    "empty rows": PLAIN.replace("ill\n", "ill\n\n,,\n"),
    "total and remark": PLAIN + "Total,1235.75,\n* dose not recorded\n",
    "spaces": PLAIN.replace(",", " , "),
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "NA": PLAIN.replace(",,", ",NA,"),
    "question mark": PLAIN.replace(",,", ",?,"),
    "typographic minus": PLAIN.replace("-", "−"),
    "class spelt twice": PLAIN.replace("1234.5,ill", "1234.5,Ill."),
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(save, text):
    assert_is_plain_table(inspect_table(save(text), "OUTCOME"))
    assert_array_equal(inspect_table(save(text)).X[["age", "dose"]], VALUES)


def test_compressed_files_and_workbooks(save, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"about": ["made up"] * 30}).to_excel(book, sheet_name="Notes")
        pd.read_csv(save(PLAIN)).to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(PLAIN.encode()))
    with zipfile.ZipFile(tmp_path / "book.zip", "w") as archive:
        archive.write(tmp_path / "book.xlsx", "book.xlsx")
    for name in ["t.csv.gz", "book.zip", "book.xlsx"]:
        table = inspect_table(tmp_path / name, "outcome")
        assert_is_plain_table(table)
    assert table.row_numbers.tolist() == [4, 5, 6, 7]
    assert "'Data' was read, and not the 1 other" in table.notes[0]


def test_a_workbooks_numbers_are_not_regrouped_beside_decimal_commas(tmp_path):
    pd.DataFrame({"a": [1.234, 2.345], "b": ["1,5", "2,5"]}).to_excel(tmp_path / "t.xlsx", index=False)
    assert_array_equal(inspect_table(tmp_path / "t.xlsx").X, [[1.234, 1.5], [2.345, 2.5]])


def test_row_names_without_a_heading_do_not_shift_the_columns(save):
    table = inspect_table(save("a\tb\nr1\t0.5\t7.5\nr2\t0.6\t8.5\nr3\t0.1\t1.5\nr4\t0.2\t2.5\n"))
    assert table.X.to_dict("list") == {"a": [0.5, 0.6, 0.1, 0.2], "b": [7.5, 8.5, 1.5, 2.5]}


def test_every_skipped_row_is_reported_and_a_patient_with_odd_initials_is_kept(save):
    table = inspect_table(
        save("Ward 3\nwho,x,y\nAB,1,ill\nCD,2,well\nEF,5,well\nSD,3,ill\nMean,2.75,\n"), "y"
    )
    assert table.X.x.tolist() == [1, 2, 5, 3]
    assert table.notes == ["Rows 1, 2, 7 are headings, remarks or summaries, and not data."]


@pytest.mark.parametrize("code", ["N-H", "SD 012", "SE-3", "Mean-1", "N/12", "Totally"])
@pytest.mark.parametrize("row", [4, 9])
def test_a_code_that_begins_like_a_summary_is_a_row_like_any_other(save, code, row):
    frame = pd.DataFrame({"bond": [f"C{n}" for n in range(10)], "x": np.arange(10) / 7, "y": [0, 1] * 5})
    frame.loc[row, "bond"] = code
    assert len(inspect_table(save(frame), "y").X) == 10


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("age,dose,outcome\n", "no rows of data"),
        ("outcome\nill\n", "only one column"),
        ("61,1.5,ill\n47,2.5,well\n", "The columns are 'column 1'"),
        (PLAIN.replace("Outcome", "Outcomes"), "Did you mean 'Outcomes'"),
        (PLAIN.replace("dose", "Outcome"), "Two columns are called"),
        (PLAIN.replace("47", "4o"), "Row 3, column 'age': '4o' is not a number"),
        (PLAIN.replace("47", "inf"), "'inf' is not a number"),
        (PLAIN.replace("47", "10²"), "'10²' is not a number"),
        (PLAIN.replace("1.5", '"1,5"'), "'1,5' is not a number"),
        (PLAIN.replace("1.5", "1,5"), "Row 2 has 4 cells"),
        (PLAIN.replace("47,", ""), "Row 3 has 2 cells"),
        (PLAIN.replace("47", '"47'), "Row 3 .* quotation marks"),
        (PLAIN.replace("47", '"').replace("55", '"'), "joins several rows"),
        ("a;outcome\n1,234;ill\n2,345;well\n", "`decimal=`"),
    ],
)
def test_a_faulty_file_gets_one_line_that_names_the_cause(save, text, cause):
    with pytest.raises(ValueError, match=cause) as error:
        read_table(save(text), "outcome")
    assert "\n" not in str(error.value)


def test_an_option_settles_what_the_file_leaves_open(save):
    path = save("a;é\n1,234;ill\n2,345;well\n", encoding="cp1252")
    with pytest.raises(ValueError, match="`decimal=`"):
        read_table(path, "é")
    assert read_table(path, "é", encoding="cp1252", decimal=",")[0].a.tolist() == [1.234, 2.345]
    assert read_table(path, "é", encoding="cp1252", decimal=".")[0].a.tolist() == [1234, 2345]


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_TEXT_BYTES"])
def test_a_table_past_the_limit_is_refused(save, monkeypatch, limit):
    monkeypatch.setattr(rows, limit, 1)
    with pytest.raises(ValueError, match="limit"):
        read_table(save(PLAIN))


SHUFFLED = np.random.default_rng(0).permutation(40)
BELL = np.random.default_rng(0).normal(size=60)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("PatientID", SHUFFLED * 37 % 101, "identifier"),
        ("Patient #", SHUFFLED * 977, "identifier"),
        ("x1", SHUFFLED + 100, "identifier"),
        ("reads", SHUFFLED * 9973 + 1_000_000, "number"),
        ("x1", [f"{n * 211:05}" for n in SHUFFLED], "identifier"),
        ("x1", np.tile(np.arange(30) + 101, 3), "number"),
        ("x1", [f"P{n:03}" for n in SHUFFLED], "text"),
        ("code", [f"C{n % 15:03}" for n in SHUFFLED], "category"),
        ("diagnosis", [f"K{n % 30}" for n in range(300)], "category"),
        ("titre", [f"1:{10 * 2 ** (n % 7)}" for n in SHUFFLED], "number"),
        ("panel", [f"Marker {n % 4 + 10}" for n in SHUFFLED], "category"),
        ("enzyme", [f"1.2.{n % 4}" for n in SHUFFLED], "category"),
        ("seen", [f"{n % 9 + 8}:30" for n in SHUFFLED], "date"),
        ("seen", [f"{n % 28 + 1} January 2024" for n in SHUFFLED], "date"),
        ("patient_nbr", SHUFFLED // 2 * 977, "identifier"),
        ("pt", SHUFFLED * 7, "identifier"),
        ("PT", SHUFFLED % 15 + 10, "number"),
        ("PID", SHUFFLED % 2, "number"),
        ("hospital no of days", SHUFFLED % 15, "number"),
        ("survival time", np.arange(40) * 37 + 5, "number"),
        ("age", np.arange(90) // 3, "number"),
        ("thickness", np.arange(40) // 4 + 1, "number"),
        ("x1", [f"{n % 24:02}" for n in SHUFFLED], "number"),
        ("x1", BELL * 400_000 // 1 + 4_600_000, "number"),
        ("x1", np.sort(BELL * 600 // 1 + 3000), "number"),
        ("stage", ["1", "2", "2a", "3", "3b"] * 8, "category"),
        ("x1", 20240101 + SHUFFLED % 28, "date"),
        ("lipid", SHUFFLED % 25 + 100, "number"),
        ("NO", SHUFFLED / 8, "number"),
        ("platelets", SHUFFLED * 7000 + 150_000, "number"),
        ("seen", [f"{n % 28 + 1}/02/2024" for n in SHUFFLED], "date"),
        ("visit_date", SHUFFLED % 30 + 44000, "date"),
        ("remark", [f"seen by doctor {n}" for n in SHUFFLED], "text"),
        ("weight", [f"{n + 50} kg" for n in SHUFFLED], "number"),
        ("site", [3] * 40, "constant"),
        ("spare", ["NA"] * 40, "empty"),
    ],
)
def test_each_kind_of_column_is_recognised(save, name, cells, kind):
    table = with_column(save, name, cells)
    assert table.columns[1].kind == kind
    assert (name in table.X) == (kind == "number")


def test_categories_become_indicators_and_keep_their_gaps(save):
    X = with_column(save, "gene", ["AA", "Aa", "aa", "?"] * 2).X
    assert_array_equal(X[["gene=AA", "gene=Aa", "gene=aa"]][:4], [*np.eye(3), [np.nan] * 3])
    assert with_column(save, "test", ["+", "-", "-", "+"]).X["test=-"].tolist() == [0, 1, 1, 0]


def test_a_column_of_one_word_and_blanks_gets_a_caution(save):
    assert "If a blank means no" in with_column(save, "smoker", ["yes", "", "", "yes"]).columns[1].treatment


@pytest.mark.parametrize("stray", ["5 st 2", "150 lb"])
def test_a_stray_cell_among_numbers_with_a_unit_is_named(save, stray):
    with pytest.raises(ValueError, match=f"Row 42, column 'weight': '{stray}'"):
        with_column(save, "weight", [*(f"{n + 50} kg" for n in SHUFFLED), stray])


def test_rows_with_no_group_are_named(save):
    [note] = with_column(save, "who", ["a", "", "a", ""], group="who").notes
    assert note.startswith("'who' is missing in 2 rows (rows 3, 5)")


def test_keep_and_drop_overrule_the_guess(save):
    assert list(with_column(save, "id", SHUFFLED, keep=["ID"], drop=["x"]).X) == ["id"]


def test_a_repeating_identifier_becomes_the_group(save):
    assert with_column(save, "subject_id", SHUFFLED // 2).groups.nunique() == 20
    assert with_column(save, "site_id", SHUFFLED % 3).groups is None


def test_visits_stay_together_if_the_patient_is_dropped_or_each_visit_has_a_number(save):
    frame = pd.DataFrame({"x": BELL[:40], "visit_id": SHUFFLED, "patient_id": SHUFFLED // 2})
    path = save(frame.to_csv(index=False))
    assert inspect_table(path).groups.name == "patient_id"
    table = inspect_table(path, drop=["patient_id"])
    assert table.groups.name == "patient_id"
    assert "patient_id" not in table.identifiers


def test_labels_that_were_taken_for_gaps_or_merged_are_named(save):
    path = save("x,y\n1.5,NA\n2.5,AD\n3.5,ad\n4.5,None\n5.5,\n")
    changes = +inspect_table(path, "y").columns[1].notes
    assert changes == {"'NA' is read as a gap": 1, "other spellings are read as 'AD'": 1}
    assert inspect_table(path, "y", keep=["y"]).labelled()[1].tolist() == ["NA", "AD", "AD", "None"]


def test_read_table_warns_of_all_that_it_leaves_out(save):
    with pytest.warns(UserWarning, match=r"'id' \(identifier\).* 'y' is missing in 1 row "):
        X, y = read_table(save("id,x,y\n1,0.5,1\n2,0.7,\n3,0.9,2.0\n"), "y")
    assert X.x.to_dict() == {0: 0.5, 2: 0.9}
    assert y.tolist() == ["1", "2"]


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    values=st.lists(st.floats(-1e9, 1e9), min_size=3, max_size=9, unique=True),
    style=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ",")]),
)
def test_numbers_survive_any_style_of_file(tmp_path_factory, values, style):
    frame = pd.DataFrame({"a": values, "b": np.arange(len(values)) + 0.5})
    path = tmp_path_factory.mktemp("style") / "t.csv"
    frame.to_csv(path, sep=style[0], decimal=style[1], index=False)
    assert_array_equal(read_table(path, keep="a")[0], frame)
