"""What each column of a user's table is, and the numbers that it becomes."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from . import numbers
from .messages import rows_named
from .numbers import FAULTY, NO_ANSWER, Cells, Codes, Values, for_each, is_number, whole
from .sheet import Sheet

MAX_CATEGORIES = 20  # or five times as many, if each has ten rows on average or the column is kept
MAX_SHOWN = 5  # a category of no more values cannot be a list of people
FEW_ROWS = 10  # a rarer remark may be about one patient
_USED_KINDS = "number", "category", "label"

_PERSON = "patient(en)?|pat|pt|subject|subj|participant|volunteer|person|donor|animal|mouse"
_RECORD = (
    f"{_PERSON}|case|fall|(medical )?record|encounter|accession|sample|specimen|study|hospital|chart|row"
)
_NUMBER = "id|no|nr|nbr|num|number|nummer"
# The headings of a person's identifier, the surest first. A bare "id" may number the rows.
PERSON_HEADINGS = (
    rf"u?({_PERSON}) ?({_NUMBER}|code)?|mrn|ssn|seqn|nhs ?({_NUMBER})",
    r"(record )?id",
    rf"(({_PERSON}|first|last|family|given|full|sur|fore|vor|nach) ?)?names?|initials",
)
_IDENTIFIER = (
    rf"^(?!pa?t$)({'|'.join(PERSON_HEADINGS)})$"  # PT may be a prothrombin time
    r"|\b(id ?(no|nr|num|\d+)?|identifier|uu?id|[epr]id|mrn|ssn|seqn|usubjid"
    rf"|rownames|({_RECORD}|nhs|hosp|reg|serial|code) ?({_NUMBER})|s[lr]? no)\b(?! of\b)"
)
# These may also head a measurement or a category: "code", "hospital", or NO for nitric oxide. Row names have
# no heading, and so are "column 1".
_PERHAPS_IDENTIFIER = rf"({_RECORD})( code| name)?|no|nr|number|index|code|unnamed 0|column 1|"
_FEW_VALUES = 10  # fewer may be a scale, or a list of sites

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(r?uary|ch|il|e|y|ust|[eo]m?ber)?\.?"
_DATE = (
    rf"(?i)(\d\d?([-/.])\d\d?\2\d{{2,4}}|\d{{4}}([-/.])\d\d?\3\d\d?|\d\d?[ -]?{_MONTH}[ -]?\d{{2,4}}"
    rf"|{_MONTH}[ -](\d\d?,? )?\d{{2,4}}|(?!1:\d+$)\d\d?:\d\d(:\d\d)?"  # 1:40 is a titre
    r"|(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01]))([ T].*)?"
)
_STEP = rf"(?i).*\d|(?!none|{NO_ANSWER})[^\W\d]{{3}}"  # of a scale: >2, 2a or "many", but not ND
_ABBREVIATION = r"(\w|\w{3}) (?i:\1)([a-z]+|[A-Z]{3,})"  # "F Female" or "Pos positive", but not "I III"
_TICKED = r"(?!.*\b(\d+)\b.*\b\1\b)[1-9]\d?(, ?[1-9]\d?)*"  # "1,3", with no answer twice
_FIRST_AND_LATER = r"(?ms)^(\d+)\b.*, ?\1\b|, ?(\d+)\b.*^\2\b"


@dataclass
class Column:
    """One column of a sheet, which reads itself as the kind that is asked for or that it seems to be.

    Attributes
    ----------
    kind, treatment : str
        What it is, and what became of it.
    notes : Counter
        Each change with its number of values, and each caution with 0.
    features : dict of ndarray
        What it adds to X, by name.
    values : ndarray
        Its last feature, if it has any. A category's features all have the same gaps.
    levels : dict of str
        A category's values as they are shown, each with its spelling in the file, which may name a person.
    """

    name: str
    kind: str
    treatment: str
    notes: Counter

    def __init__(self, sheet: Sheet, name: str, kind: str) -> None:
        self.sheet, self.name, self.cells = sheet, name, sheet.cells(name)
        self.is_kept = name in sheet.kept  # then it is no identifier, date or text, and holds no code
        self.become(kind)

    def become(self, kind: str, treatment: str = "left out") -> None:
        """Start afresh as this kind, with no feature. If the kind is used, count each sign that is a gap."""
        self.kind, self.treatment = kind, treatment
        self.gaps = np.sum(self.cells == "")
        self.features: dict = {}
        self.levels: dict = {}
        self.problems: list = []
        signs = self.sheet.written[self.name][self.cells == ""] if kind in _USED_KINDS else []
        self.notes = Counter(f"{sign!r} is read as a gap" for sign in signs if sign)

    def read(self, hide_names: bool) -> None:
        """Decide what it is, and read it so."""
        filled = self.cells[self.cells != ""]
        if not any(filled):
            return self.become("empty")
        if not self.is_kept and self.sheet.header and _is_identifier(self.name, filled):
            return self.become("identifier", "left out, because of its name")
        if not self.is_kept and _holds_dates(self.name, filled[:200]):
            return self.become("date")

        self.read_numbers()
        if not _holds_measurements(filled, self.values[self.cells != ""], self.sheet.marks):
            self._read_words(Counter(one_spelling(filled)), hide_names)
        elif not self.is_kept and not self.unit and _is_serial(self.found, filled):
            self.become("identifier", "left out: it holds serial numbers")
        elif not np.ptp(self.found) and not self.problems:
            self.become("constant", "left out: it has one value")

    def read_numbers(self, known: Values | tuple = ()) -> None:
        """Read it as numbers. `known` are its values in another table, which help to spot a code."""
        self.become("number", "used")
        # The column's own cells show its decimal mark, or else the rest of the file does.
        lines = "\n".join(self.cells)
        marks = numbers.marks_shown(lines) or self.sheet.marks
        if len(marks) != 1 and (doubtful := numbers.first_ambiguous(lines)):
            self.problems.append(
                f"Column {self.name!r}: {doubtful[0]!r} could be a decimal or grouped thousands. "
                "Name the decimal mark, '.' or ',', with `decimal=`."
            )
        mark = max(marks or ".", key=lines.count)  # of two, the rarer is reported as faulty
        values, changes, self.unit = numbers.parse(self.cells, mark)
        if self.unit:
            self.treatment = f"used, without {self.unit!r}"
        self.refuse(changes == FAULTY, FAULTY)
        self.notes.update(filter(None, changes))

        for code in numbers.customary_codes(np.append(values, known)):
            if code in values and not self.is_kept:
                self.notes[f"the code {code:g} is read as a gap"] = sum(values == code)
                values[values == code] = np.nan
                self.notes[f"if {code:g} is a measurement, `keep=` the column"] = 0
        self.values = self.features[self.name] = values
        self.found = values[~np.isnan(values)]
        self.gaps = len(values) - len(self.found)
        others = set(self.found) - {0}  # some tables, such as Pima, write a missing pressure as 0
        if 0 in values and len(others) > _FEW_VALUES and min(others) > max(others) / 3:
            self.notes["0 lies far below the other values. If it is a gap, name it in `missing=`"] = 0

    def _read_words(self, counts: Counter, hide_names: bool) -> None:
        filled = counts.total()
        most = max(min(MAX_CATEGORIES, filled / 2), filled / 10, 3)
        if len(counts) == 1:
            self.become("constant", "left out: it has one value. If a blank means no, write that")
        elif len(counts) <= 5 * MAX_CATEGORIES and (self.is_kept or len(counts) <= most):
            levels = {}
            for number, word in enumerate(sorted(counts), 1):
                is_remark = counts[word] < FEW_ROWS and (" " in word or filled < len(self.cells) / 2)
                may_be_name = is_remark or len(counts) > MAX_SHOWN
                levels[f"value {number}" if hide_names and may_be_name else word] = word
            self.read_levels(levels)
        else:
            self.become("text", f"left out: {len(counts):,} different values")

    def read_levels(self, levels: dict) -> None:
        """Read it as a 0/1 feature for each level; of two levels, only the second is needed."""
        used = list(levels)[1:] if len(levels) == 2 else levels
        self.become("category", f"used as 0 or 1 for {', '.join(used)}")
        self.levels = levels
        level_of = {category_key(levels[level]): level for level in levels}
        read = for_each(self.cells, lambda cell: level_of.get(category_key(cell), ""))
        self._count_spellings(read)
        self.notes.update("a new value is read as a gap" for cell in self.cells[read == ""] if cell)
        for level in used:
            self.values = self.features[f"{self.name}={level}"] = np.where(read == "", np.nan, read == level)

    def read_classes(self) -> Codes:
        """Read it as the label, with NaN for gaps, customary codes and the words for no answer."""
        self.cells = self.sheet.written[self.name] if self.is_kept else _without_codes(self.cells)
        self.become("label", "the class to predict")
        if self.notes:
            self.notes["a gap means no label. If it is a class, `keep=` the column"] = 0
        classes = one_spelling(self.cells)
        self._count_spellings(classes)

        numeric = for_each(classes, is_number, bool)
        count = numeric.sum()
        if count < min(10, len(classes) / 5) and all(numeric[-count:]) and not self.is_kept:
            self.refuse(
                numeric,
                "is a number at the foot of a column of words. If such a row is a summary, delete it. If it "
                "is a class, `keep=` the column.",
            )
        return as_series(classes, self.name)

    def _count_spellings(self, read: Cells) -> None:
        respelt = one_spelling(self.cells) != for_each(self.cells, whole)
        self.notes.update(f"other spellings are read as {word!r}" for word in read[respelt] if word)
        for short, long in pairwise(sorted(set(read), key=str.casefold)):
            if re.fullmatch(_ABBREVIATION, f"{short} {long}"):
                self.notes[f"if {short!r} means {long!r}, spell them alike"] = 0

    def refuse(self, faulty: np.ndarray, reason: str) -> None:
        """Record a problem for any faulty cells, and quote the first."""
        if faulty.any():
            rows = rows_named(self.sheet.row_numbers[faulty]).capitalize()
            self.problems.append(f"{rows}, column {self.name!r}: {self.cells[faulty][0][:40]!r} {reason}")


def as_series(cells: Iterable, name: str = "") -> Codes:
    """Text with NaN for its gaps."""
    return pd.Series(cells, name=name, dtype=str).replace("", np.nan)


def category_key(cell: str) -> str:
    """What the spellings of one category share. Case matters in the genotypes AA, Aa and aa."""
    return cell if re.fullmatch(r"(?i)(.)\1", cell) else whole(cell.casefold().removesuffix("."))


def one_spelling(cells: Cells) -> Cells:
    """Each cell in the commonest spelling of its category."""
    usual: dict = {}
    read = {
        cell: usual.setdefault(category_key(cell), whole(cell)) for cell, _ in Counter(cells).most_common()
    }
    return for_each(cells, read.get)


def _without_codes(cells: Cells) -> Cells:
    """Classes, less the codes and words that stand for no answer."""
    values = numbers.parse(cells, ".")[0]
    is_code = np.isin(values, numbers.customary_codes(values))
    no_answer = f"(?i){NO_ANSWER}"
    if "+" not in "".join(cells):  # otherwise a dash means negative
        no_answer += "|[-–—]+"
    return np.where(is_code | for_each(cells, re.compile(no_answer).fullmatch, bool), "", cells)


def words_of(name: str) -> str:
    """A column's name as lower-case words: "PatientID" and "patient_id" give "patient id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.replace("#", " no"))
    return " ".join(re.findall(r"[^\W_]+", spaced)).lower()


