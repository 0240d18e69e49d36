"""One simulated laboratory sheet, saved and typed in the ways that people do."""

import gzip

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

from nlpca_lib.datasets.tables import inspect_table
from nlpca_tools.analyse.markup import as_options

RNG = np.random.default_rng(0)
SHEET = pd.DataFrame(
    {
        "id": np.arange(40) + 1,
        "age": RNG.integers(20, 80, 40),
        "bmi": RNG.normal(27, 4, 40).round(1),
        "crp": (RNG.lognormal(size=40) + 0.5).round(2),
        "sex": RNG.choice(["F", "M"], 40),
        "dx": RNG.choice(["case", "control"], 40),
    }
)
X = SHEET[["age", "bmi", "crp"]].assign(**{"sex=M": SHEET.sex == "M"}).astype(float)
TEXT = SHEET.to_csv(index=False, lineterminator="\n")
HEADER, BODY = TEXT.split("\n", 1)
LINES = TEXT.splitlines(keepends=True)
CODED = SHEET.assign(id=[f"P{n:03}" for n in SHEET.id]).to_csv(index=False, lineterminator="\n")


def assert_is_the_sheet(table):
    pd.testing.assert_frame_equal(table.X, X)
    assert table.y is None or table.y.tolist() == SHEET.dx.tolist()
    assert table.groups is None


def changed(column, cells, rows=(3, 17, 30)):
    frame = SHEET.astype(object)
    frame.loc[list(rows), column] = cells
    return frame


LAYOUTS = {
    "summaries": TEXT + "Mean,50,26,1.5,,\nStd. Dev.,17,4,2,,\nMin,20,17,0.1,,\nN,40,40,40,40,40\n",
    "summaries that name a class": TEXT + "SD,17,4,2,,\nMin,20,17,0.1,,\nMax,79,35,9,M,control\n",
    "summaries in another language": CODED + "Średnia,50,26,1.5,,\nOdchylenie,17,4,2,,\n",
    "summaries with spreads": TEXT + "\nMean (SD),50 (17),26 (4),1.5 (2),,\nSource: Dr Alder's clinic\n",
    "a mean for each class": TEXT + "Mean,50,26,1.5,,case\nMean,51,27,1.4,,control\n",
    "a caption in the second column": TEXT + ",Average,26,1.5,,\n",
    "subtotals": "".join([*LINES[:20], "Subtotal,950,500,30,,\n", *LINES[20:]]),
    "the header again": "".join([*LINES[:20], LINES[0], *LINES[20:]]),
    "comments": "# Dr Alder, ward 3\n#a,b,c,d,e,dx\n#1,1,1,1,1,1\n" + TEXT + "# end\n",
    "more comments than rows": "# made by a machine, with care\n" * 70 + TEXT,
    "a comment among the rows": "".join([*LINES[:9], "# Alder was seen late\n", *LINES[9:]]),
    "comments of other kinds": "// export 3\n% Dr Alder\n! version 2\n" + TEXT,
    "the header as a comment": "# " + TEXT,
    "the header opens with #": "#" + TEXT.removeprefix("id"),
    "numbers with #": HEADER + "\n" + "".join("#" + line for line in LINES[1:]),
    "questions": f"{HEADER}\nWho?,How old?,BMI?,CRP?,Sex?,Ill?\n{','.join(['{QID}'] * 6)}\n{BODY}",
    "units and ranges": f"{HEADER}\n,years,kg/m2,mg/L,,\n,18-80,18.5-25,0-5,,\n{BODY}",
    "group headings": ",Body,,Blood,,\n" + TEXT,
    "full group headings": "Who,Body,Body,Blood,Body,Outcome\n" + TEXT,
    "a separator line": "sep=;\n" + TEXT.replace(",", ";"),
    "spaces": TEXT.replace(",", " "),
    "aligned": SHEET.to_string(index=False),
    "spaces and decimal commas": TEXT.replace(",", " ").replace(".", ","),
    "R's write.table": SHEET.set_index("id").to_csv(sep=" ", index_label=False, quoting=2),
    "R's write.table with commas": SHEET.set_index("id").to_csv(index_label=False),
    "a shuffled index": SHEET.drop(columns="id").set_axis(RNG.choice(9000, 40, replace=False)).to_csv(),
}


