"""Numbers as people write them: either decimal mark, limits, units, and signs for a missing value."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

Codes = pd.Series  # of text, with NaN for a gap
Cells = np.ndarray  # of text, with "" for a gap
Values = np.ndarray  # of floats, with NaN for a gap

# Among categories these are answers like any other. Among numbers, and as a label, they are gaps.
NO_ANSWER = r"null|unknown|refused|declined|don.t know|n/k|pending|not (known|done|measured|a\w+able)"
FAULTY = "is not a number. Correct it, name it in `missing=`, or leave the column out with `drop=`."

# A dash or "none" can be a category, so neither is a gap in every column.
_GAP = r"(?i:|na|#?n/a|n\.a\.?|<na>|nan|(?-i:NULL)|\?+|\.|#[a-z/0]+[!?]|missing|not recorded)"
_CODE = r"(7{1,5}|8{1,5}|9{1,5}[789]?|([789])\2+\.\2+)"
_POINT, _COMMA = (
    rf"[+\-−]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:[eE][+\-−]?\d+)?"
    for mark, thousands in (".,", ",.")
)
_BEFORE = r"([<≤>≥= ]*)([$€£]|1[:/]|) ?"  # a limit, then a currency or the 1 of a titre
_AFTER = r" ?((?:[%°$€£]|[^\W\d_])\S*|)(\+*)"  # a unit, then the + of 90+
_QUANTITY = {".": re.compile(f"{_BEFORE}({_POINT}){_AFTER}"), ",": re.compile(f"{_BEFORE}({_COMMA}){_AFTER}")}
_TO_PYTHON = {".": str.maketrans("−", "-", ", '’"), ",": str.maketrans("−,", "-.", ". '’")}
_PROOFS = {
    ".": rf"(?m)^(?=.*\.){_BEFORE}(?!{_COMMA}{_AFTER}$){_POINT}{_AFTER}$",
    ",": rf"(?m)^(?=.*,){_BEFORE}(?!{_POINT}{_AFTER}$){_COMMA}{_AFTER}$",
}

is_gap = re.compile(_GAP).fullmatch
is_number = re.compile(f"{_POINT}|{_COMMA}").fullmatch
is_word = re.compile(f"(?!({_GAP}|[<≤>≥= ]*({_POINT}|{_COMMA}))$)").match  # no gap, number or limit
first_ambiguous = re.compile(
    rf"(?m)^{_BEFORE}[+\-−]?[1-9]\d{{0,2}}[.,]\d{{3}}(?![eE][+\-]?\d){_AFTER}$"
).search


def for_each(cells: Cells, function: Callable, dtype: type = object) -> np.ndarray:
    """A function of every cell. Most cells of a long column recur, so each is worked out once."""
    return np.array(list(map(cache(function), cells)), dtype)


def whole(cell: str) -> str:
    """A number such as 1.0 as 1, and any other cell as it is."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell)


def marks_shown(lines: str) -> set[str]:
    """The decimal marks that some line proves: 1,5 proves the comma, and 1,234 proves nothing."""
    return {mark for mark in _PROOFS if mark in lines and re.search(_PROOFS[mark], lines)}


def parse(cells: Cells, mark: str) -> tuple[Values, Cells, str]:
    """Each cell's value or NaN; how it was changed, or `FAULTY`; and a unit that nine cells in ten share."""
    values, changes, units = for_each(cells, lambda cell: _read(cell, mark)).T
    counts = Counter(units[cells != ""])
    unit = next((unit for unit in counts if counts[unit] >= 0.9 * counts.total()), "")
    in_other_units = (units != "") & (units != unit)
    values[in_other_units], changes[in_other_units] = np.nan, FAULTY
    return values.astype(float), changes, unit


def _read(cell: str, mark: str) -> tuple[float, str, str]:
    """One cell's value, its change and its unit."""
    if found := _QUANTITY[mark].fullmatch(cell):
        limit, before, digits, after, plus = found.groups()
        value, unit = float(digits.translate(_TO_PYTHON[mark])), before + after
        if abs(value) < 1e100:  # its square must be finite
            if limit.startswith(("<", "≤")):
                return min(value, value / 2), "a value below a limit is read as half the limit", unit
            return value, "a value above a limit is read as the limit" if limit or plus else "", unit
    if re.search(r"(?i)\d|^\W?inf(inity)?$|∞", cell):
        return np.nan, FAULTY, ""
    return np.nan, cell and "a word among numbers is read as a gap", ""


def customary_codes(values: Values) -> list[float]:
    """Values such as -9 or 999 that stand far outside all the others, and so mean "missing"."""
    codes: list = []
    for order, pattern in ((1, f"-1|-{_CODE}"), (-1, _CODE)):  # inwards from the lowest, then the highest
        distinct, outer = np.setdiff1d(values[~np.isnan(values)], codes)[::order], []
        for value in distinct[:-2]:
            if not re.fullmatch(pattern, f"{value:.10g}"):
                break
            outer.append(value)
        while outer and not _stand_apart(outer, distinct[len(outer) :], values):
            outer.pop()
        codes += outer
    return codes


def _stand_apart(codes: list, rest: Values, values: Values) -> bool:
    """The less likely a value is to be a measurement, the less far away it must lie."""
    inner = codes[-1]
    recur = np.isin(values, codes).sum() > len(codes)
    distance, spread = abs(inner - rest[0]), np.ptp(rest)
    if inner < 0 <= rest[0]:
        return inner < -1 or distance > max(1, spread / 4)
    if not 0 < inner <= 99:
        return distance > (spread / 2 if recur else spread)
    return "9" in str(codes[0]) and distance > (spread if recur else 3 * spread)
