"""Find the table among a file's rows: its names, and its cells as text."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Sequence
from difflib import get_close_matches
from itertools import accumulate, islice, zip_longest
from pathlib import Path
from statistics import mode

import numpy as np
import pandas as pd

from .messages import as_list, listed
from .numbers import Cells, for_each, is_gap, is_number, is_word, marks_shown, whole
from .rows import TOP_ROWS, Row, Rows, check_shape, names_label, numbered, read_rows, tidy

_REST = r"\.?( ?[:(=±].*| [^\W\d].*)?"  # "Mean (SD)" or "N of cases", but not "N-H" or "SD 012"
_TOTAL = rf"(?i:(grand |sub)?(totals?|summe|gesamt|mean|average|mittelwert|moyenne|median){_REST})"
# These may also be codes, such as the stage N, so above the foot they count only if they occur once.
_STATISTIC = (
    r"(?i)(sum|avg|media|sd|sem?|iqr|std?\.? ?(dev)?|standard \w+|variance|(min|max)(imum)?|range|count|n"
    rf"|\d\d%){_REST}|{_TOTAL}"
)
_has_digit = re.compile(r"\d").search


class Sheet:
    """The table in a file. `label`, the name of any one column, helps to find it.

    Attributes
    ----------
    written : dict of ndarray
        The cells under each name.
    marks : set of str
        The decimal mark that was given, or else those that the file shows.
    notes, problems : list of str
        What was skipped or assumed, and what stops the file from being read.
    """

    def __init__(
        self, path: str | Path, label: str, sheet: str = "", decimal: str = "", encoding: str = ""
    ) -> None:
        if decimal not in (None, "", ".", ","):
            raise ValueError(f"The decimal mark must be '.' or ','; got {decimal!r}.")
        self.notes: list[str] = []
        rows, separator = read_rows(Path(path).expanduser(), label, sheet, encoding, self.notes)
        header, rows = _find_table(rows, label, self.notes)

        width = mode(map(len, rows.values()))
        check_shape(len(rows), width)
        self.problems = [
            f"Row {number} has {len(rows.pop(number))} cells, but most have {width}."
            for number in list(rows)
            if len(rows[number]) != width
        ]
        body = np.array(list(rows.values()), object).T
        self.row_numbers = np.array(list(rows))
        may_be_split_decimal = separator == "," and len(set(body[0])) < len(rows)
        if width == len(header) + 1 and all(body[-1]) and not may_be_split_decimal:
            header = ["", *header]  # R writes row names with no heading
        if header and (any(header[width:]) or any(body[len(header) :].flat)):
            raise ValueError(f"Most rows have {width} cells, but the header has {len(header)}. Check them.")

        self.header = header
        self.written: dict = {}
        for place, (name, cells) in enumerate(zip_longest(header[:width], body), 1):
            if name or any(cells):
                self.written[unused_name(name or f"column {place}", self.written)] = cells
        self._folded = {name.casefold(): name for name in self.written}

        lines = "\n".join(body.flat)
        self.marks = {decimal} if decimal else marks_shown(lines)
        if not decimal and (separator == "," or ("," not in lines and separator != ";")):
            self.marks.add(".")

    def match(self, wanted: str) -> str:
        """The name of a column in any letter case, or nothing."""
        wanted = tidy(wanted)
        return wanted if wanted in self.written else self._folded.get(wanted.casefold(), "")

    def find(self, wanted: str) -> str:
        """As `match`, for a column whose absence is a problem."""
        if not (name := self.match(wanted)):
            hint = f"The columns are {listed(list(self.written))}."
            if near := get_close_matches(wanted, self.written):
                hint = f"Did you mean {listed(near)}?"
            self.problems.append(f"There is no column {wanted!r}. {hint}")
        return name

    def take_options(self, keep: Sequence, missing: Sequence, find: Callable) -> None:
        """Take the columns to keep, and codes for a missing value such as "-1", ">=90" or "smoker=9"."""
        self.kept = set(map(find, as_list(keep)))
        self.missing = defaultdict(set)  # by column, and under None for all
        for typed in as_list(missing):
            *name, code = re.split(r"(?<=[^<>= ]) ?= ?", tidy(typed), maxsplit=1)
            self.missing[find(*name) if name else None].add(whole(code))

    def cells(self, name: str, is_key: bool = False) -> Cells:
        """A column with every sign of a missing value made empty."""
        # Patient 99 is not missing because a measurement of 99 is.
        codes = self.missing[name] | self.missing[name if is_key else None]
        return for_each(
            self.written[name], lambda cell: "" if is_gap(cell) or (codes and whole(cell) in codes) else cell
        )


def unused_name(name: str, taken: Container) -> str:
    """The name, with a number if it is taken: "age (2)"."""
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name} ({count})"
    return candidate


def _find_table(rows: Rows, label: str, notes: list[str]) -> tuple[Row, Rows]:
    """The header, if there is one, and the rows of data. `label` may be the name of any one column."""
    if _lies_sideways(rows, label):
        rows = numbered(zip_longest(*(row for row in rows.values() if _filled(row) > 1)))
        notes.append("The table lay sideways and was turned, so its row numbers count the file's columns.")
    everything = set(rows)
    header = _take_header(rows, label)
    _drop_summaries(rows, header)
    if not rows:
        raise ValueError("The file has a header but no rows of data.")
    if not header:
        notes.append("There is no header, so the columns are named 'column 1' onwards.")
    if len(skipped := sorted(everything - set(rows))) > (1 if header else 0):
        notes.append(f"Rows {listed(skipped)} are headings, remarks or summaries, and not data.")
    return header, rows


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _lies_sideways(rows: Rows, label: str) -> bool:
    """Whether the first column holds names, and the label's name opens a row of values."""
    names = set(filter(is_word, (row[0] for row in rows.values())))
    for name, *cells in rows.values():
        if names_label(label, [name]):
            are_values = len(set(filter(is_word, cells))) < _filled(cells) / 2
            return are_values and len(names) > 0.8 * len(rows)
    return False


