"""Read a table of your own, with a stated treatment for every row and column."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from .columns import Column
from .contents import Contents
from .groups import headed_key, split_key
from .leak import suspicion
from .messages import as_list, listed, rows_named
from .new import NewRows
from .sheet import Sheet

UNUSED_KINDS = "identifier", "date", "text", "constant", "empty"


class Table(Contents):
    """A user's table: `X`, `y`, `groups`, `columns`, `notes` and the rest of its `Contents`.

    Attributes
    ----------
    grouping : {"named", "heading", "none", "assumed"}
        Whether rows are grouped by the columns that were named, or by one headed as a person's identifier;
        or are different people, because the user said so or because nothing says otherwise.
    suspicion : str
        Empty, unless rows seem to be one patient's. Then it is a question, to be answered with `group`
        before any score is trusted.
    """

    grouping: str
    suspicion: str
    keep: Sequence  # this option and the next hold for new rows too
    missing: Sequence

    @property
    def private_key(self) -> pd.DataFrame:
        """What each numbered value stands for. It may name people."""
        rows = [(column.name, *level) for column in self.columns for level in column.levels.items()]
        return pd.DataFrame(rows, columns=["column", "shown", "value"]).query("shown != value")

    def account(self) -> list[str]:
        """The notes, with the columns that were left out and the rows that were grouped unasked."""
        said = []
        if unasked := [f"{each.name!r} ({each.kind})" for each in self.columns if each.kind in UNUSED_KINDS]:
            said.append(f"Left out: {', '.join(unasked)}.")
        if self.grouping == "heading":
            said.append(f"Rows that share {listed(self.keys)} stay together, as {self.n_groups:,} patients.")
        return said + self.notes

    def labelled(self) -> tuple[pd.DataFrame, pd.Series]:
        """X and y for the rows that have a class."""
        if self.y is None:
            raise ValueError("The table was read without a label.")
        return self.X[self.y.notna()], self.y.dropna()

    def inspect_new(
        self,
        path: str | Path,
        *,
        missing: Sequence[str | float] = (),
        same_units: Sequence[str] = (),
        **saved: Any,
    ) -> NewRows:
        """Read and check further rows. `same_units` names columns that are right however far they moved.

        `missing`, `sheet`, `decimal` and `encoding` are as in `inspect_table`.
        """
        sheet = Sheet(path, self.sources.iloc[0], **saved)
        sheet.take_options(self.keep, as_list(self.missing) + as_list(missing), sheet.match)
        keys = [key for key in self.keys if sheet.match(split_key(key, sheet)[0])]
        keys = keys or headed_key(sheet, list(map(sheet.match, self.identifiers)))
        return NewRows(self, sheet, keys, list(map(sheet.find, as_list(same_units))))

    def read_new(self, path: str | Path, **options: Any) -> pd.DataFrame:
        """The features of the further rows that have enough to go on. One warning lists all cautions."""
        new = self.inspect_new(path, **options)
        said = []
        if moved := new.shifts.index[new.shifts.far].tolist():
            said.append(f"Far from the training rows as a whole: {listed(moved)}.")
        for caution in filter(None, new.cautions.unique()[:20]):
            said.append(f"In {rows_named(new.row_numbers[new.cautions == caution])}: {caution}.")
        message = " ".join(said + new.notes)
        if not new.usable.any():
            raise ValueError(f"No row can be used. {message}")
        if message:
            warnings.warn(
                f"{message} Any row with too little to go on is left out, and the index counts the rows "
                "of data from 0.",
                stacklevel=2,
            )
        return new.X[new.usable]


def inspect_table(
    path: str | Path,
    label: str | None = None,
    *,
    group: Sequence[str] | None = None,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    missing: Sequence[str | float] = (),
    hide_names: bool = False,
    **saved: Any,
) -> Table:
    """Read a text, Excel, Stata, SPSS or ARFF file, which may be compressed, and account for all of it.

    Parameters
    ----------
    path : str or Path
    label : str, optional
        The column of classes. Names of columns match in any letter case.
    group : str or sequence of str, optional
        The columns that together say whose row it is, or "none" if each row is a different person.
        ``"file:2"`` is the second part of the codes in "file", and ``"file:-2"`` drops their last two signs.
        By default, a column that is headed as a person's identifier, if it repeats.
    drop, keep : sequence of str
        Columns to leave out; and columns to use as they stand, whatever they or their values look like.
    missing : sequence of str
        Your own codes for a missing value: "-1" in every column, or "smoker=9" in one.
    sheet : str, optional
        By default, the largest visible sheet that names the label.
    decimal : {".", ","}, optional
        Needed only when the file does not show whether 1,234 is a decimal.
    encoding : str, optional
        Of text that is neither UTF-8, UTF-16 nor Windows-1252.
    hide_names : bool
        Number the values of a category if they could be people's names. `Table.private_key` explains them.

    Raises
    ------
    ValueError
        With a line for every problem, which names its row or column.
    """
    sheet = Sheet(path, label or "", **saved)
    sheet.take_options(keep, missing, sheet.find)
    label = label and sheet.find(label)
    if f"{label} (2)" in sheet.written:
        sheet.problems.append(f"Two columns are called {label!r}, so the label is ambiguous. Rename one.")

    keys, grouping = as_list(group or []), "named"
    if " ".join(keys).casefold() == "none":
        keys, grouping = [], "none"
    named = {sheet.match(split_key(key, sheet)[0]) for key in keys}

    dropped = set(map(sheet.find, as_list(drop)))
    columns, identifiers = [Column(sheet, name, "label") for name in sheet.written], []
    for column in columns:
        if column.name != label:
            column.read(hide_names)
            if column.kind == "identifier":
                identifiers.append(column.name)
            if column.name in named:
                column.become("group", "keeps its rows on one side of a split")
            elif column.name in dropped:
                column.become("dropped", "left out, as asked")
        elif label in named:
            sheet.problems.append(f"Column {label!r} cannot be both the label and the group.")
    if not group:
        keys = headed_key(sheet, identifiers)
        grouping = "heading" if keys else "assumed"

    table = Table(sheet, columns, keys)
    table.grouping, table.keep, table.missing = grouping, keep, missing
    table.suspicion = "" if group else suspicion(sheet, table)  # the user's word is final
    return table


def read_table(
    path: str | Path, label: str | None = None, **options: Any
) -> tuple[pd.DataFrame, pd.Series | None]:
    """Read a file into measurements and classes, as `load_dataset` returns them.

    The parameters are those of `inspect_table`. Categories become 0/1 columns. Identifier, date, text,
    constant and empty columns are left out, and so are rows with no label. One warning lists all that was
    left out or assumed, and another asks whose rows they are if some seem to be one patient's.

    Returns
    -------
    X : DataFrame of floats
        With NaN for gaps. The index counts the file's rows of data from 0.
    y : Series of str, or None without a label
    """
    table = inspect_table(path, label, **options)
    for warning in filter(None, [" ".join(table.account()), table.suspicion]):
        warnings.warn(warning, stacklevel=2)
    return table.labelled() if label else (table.X, None)
