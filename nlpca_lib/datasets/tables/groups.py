"""Whose row each is, by the columns that the user names or by one headed as a person's identifier."""

import re

import pandas as pd

from .columns import PERSON_HEADINGS, as_series, one_spelling, words_of
from .messages import Names
from .numbers import Codes
from .sheet import Sheet


def split_key(key: str, sheet: Sheet) -> Names:
    """The column that a key names, and then the part of its code that is meant, if any."""
    return [key] if sheet.match(key) else re.split(r":(?=[+-]?[1-9]\d*$|last$)", key)


def codes_in(sheet: Sheet, name: str) -> Codes:
    """A column's cells as codes. One that heads each patient's rows, above blanks, holds for them all."""
    codes = as_series(one_spelling(sheet.cells(name, is_key=True)), name)
    is_written_once = pd.notna(codes[0]) and codes.nunique() == codes.count() <= 0.6 * len(codes)
    return codes.ffill() if is_written_once else codes


def parts_of(codes: Codes) -> Codes:
    """Each code's runs of letters and of digits; or, if their number varies, what punctuation divides."""
    runs, pieces = codes.str.findall(r"\d+|[^\W\d_]+"), codes.str.findall(r"[^\W_]+")
    return pieces if runs.str.len().nunique() > 1 and pieces.str.len().min() > 1 else runs


def part_of(codes: Codes, part: str = "") -> Codes:
    """Each code's second or last part ("2", "last"), or all but its last or first two signs ("-2", "+2")."""
    if not part or not codes.count():
        return codes
    if part.startswith("-"):
        return codes.str[: int(part)]
    if part.startswith("+"):
        return codes.str[int(part) :]
    return parts_of(codes).str[-1 if part == "last" else int(part) - 1]


def groups_by(keys: Names, sheet: Sheet) -> Codes | None:
    """Each row's group: rows belong together if they agree in every key."""
    parts = []
    for key in keys:
        name, *part = split_key(key, sheet)
        if name := sheet.find(name):
            parts.append(codes := part_of(codes_in(sheet, name), *part).astype(str).fillna(""))
            if not any(codes):
                sheet.problems.append(f"{key!r} is empty in every row, so it cannot be the group.")
    joined = [" ".join(row).strip() for row in zip(*parts, strict=True)]
    return as_series(joined, " and ".join(keys)) if parts else None


def headed_key(sheet: Sheet, identifiers: Names) -> Names:
    """The identifier with the surest heading for a person, if it repeats and no equal contradicts it."""
    for heading in PERSON_HEADINGS:
        if names := [name for name in identifiers if re.fullmatch(heading, words_of(name))]:
            people = pd.DataFrame({name: codes_in(sheet, name) for name in names}).dropna()
            agree = all(people.nunique() == len(people.drop_duplicates()))
            return names[:1] if agree and any(people.duplicated()) else []
    return []