@pytest.mark.parametrize("label", ["dx", None])
@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_the_layout_does_not_change_the_table(save, text, label):
    table = inspect_table(save(text), label, drop=[] if label else ["dx"])
    assert_is_the_sheet(table)
    assert "Alder" not in str(table.notes)


def test_a_summary_may_have_its_caption_in_the_last_column(save):
    text = SHEET.iloc[:, ::-1].to_csv(index=False, lineterminator="\n") + ",,1.5,26,50,Mean\n,,2,4,17,SD\n"
    assert inspect_table(save(text), "dx").y.tolist() == SHEET.dx.tolist()


def test_a_sideways_table_is_turned(save):
    path = save("Ward 3\n" + SHEET.T.to_csv(header=False))
    table = inspect_table(path, "dx")
    assert_is_the_sheet(table)
    pd.testing.assert_frame_equal(table.inspect_new(path).X, X)


@pytest.mark.parametrize("columns", [["age", "bmi", "dx"], ["sex", "dx"], ["id", "crp", "sex", "dx"]])
def test_a_file_with_no_header_keeps_its_first_patient(save, columns):
    table = inspect_table(save(SHEET[columns].to_csv(index=False, header=False)), f"column {len(columns)}")
    assert table.y.tolist() == SHEET.dx.tolist()


def test_a_first_column_of_counts_is_not_taken_for_row_names_if_there_is_no_header(save):
    frame = SHEET[["age", "dx"]].assign(age=np.arange(40) * 7001 + 150_000)
    assert list(inspect_table(save(frame.to_csv(index=False, header=False)), "column 2").X) == ["column 1"]


@pytest.mark.parametrize(
    "headings",
    [
        "id,Before,,After,,dx\n,low,high,low,high,\n",
        ",Before,,After,,\nid,low,high,low,high,dx\n",
        "id,Before,Before,After,After,dx\nid,low,high,low,high,dx\n",
        "A trial\n,Before,,After,,\nid,low,high,low,high,dx\n,mm,mm,mm,mm,\n",
    ],
)
@pytest.mark.parametrize("label", ["dx", None])
def test_names_that_repeat_take_both_headings(save, headings, label):
    body = SHEET.assign(sex=SHEET.bmi + 1).to_csv(index=False, header=False)
    table = inspect_table(save(headings + body), label)
    assert list(table.X)[:4] == ["Before low", "Before high", "After low", "After high"]
    assert len(table.X) == 40


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_excels_encodings_are_read(save, encoding):
    table = inspect_table(save(TEXT.replace("crp", "crp µg/L").replace(",", "\t"), encoding=encoding), "dx")
    assert_array_equal(table.X["crp µg/L"], SHEET.crp)


def test_statistical_formats_are_read_with_their_value_labels(tmp_path):
    coded = SHEET.assign(dx=(SHEET.dx == "case") * 1)
    labels = {"dx": {0: "control", 1: "case"}}
    coded.to_stata(tmp_path / "t.dta", write_index=False, value_labels=labels)
    pyreadstat.write_sav(coded, tmp_path / "t.SAV", variable_value_labels=labels)
    kinds = ["numeric"] * 4 + ["{F,M}", "{case,control}"]
    attributes = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(SHEET, kinds, strict=True))
    (tmp_path / "t.arff.gz").write_bytes(gzip.compress(f"@relation t\n{attributes}@data\n{BODY}".encode()))
    for name in ["t.dta", "t.SAV", "t.arff.gz"]:
        assert_is_the_sheet(inspect_table(tmp_path / name, "dx"))


