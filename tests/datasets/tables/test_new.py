"""Further rows for a table that has been read."""

import numpy as np
import pandas as pd
import pytest

from nlpca_lib import load_dataset
from nlpca_lib.datasets.tables import inspect_table


def patients(n, seed):
    rng = np.random.default_rng(seed)
    height = rng.normal(170, 9, n)
    return pd.DataFrame(
        {
            "id": [f"P{seed}{i:03}" for i in range(n)],
            "height": height.round(),
            "span": (height + rng.normal(size=n)).round(),
            "chol": rng.normal(220, 35, n).round(),
            "crp": rng.lognormal(size=n).round(2),
            "smoker": rng.integers(2, size=n),
            "sex": rng.choice(["F", "M"], n),
            "dx": rng.choice(["Ill", "Well"], n),
        }
    )


NEW = patients(20, 1)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("home") / "home.csv"
    patients(200, 0).to_csv(path, index=False)
    return inspect_table(path, "dx")


def with_cells(row, **cells):
    frame = NEW.astype(object)
    frame.loc[row, list(cells)] = list(cells.values())
    return frame


@pytest.mark.filterwarnings("error")
def test_new_rows_get_the_first_tables_features_and_classes(table, save):
    path = save(NEW.assign(dx=NEW.dx.str.upper()).iloc[:, ::-1].rename(columns=str.title))
    new = table.inspect_new(path)
    assert new.y.tolist() == NEW.dx.tolist()
    assert new.identifiers.Id.tolist() == NEW.id.tolist()
    assert new.row_numbers.tolist() == list(range(2, 22))
    assert table.read_new(path).chol.tolist() == NEW.chol.tolist()
    one = table.inspect_new(save(NEW.drop(columns="dx")[:1]))
    assert one.y is None
    pd.testing.assert_frame_equal(one.X, new.X[:1])


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("chol", (NEW.chol / 38.67).round(1)),
        ("height", NEW.height / 100),
        ("crp", NEW.crp * 10),
        ("smoker", NEW.smoker + 1),
    ],
)
def test_other_units_or_codes_are_an_error_with_both_ranges(table, save, column, cells):
    with pytest.raises(
        ValueError, match=f"'{column}' runs from {cells.min():g} to {cells.max():g} .* here"
    ) as error:
        table.read_new(save(NEW.assign(**{column: cells})))
    assert f"{table.X[column].min():g} to {table.X[column].max():g} (median" in str(error.value)
    confirmed = table.inspect_new(save(NEW.assign(**{column: cells})), same_units=column.upper())
    assert confirmed.shifts.index[confirmed.shifts.far].tolist() == [column]


def test_a_written_unit_that_differs_is_an_error(save):
    table = inspect_table(save(NEW.assign(chol=NEW.chol.astype(str) + " mg"), "home.csv"), "dx")
    with pytest.raises(ValueError, match=r"'chol' runs from .*\dg \(median .*\dmg \(median"):
        table.inspect_new(save(NEW.assign(chol=NEW.chol.astype(str) + " g")))


def test_a_file_with_no_values_is_refused_in_plain_words(table, save):
    with pytest.raises(ValueError, match="No row can be used"):
        table.read_new(save(NEW.assign(height="", span="", chol="", crp="", smoker="", sex="")))


def test_every_changed_or_absent_column_is_named(table, save):
    frame = NEW.assign(sex=(NEW.sex == "M") + 1, smoker=NEW.smoker.map({0: "no", 1: "yes"}))
    with pytest.raises(ValueError, match=r"(?s)no column 'crp'.*'smoker'.*hold numbers.*hold 'F', 'M'"):
        table.read_new(save(frame.drop(columns="crp")))


def test_a_code_for_missing_is_never_a_measurement(table, save):
    with pytest.warns(UserWarning, match="chol was read as missing.*-9 is read as a gap"):
        X = table.read_new(save(with_cells([4], chol=-9)))
    assert X.index[X.chol.isna()].tolist() == [4]
    throughout = save(NEW.assign(chol=-9))
    with pytest.raises(ValueError, match=r"'-9' stands where .* `missing=`"):
        table.inspect_new(throughout)
    assert table.inspect_new(throughout, missing=-9).X.chol.isna().all()


def test_a_blank_patient_gets_no_prediction(table, save):
    path = save(with_cells(4, height="", span="", chol="", crp="", smoker=""))
    new = table.inspect_new(path)
    assert new.cautions[~new.usable].to_dict() == {4: "too little to go on"}
    with pytest.warns(UserWarning, match="In row 6: too little to go on.* is left out"):
        assert table.read_new(path).index.tolist() == [row for row in range(20) if row != 4]