def _is_identifier(name: str, filled: Cells) -> bool:
    """Whether the heading is an identifier's, and the cells that are filled allow it."""
    words = words_of(name)
    is_sure = re.search(_IDENTIFIER, words)
    if not (is_sure or re.fullmatch(_PERHAPS_IDENTIFIER, words)):
        return False

    # "ID" may be a diameter and "PID" a disease, but an identifier has no fractions and is not yes or no.
    n_values = len(set(filled))
    has_fractions = re.search(r"(?m)^-?\d*[.,]\d*[1-9]\d*$", "\n".join(filled))
    if has_fractions or (n_values == 2 and len(filled) >= _FEW_VALUES):
        return False
    return bool(is_sure) or n_values > max(_FEW_VALUES, 0.9 * len(filled))


def _is_serial(values: Values, filled: Cells) -> bool:
    """Whether whole numbers have leading zeros, or crowd a narrow range without ever repeating."""
    n_values = len(set(values))
    # So many measurements in so narrow a range would coincide, as birthdays do, all but once in a million.
    is_crowded = n_values == len(values) and max(n_values, n_values**2 / 28) > np.ptp(values)
    has_zeros = re.search(r"(?m)^0\d\d+$", "\n".join(filled))
    return n_values >= _FEW_VALUES and not any(values % 1) and bool(is_crowded or has_zeros)


