"""What is read from a file, be it the first or a further one."""

from collections import Counter, defaultdict

import pandas as pd

from .columns import Column, as_series
from .groups import groups_by
from .messages import Names, counted, listed, refuse, rows_named
from .numbers import Codes
from .sheet import Sheet, unused_name


class Contents:
    """A file's rows, and an account of how they were read. A file with problems is refused with them all.

    Attributes
    ----------
    X : DataFrame of floats
        One row for every row of data in the file, in order, with NaN for gaps.
    y, groups : Series of str, or None
        Each row's class and group, missing where the cell is empty.
    keys : list of str
        The columns, or parts of codes, that form the groups.
    sources : Series of str
        The name of the column that each feature comes from.
    n_groups : int
        The number of patients: a row that has no group counts as one.
    identifiers : DataFrame of str
        The identifier and group columns, which are never features. Like `groups`, they may name people.
    row_numbers : ndarray
        Where each row stands in the file, counted as a spreadsheet does.
    columns : list of Column
        The kind and treatment of each column, and a count of the values that were changed.
    notes : list of str
        What was skipped, changed or assumed.
    """

    def __init__(self, sheet: Sheet, columns: list[Column], keys: Names) -> None:
        self.columns, self.keys, self.row_numbers = columns, keys, sheet.row_numbers
        self.y = None
        self.groups = groups_by(keys, sheet)
        features: dict = {}
        sources, named = [], {}
        for column in columns:
            if column.kind == "label":
                self.y = column.read_classes()
            if column.kind in ("identifier", "group"):
                named[column.name] = as_series(sheet.written[column.name])
            for name, values in column.features.items():
                features[unused_name(name, features)] = values
                sources.append(column.name)
            sheet.problems += column.problems
            del column.sheet, column.cells  # the text takes far more memory than its numbers
        refuse(sheet.problems)
        if not features:
            raise ValueError("No column of numbers or categories varies from row to row.")
        self.X = pd.DataFrame(features)
        self.sources = pd.Series(sources, features)
        self.identifiers = pd.DataFrame(named, self.X.index)

        self.notes = sheet.notes + _notes_on(columns)
        self.n_groups = len(self.X)
        if self.groups is not None:
            ungrouped = self._count_gaps(self.groups, "Such a row is a group of its own")
            self.n_groups = self.groups.nunique() + ungrouped
        if self.y is not None:
            if self.groups is not None and self.y.groupby(self.groups).count().max() == 1:
                self._share_label(self.y, self.groups)
            self._count_gaps(self.y, "Nothing is learnt from such a row")

    def _share_label(self, y: Codes, groups: Codes) -> None:
        """A label that is recorded once for a patient holds for each visit."""
        self.y = y.fillna(y.groupby(groups).transform("first"))
        if filled := self.y.count() - y.count():
            self.notes.append(f"{y.name!r} is copied within each patient to {counted(filled, 'other row')}.")

    def _count_gaps(self, codes: Codes, fate: str) -> int:
        if count := len(rows := self.row_numbers[codes.isna()]):
            self.notes.append(
                f"{codes.name!r} is missing in {counted(count, 'row')} ({rows_named(rows)}). {fate}."
            )
        return count


def _notes_on(columns: list[Column]) -> list[str]:
    """Each change and caution once, with the columns that it concerns and the number of values changed."""
    concerned = defaultdict(list)
    totals: Counter = Counter()
    for column in columns:
        totals.update(column.notes)
        for note in column.notes:
            concerned[note].append(column.name)
    return [
        f"In {listed(concerned[note])}: {note}" + (f" ({counted(total, 'value')})." if total else ".")
        for note, total in totals.items()
    ]