def _take_comments(rows: Rows) -> Rows:
    """Remove the rows that start with #, unless they run on to the end, as patient #001 and the rest do."""
    marked = [number for number, row in rows.items() if row[0].startswith("#") and not is_gap(row[0])]
    are_data = len(marked) > len(rows) / 2 and marked[-1] > max(rows) - 3
    return {} if are_data else {number: rows.pop(number) for number in marked}


def _take_header(rows: Rows, label: str) -> Row:
    """Remove the comments and all that stands above the first row of data, and return the names, if any."""
    comments = _take_comments(rows)
    top = dict(islice(rows.items(), TOP_ROWS))
    width = max(map(_filled, top.values()), default=0)
    if width < 2:
        raise ValueError("Found only one column. Separate columns with commas, semicolons, tabs or bars.")

    # Titles and export details, such as "Year, 2020", fill fewer cells than the header.
    wide = [n for n in top if _filled(top[n]) > width / 2]
    opening = [n for n in wide if _filled(top[n]) > 2][:1] + wide[:1]
    headers = [n for n in wide if names_label(label, top[n])]
    headers = headers or [n for n in opening if _is_header(top[n], top)]
    first = (headers or opening)[0]
    above = {n: rows.pop(n) for n in top if n < first}.get(first - 1, [])
    if not headers:  # NumPy writes the names as a comment
        names = [cell.lstrip("# ") for cell in comments.get(first - 1, [])[-width:]]
        return names if len(names) == width else []

    headings = [above, rows.pop(first)] if _filled(above) > 1 else [rows.pop(first)]
    # Further names, units or questions stand between the header and the first number.
    below = dict(islice(rows.items(), TOP_ROWS))
    for n, row in below.items():
        if any(map(is_number, row)) or set(_strangers(row, below)) != {True}:
            break
        headings.append(rows.pop(n))
    return _join_headings(label, *headings[:2])


def _join_headings(label: str, upper: Row, lower: Sequence = ()) -> Row:
    """The names in the better row. One that repeats takes both headings, of which the upper may span."""
    # Row names often have no heading, so the first cell does not count.
    own = max(upper, lower, key=lambda row: (names_label(label, row), len(set(row[1:]) - {""})))
    spans = list(accumulate(upper, lambda left, cell: str(cell or left)))
    counts = Counter(spans if own is upper else lower)
    names = []
    for name, written, over, under in zip_longest(own, upper, spans, lower, fillvalue=""):
        repeats = under not in ("", over) and counts[over if own is upper else under] > 1
        names.append(f"{over} {under}".strip() if repeats else name or written)
    return names[: len(own)]


def _is_header(row: Row, top: Rows) -> bool:
    """Whether the table's first row holds names, and not the first patient."""
    if strangers := _strangers(row, top):
        return sum(strangers) > len(strangers) / 2
    numbers = pd.to_numeric(pd.Series(row), errors="coerce").dropna()
    is_axis = len(numbers) > 6 and numbers.is_monotonic_increasing  # wavelengths, or time points
    return is_axis or not any(map(is_number, row))


def _strangers(row: Row, rows: Rows) -> list[bool]:
    """Whether each word of a row is foreign to its column. Among names or remarks, none can be."""
    verdicts = []
    for word, *cells in zip_longest(row, *(other for other in rows.values() if other != row), fillvalue=""):
        if is_word(word):
            if names_label(word, cells):
                verdicts.append(False)
            elif any(map(is_number, cells)) or len(set(cells)) < len(cells) / 2:
                verdicts.append(True)
    return verdicts


def _drop_summaries(rows: Rows, header: Row) -> None:
    """Remove the header where it recurs, subtotals, and the totals and remarks at the foot."""
    openings = Counter(row[0] for row in rows.values())
    are_numbered = len(list(filter(_has_digit, openings.elements()))) > 0.6 * len(rows)
    at_foot = True
    for number, row in reversed(list(rows.items())):
        # Where patients are numbered, a first cell without a digit is no patient's.
        is_nobody = are_numbered and not _has_digit(row[0]) and not is_gap(row[0])
        caption = next(filter(is_word, row), "")
        is_summary = re.fullmatch(_STATISTIC if at_foot or openings[caption] == 1 else _TOTAL, caption)
        if at_foot:
            is_remark = _filled(row) == 1 and re.search(r"\w \w+ |^[^\w?.+-]|: ", caption)
            is_short = is_nobody and _filled(row) < _filled(header)
            at_foot = any([is_summary, is_remark, is_short]) and all(_strangers(row, rows))
        if at_foot or (is_summary and is_nobody) or row == header:
            del rows[number]
