"""Small simulated files, in `files/`, each of which stands for a kind that has been misread or could be."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from nlpca_lib.datasets.tables import inspect_table
from nlpca_lib.studies.suitability import check_suitable
from nlpca_tools.analyse.markup import as_options

FILES = Path(__file__).parent / "files"
CLINIC = ["age", "bmi", "crp", "sex=M"]
TRIAL = ["glucose", "pressure", "ratio"]
LETTERS = ["a", "b", "c", "d", "e", "f"]


def read(name, label, **options):
    return inspect_table(FILES / name, label, **options)


@pytest.mark.parametrize(
    ("name", "label", "rows", "patients", "features"),
    [
        ("accented.arff", "dx", 120, 120, ["age", "sbp", "chol"]),
        ("comment_lines.txt", "arm", 24, 24, [name.upper() for name in TRIAL]),
        ("fourteen_volunteers.csv", "phase", 56, 14, ["m0", "m1", "m2", "m3", "m4"]),
        ("hidden_rows.xlsx", "arm", 24, 24, TRIAL),
        ("hidden_sheet.xlsx", "dx", 39, 39, CLINIC),
        ("leak_by_gaps.csv", "dx", 300, 300, [*"abcd", "leak"]),
        ("leak_with_one_error.csv", "dx", 300, 300, [*"abcd", "leak"]),
        ("nearly_constant_column.csv", "arm", 120, 120, [*"abc", "trace"]),
        ("no_header_numbers.data", "column 4", 24, 24, ["column 1", "column 2", "column 3"]),
        ("redcap_repeats.csv", "arm", 96, 24, ["redcap_repeat_instance", "age", "glucose", "pressure"]),
        ("row_names.csv", "arm", 24, 24, TRIAL),
        ("scale_with_end_labels.sav", "state", 100, 100, ["age", "urea", "sodium", "pain", "worry"]),
        ("shared_closing_date.csv", "state", 200, 200, ["age", "urea", "sodium"]),
        ("spaces.txt", "dx", 80, 80, CLINIC),
        ("stata.dta", "dx", 80, 80, CLINIC),
        ("summary_footer.csv", "dx", 80, 80, CLINIC),
        ("survey_header.csv", "arm", 24, 24, TRIAL),
        ("titres_and_reads.csv", "outcome", 60, 60, ["age", "titre", "reads", "crp"]),
        ("top_coded_age.dta", "dx", 120, 120, ["age", "sbp", "chol"]),
        (
            "two_row_header.csv",
            "dx",
            80,
            80,
            ["Baseline sbp", "Baseline dbp", "Follow-up sbp", "Follow-up dbp"],
        ),
        ("unicode_text.txt", "dx", 80, 80, CLINIC),
        ("visits_by_surname.csv", "dx", 72, 18, LETTERS),
        ("visits_merged_id.xlsx", "dx", 160, 40, LETTERS),
        ("weka.arff", "arm", 24, 24, TRIAL),
        ("windows_1252.csv", "dx", 80, 80, ["age", "bmi", "crp (µg/L)", "sex=M"]),
    ],
)
def test_a_file_gives_its_rows_patients_and_features_unasked(name, label, rows, patients, features):
    table = read(name, label)
    check_suitable(table)
    assert (table.y.count(), table.n_groups, list(table.X)) == (rows, patients, features)


@pytest.mark.parametrize(
    ("name", "label", "typed", "group", "patients"),
    [
        ("visits_by_code.csv", "dx", "Screening", "Screening", 40),
        ("visits_decimal_code.csv", "outcome", "Sample:1", "Sample:1", 60),
        ("visits_file_names.csv", "outcome", "file:2", "file:2", 60),
        ("visits_numbered_by_site.csv", "outcome", "site screening", ["site", "screening"], 45),
        ("visits_two_names.csv", "outcome", "'First name' 'Last name'", ["First name", "Last name"], 150),
    ],
)
def test_visits_stop_the_analysis_until_it_is_told_whose_they_are(name, label, typed, group, patients):
    with pytest.raises(ValueError, match="Whose rows") as error:
        check_suitable(read(name, label))
    assert f"first:\n    --group {typed} ({patients} patients" in as_options(str(error.value))
    table = read(name, label, group=group)
    check_suitable(table)
    assert table.n_groups == patients
    assert table.y.groupby(table.groups).nunique().max() == 1


def test_a_dropped_key_is_still_asked_about():
    assert '["Screening"]' in read("visits_by_code.csv", "dx", drop="Screening").suspicion


def test_no_answer_is_offered_twice_in_other_words():
    for name, label, key in [
        ("strong_category.csv", "outcome", "histology"),
        ("visits_by_code.csv", "dx", "Screening"),
    ]:
        question = read(name, label).suspicion
        assert f'first:\n    `group=["{key}"]`' in question
        assert question.count(f'["{key}"') == 1


def test_a_strong_category_is_used_once_the_rows_are_said_to_be_different_people():
    table = read("strong_category.csv", "outcome", group="none")
    check_suitable(table)
    assert (table.n_groups, table.X.filter(like="histology=").shape[1]) == (300, 12)


@pytest.mark.parametrize(
    ("name", "label", "column", "change", "count", "gaps"),
    [
        ("code_999.9.csv", "dx", "bmi", "the code 999.9 is read as a gap", 3, 3),
        ("code_minus_9.csv", "dx", "age", "the code -9 is read as a gap", 3, 3),
        ("code_in_label.csv", "dx", "dx", "'999' is read as a gap", 9, 9),
        ("not_done.csv", "dx", "crp", "a word among numbers is read as a gap", 1, 1),
        ("one_below_limit.csv", "dx", "crp", "a value below a limit is read as half the limit", 2, 0),
        ("mostly_below_limit.csv", "dx", "crp", "a value below a limit is read as half the limit", 66, 0),
        ("no_header_numbers.data", "column 4", "column 3", "'?' is read as a gap", 1, 1),
    ],
)
def test_every_changed_value_is_counted(name, label, column, change, count, gaps):
    table = read(name, label)
    [changed] = [each for each in table.columns if each.notes]
    assert (changed.name, +changed.notes, changed.gaps) == (column, {change: count}, gaps)
    assert f"In {column!r}: {change} ({count} value" in " ".join(table.notes)


def test_a_users_code_matches_what_was_typed_and_nothing_more():
    with pytest.raises(ValueError, match=r"'2\.5\.' is not a number"):
        read("mistyped_number.csv", "state")
    table = read("mistyped_number.csv", "state", missing=["2.5."])
    assert table.X.isna().sum(axis=None) == 1
    assert (table.X.urea == 2.5).any()


def test_null_is_a_genotype():
    assert read("null_genotype.csv", "outcome").X["genotype=null"].sum() == 22


def test_a_titre_is_its_dilution():
    assert set(read("titres_and_reads.csv", "outcome").X.titre) == {10, 20, 40}


def test_labels_replace_codes_but_not_the_ends_of_a_scale():
    assert set(read("scale_with_end_labels.sav", "state").X.pain) == set(range(1, 8))
    table = read("top_coded_age.dta", "dx")
    assert (table.X.age.max(), table.X.age.count(), set(table.y)) == (80, 120, {"case", "control"})
    assert set(read("accented.arff", "dx").y) == {"bénin", "malin"}


def test_rows_of_counts_at_the_foot_are_named():
    with pytest.raises(ValueError, match="Rows 42, 43, column"):
        read("unlabelled_foot_rows.xlsx", "state")


def test_other_layouts_and_answers():
    assert read("samples_in_columns.csv", "arm").X.shape == (24, 30)
    assert read("no_header_words.data", "column 5").y.count() == 24
    assert read("tick_all_answers.csv", "arm").X.filter(like="symptoms=").shape[1] > 2
    with pytest.raises(ValueError, match="one row and its copies"):
        check_suitable(read("class_of_two_copies.csv", "dx"))


@pytest.mark.parametrize(
    ("name", "label"), [("fourteen_volunteers.csv", "phase"), ("visits_by_surname.csv", "dx")]
)
@pytest.mark.parametrize("heading", [None, "Proband"])
def test_no_name_is_shown_under_any_heading(save, name, label, heading):
    frame = pd.read_csv(FILES / name)
    frame = frame.rename(columns={frame.columns[0]: heading or frame.columns[0]})
    table = inspect_table(save(frame), label, hide_names=True)
    shown = str([list(table.X), table.columns, table.notes, table.suspicion])
    assert not any(person in shown for person in frame.iloc[:, 0])


def test_a_second_hospital():
    table = read("kidney.csv", "diagnosis")
    assert not table.inspect_new(FILES / "kidney_new.csv").shifts.far.any()
    for name, column in [("kidney_new_other_units.csv", "urea"), ("kidney_new_older.csv", "age")]:
        with pytest.raises(ValueError, match=f"^Column '{column}' runs from") as error:
            table.inspect_new(FILES / name)
        assert as_options(str(error.value)).endswith(f"--same-units {column}")
        new = table.inspect_new(FILES / name, same_units=[column])
        assert (new.shifts.index[new.shifts.far].tolist(), new.y.count()) == ([column], 150)


def test_age_is_a_feature_to_adjust_for():
    table = read("only_age_matters.csv", "label")
    check_suitable(table, ["age"])
    np.testing.assert_array_equal(table.X, pd.read_csv(FILES / "only_age_matters.csv").drop(columns="label"))
