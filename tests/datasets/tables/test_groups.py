"""Whose rows they are: the question, and its answers, on simulated repeat visits and on ordinary tables."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from nlpca_lib import load_dataset, read_table
from nlpca_lib.datasets.tables import inspect_table
from nlpca_lib.display.own_table import read_own_table
from nlpca_tools.analyse.markup import as_options


def word(rng):
    return "".join(rng.choice(list("bdfgklmnprst")) + rng.choice(list("aeiou")) for _ in range(5)).title()


KEYS = {
    "names": lambda rng, n: [word(rng) for _ in range(n)],
    "numbers": lambda rng, n: rng.choice(np.arange(1000, 10000), n, replace=False),
    "codes": lambda rng, n: [f"{i % 3:02}-{i:03}" for i in range(n)],
    "numbers, some with a letter": lambda rng, n: [f"{i + 700}{'' if i % 3 else 'b'}" for i in range(n)],
    "birthdays": lambda rng, n: (np.datetime64("1950-01-01") + rng.choice(9000, n, replace=False)).astype(
        str
    ),
    "addresses": lambda rng, n: [f"{word(rng)}@example.org" for _ in range(n)],
}


def visits(rng, patients=30, each=4, noise=0.4):
    """Random labels and traits, fixed for each patient; and the patient of each row."""
    who = np.repeat(np.arange(patients), each)
    measured = rng.normal(size=(patients, 4))[who] + noise * rng.normal(size=(len(who), 4))
    return pd.DataFrame(measured.round(2), columns=list("abcd")).assign(
        age=rng.integers(20, 80, patients)[who],
        sex=rng.choice(["F", "M"], patients)[who],
        dx=rng.permutation(np.resize(["ill", "well"], patients))[who],
    ), who


def assert_grouped_by(table, who):
    assert table.n_groups == len(set(who)) == len(set(zip(table.groups, who, strict=True)))


def first_answer(table):
    """What the question says to type first."""
    return json.loads(re.search(r"`group=(.+?)`", table.suspicion)[1])


def test_a_code_in_the_middle_of_a_wide_table_is_asked_about(save):
    rng = np.random.default_rng(0)
    frame, who = visits(rng)
    wide = pd.DataFrame(rng.normal(size=(len(who), 200)).round(2)).add_prefix("gene ").assign(dx=frame.dx)
    wide.insert(100, "source", np.array(KEYS["names"](rng, 30))[who])
    table = inspect_table(save(wide.sample(frac=1, random_state=0)), "dx")
    assert first_answer(table) == ["source"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", KEYS)
def test_a_key_under_any_heading_is_asked_about_and_never_shown(save, kind, seed):
    rng = np.random.default_rng([seed, list(KEYS).index(kind)])
    patients = rng.integers(14, 50)
    frame, who = visits(rng, patients, rng.integers(2, 7, patients), rng.uniform(0.2, 1.5))
    heading, keys = word(rng), np.array(KEYS[kind](rng, patients))
    frame.insert(rng.integers(8), heading, keys[who])
    order = rng.permutation(len(who)) if rng.random() < 0.5 else np.arange(len(who))
    path, options = (
        save(frame.iloc[order]),
        {"drop": [heading] if seed % 2 or "letter" in kind else [], "hide_names": True},
    )
    table = inspect_table(path, "dx", **options)
    assert (table.groups, table.grouping) == (None, "assumed")
    assert f'`group=["{heading}"]` ({patients} patients' in table.suspicion

    told = inspect_table(path, "dx", group=heading, **options)
    assert_grouped_by(told, who[order])
    assert (list(told.X), told.suspicion) == (["a", "b", "c", "d", "age", "sex=M"], "")
    shown = str(
        [table.suspicion, table.notes, [(column.treatment, *column.levels) for column in table.columns]]
    )
    assert not any(str(key) in shown for key in keys)


@pytest.mark.parametrize("seed", range(20))
def test_sites_sexes_stages_and_good_predictors_raise_no_question(save, seed):
    rng = np.random.default_rng(seed)
    n, n_sites = rng.choice([120, 400]), rng.choice([4, 8, 15])
    severity, site = rng.normal(size=n), rng.integers(n_sites, size=n)
    measured = severity[:, None] + rng.normal(size=(n, 3)) + 0.5 * rng.normal(size=(n_sites, 3))[site]
    frame = pd.DataFrame(measured.round(1), columns=list("abc")).assign(
        site=np.array([word(rng) for _ in range(n_sites)])[site],
        site_id=site + 1,
        sex=rng.choice(["F", "M"], n),
        stage=pd.qcut(severity, 4, labels=["I", "II", "III", "IV"]),
        score=(30 + rng.choice([3, 8]) * severity).round(),
    )
    frame["dx"] = frame.score > rng.choice([30, 33])
    table = inspect_table(save(frame.sort_values(rng.choice(["dx", "site", "score", "sex"]))), "dx")
    assert (table.groups, table.suspicion) == (None, "")
    assert "score" in table.X


@pytest.mark.parametrize("name", ["thyroid", "wbcd", "heart", "dermatology", "hepatitis", "pbc"])
def test_a_real_table_reads_as_it_is(save, name):
    X, y = load_dataset(name)
    table = inspect_table(save(X.assign(outcome=y)), "outcome")
    assert (table.groups, table.suspicion) == (None, "")
    pd.testing.assert_frame_equal(table.X, X)


def test_copies_of_rows_raise_no_question(save):
    X, y = load_dataset("heart")
    assert inspect_table(save(X.assign(dx=y).iloc[np.arange(240) % 80]), "dx").suspicion == ""


def test_a_persons_heading_groups_the_rows_and_a_town_merges_nobody(save):
    rng = np.random.default_rng(0)
    frame, who = visits(rng, 18)
    names = np.array(KEYS["names"](rng, 18))
    frame = frame.assign(id=range(len(who)), PatientNo=who, called=names[who], town=names[who % 8])
    table = inspect_table(save(frame), "dx", hide_names=True)
    assert (table.keys, table.grouping) == (["PatientNo"], "heading")
    assert_grouped_by(table, who)
    assert not any(name in str([list(table.X), table.notes, table.columns]) for name in names)


def test_a_heading_that_splits_patients_does_not_silence_the_question(save):
    frame, who = visits(np.random.default_rng(0), 40, 6)
    frame = frame.assign(id=np.arange(len(who)) // 2, Akte=who * 7919 % 1000).drop(columns="age")
    assert first_answer(inspect_table(save(frame), "dx")) == ["Akte"]


def test_numbers_that_start_again_at_each_site(save):
    frame, who = visits(np.random.default_rng(0), 40)
    path = save(
        frame.drop(columns="age").assign(site=who // 10, nth=who % 10 + 1).sample(frac=1, random_state=0)
    )
    assert first_answer(inspect_table(path, "dx")) == ["site", "nth"]
    assert inspect_table(path, "dx", group=["Site", "nth"]).n_groups == 40


@pytest.mark.parametrize("once", [["tag"], ["dx", "age"], ["tag", "dx", "age"]])
def test_what_is_written_on_the_first_visit_holds_for_the_others(save, once):
    rng = np.random.default_rng(0)
    frame, who = visits(rng, noise=5)
    frame.insert(0, "tag", np.array(KEYS["names"](rng, 30))[who])
    path = save(frame.assign(**{name: frame[name].where(frame.index % 4 == 0) for name in once}))
    table = inspect_table(path, "dx", group="tag")
    assert_grouped_by(table, who)
    for read in (table, table.inspect_new(path)):
        assert read.y.tolist() == frame.dx.tolist()
        assert read.X.age.count() == (30 if "age" in once else 120)


def test_a_label_that_is_recorded_at_each_visit_is_not_filled_in(save):
    frame, who = visits(np.random.default_rng(0))
    table = inspect_table(save(frame.assign(id=who, dx=frame.dx.mask(frame.index == 1))), "dx")
    assert table.y.isna().sum() == 1


def test_the_users_word_is_final(save):
    frame, who = visits(np.random.default_rng(0))
    path = save(frame.assign(site=who % 7, patient_id=who // 2))
    table = inspect_table(path, "dx", group="site")
    assert_grouped_by(table, who % 7)
    assert (table.grouping, table.suspicion) == ("named", "")
    table = inspect_table(path, "dx", group="None")
    assert (table.groups, table.grouping, table.suspicion) == (None, "none", "")


@pytest.mark.parametrize(
    ("group", "cause"),
    [
        ("tub:1", "Did you mean 'tube'"),
        ("tube:9", "^'tube:9' is empty"),
        ("spare:1", "is empty"),
        ("dx", "both the label and"),
    ],
)
def test_a_group_that_cannot_be_is_refused(save, group, cause):
    frame, who = visits(np.random.default_rng(0))
    with pytest.raises(ValueError, match=cause):
        inspect_table(save(frame.assign(tube=who, spare="")), "dx", group=group, hide_names=True)


@pytest.mark.parametrize(
    "code",
    [
        "S{:03}-V{}",
        "{:03}_{}",
        "P{}v{}",
        "V{1}/{0}",
        "1{:02}.{}",
        "1{:02}{}",
        "scan_{1}_{0}.nii",
        "{1}{0:03}",
    ],
)
def test_the_part_of_a_code_that_is_suggested_ties_rows_in_new_files_too(save, code):
    frame, who = visits(np.random.default_rng(0))
    frame["tube"] = [code.format(patient, row % 4 + 1) for row, patient in enumerate(who)]
    path = save(frame)
    table = inspect_table(path, "dx", group=first_answer(inspect_table(path, "dx")))
    assert_grouped_by(table, who)
    assert table.identifiers.tube.tolist() == frame.tube.tolist()
    assert table.inspect_new(path).groups.equals(table.groups)


def test_a_name_that_ends_a_code_of_varying_length_is_suggested(save):
    rng = np.random.default_rng(0)
    frame, who = visits(rng)
    names, times = KEYS["names"](rng, 30), ["baseline", "month 3", "month 6", "end of the study"]
    frame["tube"] = [f"{times[row % 4]} - {names[patient]}" for row, patient in enumerate(who)]
    frame["tube"] = frame.tube.str.replace(" - ", " - x1").mask(frame.index == 5)
    assert first_answer(inspect_table(save(frame), "dx")) == ["tube:last"]
    assert inspect_table(save(frame), "dx", group="tube:last").n_groups == 31  # the blank is a group too


def test_a_code_that_holds_only_the_site_raises_no_question(save):
    frame, who = visits(np.random.default_rng(0), patients=120, each=1)
    table = inspect_table(save(frame.assign(tube=[f"{n % 12:02}-{n:03}" for n in who])), "dx")
    assert (table.keys, table.suspicion) == ([], "")


def test_a_number_is_suspected_although_most_patients_came_once(save):
    rng = np.random.default_rng(0)
    frame, who = visits(rng, 100, [1] * 85 + [5] * 15)
    table = inspect_table(save(frame.assign(Akte=KEYS["numbers"](rng, 100)[who])), "dx")
    assert first_answer(table) == ["Akte"]


def test_visits_without_a_key_show_in_their_order_or_their_measurements(save):
    frame, _ = visits(np.random.default_rng(0), 60, noise=0.2)
    frame = frame.drop(columns="age")
    assert "Neighbouring rows" in inspect_table(save(frame), "dx").suspicion
    assert "same measurements" in inspect_table(save(frame.sample(frac=1, random_state=0)), "dx").suspicion


def test_python_warns_a_chapter_stops_and_the_command_says_what_to_type(save):
    frame, who = visits(np.random.default_rng(0))
    path = save(frame.assign(**{"Akte $1": who * 7919 % 1000}))
    with pytest.warns(UserWarning, match="Whose rows are these"):
        assert len(read_table(path, "dx")[0]) == 120
    with pytest.raises(ValueError, match="Whose rows are these") as error:
        read_own_table(path, "dx", None)
    assert "--group 'Akte $1' (30 patients" in as_options(str(error.value))
    assert "--group none" in as_options(str(error.value))
    assert read_own_table(path, "dx", ["Akte $1"])[2].nunique() == 30


@pytest.mark.parametrize(("count", "numbered"), [(5, False), (6, True)])
def test_a_category_of_over_five_values_is_numbered_in_new_files_too(save, count, numbered):
    rng = np.random.default_rng(0)
    frame, _ = visits(rng, 120, 1)
    names = sorted(KEYS["names"](rng, count))
    path = save(frame.assign(seen_by=np.resize(names, 120)))
    plain, table = inspect_table(path, "dx"), inspect_table(path, "dx", hide_names=True)
    new = table.inspect_new(path)
    assert (names[0] in str([list(table.X), table.columns, list(new.shifts.index)])) != numbered
    np.testing.assert_array_equal(new.X, plain.X)
    assert len(table.private_key) == count * numbered
    for column, shown, value in table.private_key.to_numpy():
        assert table.X[f"{column}={shown}"].equals(plain.X[f"{column}={value}"])


@pytest.mark.parametrize("heading", ["Name", "Patient", "Surname", "first_name"])
def test_a_few_names_under_a_persons_heading_are_no_features(save, heading):
    rng = np.random.default_rng(0)
    frame, who = visits(rng, patients=6, each=10)
    table = inspect_table(save(frame.assign(**{heading: np.array(KEYS["names"](rng, 6))[who]})), "dx")
    assert list(table.identifiers) == [heading]


@pytest.mark.parametrize(
    "remarks",
    [
        ["wife of J Baker"] * 4 + ["fasting"] * 116,
        ["Baker"] + [""] * 109 + ["fasting"] * 10,
        ["call Mrs Baker"] + ["late", "fasting"] * 59 + ["late"],
    ],
)
def test_a_remark_on_one_patient_is_hidden_among_common_ones(save, remarks):
    frame, who = visits(np.random.default_rng(0))
    table = inspect_table(save(frame.assign(patient_id=who, remark=remarks)), "dx", hide_names=True)
    assert "Baker" not in str([table.columns, table.notes])
    assert "fasting" in table.columns[-1].levels
