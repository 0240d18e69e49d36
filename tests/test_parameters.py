import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlpca_lib.parameters import check_parameters, check_values, declared_parameters, parse_cell

AWKWARD = "a #'\"\\\n\r\t\0%!=éσ\u2028😀"  # comments, quotes, line ends, magics and wide letters
CELL = """\
%load_ext autoreload
seed = 0  # of every random choice
rate = 0.1  # σ, step size
title = "é # not a comment"  # a comment
flag = False
sizes = [
    2,
    4,
]  # hidden units
shape = (3, 4)
sigma: float | str = "auto"
label: str = None
names: list[str] = []
group: str or list[str] = None
anything = None
computed = 2 * seed
"""


def test_reads_defaults_types_and_comments():
    cell = parse_cell(CELL)
    assert (cell["title"].default, cell["title"].description) == ("é # not a comment", "a comment")
    assert (cell["sizes"].type, cell["sizes"].description) == ("list[int]", "hidden units")
    assert cell["sigma"].type == "float | str"
    assert len(cell) == 12


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("seed", 3, True),
        ("seed", 3, 3.0),
        ("rate", 1, "1e-3"),
        ("title", "007", 7),
        ("flag", True, "false"),
        ("sizes", [], "[4,5]"),
        ("sizes", [8], [8, "9"]),
        ("shape", [5, 5], 5),
        ("sigma", 0.5, None),
        ("label", None, 3),
        ("names", ["a"], [1]),
        ("group", "a", 1),
        ("group", ["a"], [1]),
    ],
)
def test_a_wrong_type_is_named(name, good, bad):
    check_values({name: good, "anything": bad, "computed": bad}, parse_cell(CELL))
    with pytest.raises(ValueError, match=f"Parameter '{name}' must be"):
        check_values({name: bad}, parse_cell(CELL))


@pytest.mark.parametrize(
    ("comment", "good", "bad", "allowed"),
    [
        ("(0 to 0.5)", [0, 0.5], [-1, 0.51, float("nan")], "from 0 to 0.5"),
        ("(at least 2)", [2, 1e9, [2, 3]], [1, float("inf"), [2, 1], [], "3"], "at least 2"),
        ("(-1 to 5,000)", [-1, 5000], [5001], "from -1 to 5,000"),
    ],
)
def test_a_value_outside_the_range_in_its_comment_is_named(comment, good, bad, allowed):
    declared = parse_cell(f"x = None  # how much {comment}")
    for value in good:
        check_values({"x": value}, declared)
    for value in bad:
        with pytest.raises(ValueError, match=f"Parameter 'x' must be {allowed}; got"):
            check_values({"x": value}, declared)


def test_a_near_miss_gets_a_suggestion():
    with pytest.raises(ValueError, match=r"'Seeds'\. Did you mean 'seed'\?"):
        check_values({"Seeds": 1}, parse_cell(CELL))


def test_a_notebook_without_a_parameters_cell_takes_none():
    declared = declared_parameters({"cells": [{"metadata": {}, "source": "seed = 0"}]})
    with pytest.raises(ValueError, match="no cell tagged 'parameters'"):
        check_values({"seed": 1}, declared)


def test_the_kernel_check_is_silent_in_a_script():
    assert check_parameters() is None


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.recursive(st.none() | st.booleans() | st.integers() | st.text(AWKWARD), st.lists, max_leaves=5))
def test_every_default_is_read_back_and_accepted(default):
    parameter = parse_cell(f"x = {default!r}  # why")["x"]
    assert (parameter.default, parameter.description) == (default, "why")
    assert parameter.accepts(default)