@pytest.mark.parametrize(
    ("cells", "caution"),
    [
        ({"chol": 5.7}, "chol is far outside the training values"),
        ({"height": 1700}, "height is far outside the training values"),
        ({"sex": "Mrs Alder"}, "sex was read as missing"),
    ],
)
def test_one_odd_row_is_flagged_and_the_rest_pass(table, save, cells, caution):
    new = table.inspect_new(save(with_cells(4, **cells)))
    assert new.cautions[new.cautions != ""].to_dict() == {4: caution}
    assert new.usable.all()


def test_patients_who_are_in_both_files_are_noted(save):
    frame = patients(200, 0).assign(id=np.arange(200) // 2)
    table = inspect_table(save(frame[:150], "home.csv"), "dx")
    assert table.inspect_new(save(frame[146:])).notes == [
        "In 4 rows, the 'id' is one that the training rows have."
    ]


def test_an_empty_column_has_not_moved(table, save):
    new = table.inspect_new(save(NEW.assign(crp="")))
    assert new.X.crp.isna().all()
    assert new.shifts["shift"]["crp"] == 0


@pytest.mark.parametrize("name", ["thyroid", "wbcd", "heart", "hepatitis", "pbc"])
def test_an_honest_second_sample_raises_no_alarm(save, name):
    X, y = load_dataset(name)
    flagged = []
    for seed, size in enumerate([3, 20, len(X) // 2]):
        frame = X.assign(outcome=y).sample(frac=1, random_state=seed)
        new = inspect_table(save(frame[size:], "home.csv"), "outcome", group="none").inspect_new(
            save(frame[:size])
        )
        flagged += list(new.cautions != "")
    assert np.mean(flagged) < 0.03


def test_a_file_of_ill_patients_is_read_once_its_units_are_confirmed(save):
    X, y = load_dataset("thyroid")
    frame = X.assign(outcome=y)
    for _, ill in frame.groupby("outcome"):
        table = inspect_table(save(frame.drop(ill.index[::2]), "home.csv"), "outcome", group="none")
        assert table.inspect_new(save(ill[::2]), same_units=list(X)).usable.all()


def test_the_shift_is_the_kolmogorov_smirnov_distance_whatever_the_ties_and_gaps(table, save):
    new = table.inspect_new(save(with_cells([1, 5], chol="", sex="")))
    for name in table.X:
        before, now = table.X[name].dropna(), new.X[name].dropna()
        expected = max(abs(np.mean(before <= cut) - np.mean(now <= cut)) for cut in [*before, *now])
        assert new.shifts["shift"][name] == pytest.approx(expected)
    assert new.shifts["shift"].is_monotonic_decreasing


def test_a_column_that_moved_far_but_not_extremely_is_read_with_a_warning(table, save):
    frame = patients(300, 2)
    with pytest.warns(UserWarning, match="^Far from the training rows as a whole: 'chol'"):
        table.read_new(save(frame.assign(chol=frame.chol + 30)))


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (NEW.drop(columns="dx"), "no column 'dx'"),
        (NEW.assign(dx=""), "is empty"),
        (NEW.assign(dx=NEW.dx.map({"Ill": 1, "Well": 0})), "recoded"),
        (NEW.assign(dx=NEW.dx.replace("Ill", "Sick")), "recoded"),
    ],
)
def test_a_label_that_is_absent_or_recoded_is_not_scored(table, save, frame, reason):
    new = table.inspect_new(save(frame))
    assert new.y is None
    assert reason in new.unscored


def test_a_further_class_beside_the_known_ones_is_no_recoding(table, save):
    new = table.inspect_new(save(with_cells(4, dx="Unsure")))
    assert (new.y[4], new.unscored) == ("Unsure", "")


def test_a_tenfold_unit_in_a_very_skewed_column_stops_and_a_third_code_is_flagged(save):
    rng = np.random.default_rng(0)
    ill = np.arange(240) % 2
    frame = pd.DataFrame(
        {"crp": rng.lognormal(ill, 1.2).round(2), "smoker": rng.integers(2, size=240), "dx": ill}
    )
    table, new = inspect_table(save(frame[:200]), "dx"), frame[200:]
    with pytest.raises(ValueError, match="'crp' runs from"):
        table.inspect_new(save(new.assign(crp=new.crp / 10)))
    assert table.inspect_new(save(new)).usable.all()
    assert "smoker is far outside" in table.inspect_new(save(new[:1].assign(smoker=2))).cautions[0]