def test_a_labelled_refusal_on_a_scale_is_a_gap(tmp_path):
    labels = {"pain": {1: "none", 7: "worst", 8: "Don't know"}}
    pyreadstat.write_sav(
        SHEET.assign(pain=SHEET.id % 8 + 1), tmp_path / "t.sav", variable_value_labels=labels
    )
    pain = inspect_table(tmp_path / "t.sav", "dx").X.pain
    assert (pain.min(), pain.max(), pain.isna().sum()) == (1, 7, 5)


def test_merged_cells_and_hidden_sheets(tmp_path):
    book = openpyxl.Workbook()
    old, sheet = book.active, book.create_sheet("now")
    old.sheet_state = "hidden"
    rows = SHEET.sort_values("dx").to_numpy().tolist()
    for page, content in ((old, rows * 2), (sheet, rows)):
        for row in [["Patients of Dr Alder"], list(SHEET), *content]:
            page.append(row)
    sheet.merge_cells("A1:F1")
    sheet.merge_cells(f"F3:F{2 + sum(SHEET.dx == 'case')}")
    book.save(tmp_path / "t.xlsx")
    table = inspect_table(tmp_path / "t.xlsx", "dx")
    assert table.y.tolist() == sorted(SHEET.dx)
    assert list(table.X) == list(X)


@pytest.mark.parametrize(
    ("cell", "value"),
    [("<0.5", 0.25), ("< 0.5", 0.25), ("≤0.4", 0.2), ("<=.4", 0.2), (">200", 200), ("ND", np.nan)],
)
@pytest.mark.parametrize("rows", [[3], range(37)], ids=["once", "mostly"])
def test_a_limit_is_a_number(save, cell, value, rows):
    table = inspect_table(save(changed("crp", cell, rows)), "dx")
    assert_array_equal(table.X.crp, SHEET.crp.mask(SHEET.index.isin(rows), value))
    assert "'crp'" in table.notes[0]


def test_a_limit_may_have_a_decimal_comma(save):
    text = changed("crp", "<0.5").to_csv(index=False, sep=";").replace(".", ",")
    assert inspect_table(save(text), "dx").X.crp[3] == 0.25


@pytest.mark.parametrize(
    ("column", "cell"),
    [("crp", word) for word in ["haemolysed", "ask Dr Alder", "n.d.", "-", "<LOD", "fehlt", "not done"]]
    + [("age", code) for code in [-9, -1, -99, 999, 888, [-7, -8, -9], [997, 998, 999]]]
    + [("bmi", code) for code in [99, 99.9, 999.9, -999.0, 9999]]
    + [("sex", word) for word in ["Missing", "not recorded"]],
)
def test_words_and_customary_codes_are_gaps(save, column, cell):
    table = inspect_table(save(changed(column, cell)), "dx")
    expected = X.copy()
    expected.loc[[3, 17, 30], column.replace("sex", "sex=M")] = np.nan
    pd.testing.assert_frame_equal(table.X, expected)
    assert table.notes or not isinstance(cell, int | float | list)
    assert "Alder" not in str([table.notes, [c.treatment for c in table.columns]])


def test_no_answer_is_a_gap_on_a_scale_and_a_category_among_words(save):
    table = inspect_table(save(changed("sex", "Unknown").assign(age=["Unknown", 1, 2, 3] * 10)), "dx")
    assert table.X.age.isna().sum() == 10
    assert table.X["sex=Unknown"].sum() == 3


def test_a_plausible_or_kept_value_is_not_a_code(save):
    assert inspect_table(save(changed("age", 99)), "dx").X.age[3] == 99
    assert inspect_table(save(changed("age", -9)), "dx", keep="age").X.age[3] == -9
    assert inspect_table(save(SHEET.assign(age=SHEET.age % 9 - 1)), "dx").X.age.min() == -1