def _holds_dates(name: str, sample: Cells) -> bool:
    """Whether most cells are dates or times, or are counts of days under a date's heading."""
    is_named = re.search(r"\b(date|datum|dob|birthdate|timestamp)\b", words_of(name))
    pattern = re.compile(rf"{_DATE}|\d{{5,}}([.,]\d*)?" if is_named else _DATE)
    return for_each(sample, pattern.fullmatch, bool).mean() > 0.5


def _holds_measurements(filled: Cells, values: Values, marks: set) -> bool:
    """Whether cells are numbers, perhaps among words and limits, and not a scale or lists of answers."""
    is_read = ~np.isnan(values)
    is_plain = is_read & for_each(filled, lambda cell: cell == cell.strip("<≤>≥+"), bool)
    points = set(values[is_plain])
    has_steps = any(re.match(_STEP, cell) and not is_number(cell) for cell in filled[~is_plain])
    is_scale = has_steps and points <= set(range(13)) and len(filled) > 2 * len(points)
    # "1,2" and "2,3" list the answers to one question, if one of them stands both first and later.
    may_be_lists = "." in marks and all(re.fullmatch(_TICKED, cell) for cell in filled)
    if not points or is_scale or (may_be_lists and re.search(_FIRST_AND_LATER, "\n".join(set(filled)))):
        return False
    # Where most cells say "not done", the numbers are still most of the different values.
    return is_read.mean() >= 0.5 or len(set(values[is_read])) > len(set(filled)) / 2