@pytest.mark.parametrize("code", [9, 99, -9, 999, "unknown"])
def test_a_code_in_the_label_is_no_class(save, code):
    frame = SHEET.assign(dx=[code if row < 5 else row % 2 for row in range(40)])
    assert inspect_table(save(frame), "dx").y.isna().sum() == 5
    assert inspect_table(save(frame), "dx", keep="dx").y.nunique() == 3


def test_own_codes_hold_for_all_columns_or_for_one(save):
    frame = changed("bmi", "0.0").assign(sex=lambda frame: frame.sex.mask(frame.index == 0, "U"))
    table = inspect_table(save(frame), "dx", missing=[0, "Sex=U", f"crp={SHEET.age[0]}", "2"])
    assert table.X.isna().sum().tolist() == [0, 3, 0, 1]
    assert table.identifiers.id.notna().all()


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2", ">2"],
        ["1", "2", "3", "4 or more"],
        ["0", "1", "2", "many"],
        ["0", "1", "2-3", "4+"],
        ["<6m", ">6m"],
        ["<40", "40-60", ">60", ">60"],
        ["1", "1,2", "2,3", "3"],
        ["1", "1, 2, 4", "2", "4"],
    ],
)
def test_scales_and_ticked_answers_are_categories(save, cells):
    table = inspect_table(save(SHEET.assign(asked=np.resize(cells, 40))), "dx")
    assert list(table.columns[-1].levels) == sorted(set(cells))


def test_quoted_decimal_commas_are_still_decimals(save):
    table = inspect_table(save(SHEET.to_csv(index=False, decimal=",")), "dx")
    assert_is_the_sheet(table)


def test_spellings_of_one_category_are_counted(save):
    notes = " ".join(inspect_table(save(changed("sex", ["f", "Female", "Female"])), "dx").notes)
    assert "other spellings are read as 'F' (1 value)" in notes
    assert "if 'F' means 'Female', spell them alike" in notes
    assert not inspect_table(save(SHEET.assign(sex=np.resize(["I", "II", "III", "IV"], 40))), "dx").notes


@pytest.mark.parametrize("usual", ["", "ok"])
def test_remarks_name_no_feature(save, usual):
    remarks = [usual] * 38 + ["Mrs Alder phoned", "Birch moved away"]
    table = inspect_table(save(SHEET.assign(remark=remarks)), "dx", hide_names=True)
    assert "Alder" not in str([list(table.X), table.notes, table.columns])


def test_one_message_lists_every_problem_and_its_option(save):
    text = changed("age", "4o").assign(crp=["1..2", *SHEET.crp[1:]]).to_csv(index=False) + "41,50\n"
    with pytest.raises(ValueError, match=r"^(.+\n){3}.+$") as error:
        inspect_table(save(text), "dx", drop=["weight"])
    for part in ["Row 42 has 2 cells", "no column 'weight'", "Rows 5, 19, 32, column 'age'", "'1..2'"]:
        assert part in str(error.value)
    assert "--" not in str(error.value)
    assert "name it in --missing, or leave the column out with --drop." in as_options(str(error.value))


def test_top_coded_ages_are_limits_and_impossible_zeros_get_a_caution(save):
    frame = pd.DataFrame({"age": [60, *range(60, 88), "90+"], "sbp": [0, 0, *range(110, 166, 2)]})
    table = inspect_table(save(frame))
    assert table.X.iloc[-1].age == 90
    assert table.X.sbp[0] == 0
    assert any("'sbp': 0 lies far below" in note for note in table.notes)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [(["ill", "well", "-", "pending"], {"ill", "well"}), (["+", "-", "++", "n/k"], {"+", "-", "++"})],
)
def test_a_dash_is_no_class_unless_it_means_negative(save, labels, classes):
    table = inspect_table(save(pd.DataFrame({"a": np.arange(12) / 7, "dx": labels * 3})), "dx")
    assert set(table.y.dropna()) == classes
