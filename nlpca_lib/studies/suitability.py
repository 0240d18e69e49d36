"""Whether a table can be analysed. The checks import no method, so that a refusal comes at once."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pandas as pd

from ..datasets.tables import NewRows, Table
from ..datasets.tables.messages import as_list

MIN_ROWS = 20
MIN_GROUPS = 5
MAX_CLASSES = 20
MAX_VALUES = 10_000_000  # rows times features, since a category column gives several features


def covariate_features(table: Table, adjust: Sequence[str]) -> list[str]:
    """The features of the columns to adjust for, whose names match in any letter case."""
    columns = {column.name.casefold(): column for column in table.columns}
    columns |= {column.name: column for column in table.columns}
    asked = []
    for name in as_list(adjust):
        if not (column := columns.get(name) or columns.get(name.casefold())):
            near = get_close_matches(name, columns, n=1)
            hint = f" Did you mean {columns[near[0]].name!r}?" if near else ""
            raise ValueError(f"There is no column {name!r} to adjust for.{hint}")
        if not column.features:
            raise ValueError(f"Cannot adjust for {column.name!r} ({column.kind}; {column.treatment}).")
        asked.append(column.name)
    return list(table.X.columns[table.sources.isin(asked)])


def check_suitable(table: Table, covariates: Sequence[str] = ()) -> None:
    """Raise a ValueError if the table's size or classes will not do, or it is unclear whose rows they are."""
    X = table.X if table.y is None else table.labelled()[0]
    adjustable = X.dropna(subset=list(covariates)).drop(columns=list(covariates))
    if (count := len(adjustable)) < MIN_ROWS:
        rows = "rows" if table.y is None else "rows with a label"
        if covariates:
            rows += " that have every covariate"
        raise ValueError(f"Too few rows: the analysis needs {MIN_ROWS} {rows}, and there are {count}.")
    if len(measured := adjustable.dropna(axis=1, how="all").columns) < 2:
        left = f"{measured[0]!r} is the only usable column" if len(measured) else "no usable column is left"
        raise ValueError(f"There is nothing to reduce: {left}.")
    if table.X.size > MAX_VALUES:
        raise ValueError(
            f"Rows times features is {table.X.size:,}; the limit is {MAX_VALUES:,}. Take a sample."
        )
    if table.y is not None:
        _check_classes(table, X, table.y)
    if table.suspicion:
        raise ValueError(table.suspicion)


def _check_classes(table: Table, X: pd.DataFrame, y: pd.Series) -> None:
    label, sizes = y.name, y.value_counts()
    if len(sizes) == 1:
        why = "".join(f" {note}" for note in table.notes if note.startswith(f"In {label!r}"))
        raise ValueError(f"Column {label!r} has only one class, {sizes.index[0]!r}, and two are needed.{why}")
    if len(sizes) > MAX_CLASSES:
        raise ValueError(
            f"Column {label!r} has {len(sizes):,} different values, and the limit is {MAX_CLASSES} classes. "
            "To predict a measurement, first group it into classes."
        )
    if sizes.min() == 1:
        lonely = sizes.idxmin()
        raise ValueError(
            f"Class {lonely!r} of column {label!r} has only one row (row "
            f"{table.row_numbers[y == lonely][0]}), so it cannot be both learnt and tested. Correct "
            "it, merge it or empty the cell."
        )
    if sizes.max() < MIN_GROUPS:
        raise ValueError(f"Too few rows: the largest class has {sizes.max()}, and {MIN_GROUPS} are needed.")
    # Identical rows stay on one side of a split, as the rows of a group do.
    copies = pd.util.hash_pandas_object(X, index=False)
    _check_spread(copies, y, "different rows", "is one row and its copies")
    if table.groups is not None:
        column = f"column {table.groups.name!r}"
        _check_spread(
            table.groups[X.index], y, f"groups in {column}", f"lies wholly in one group of {column}"
        )


def _check_spread(sets: pd.Series, y: pd.Series, kind: str, fault: str) -> None:
    """Refuse if the rows form too few sets, or a class lies in one. A row with no set is one of its own."""
    if (count := sets.nunique() + sets.isna().sum()) < MIN_GROUPS:
        raise ValueError(f"Too few {kind}: there are {count}, and {MIN_GROUPS} are needed.")
    spread = sets.groupby(y).nunique() + sets.isna().groupby(y).sum()
    if spread.min() == 1:
        raise ValueError(f"Class {spread.idxmin()!r} {fault}, so it cannot be both learnt and tested.")


def inspect_new_file(
    table: Table,
    path: Path,
    new: Path,
    sheet: str | None,
    options: Mapping[str, Any],
    same_units: Sequence[str] = (),
) -> NewRows:
    """Read a second file with the options of the first, at `path`. A refusal says which file is at fault."""
    if not sheet and new.suffix == path.suffix:
        sheet = options["sheet"]
    try:
        return table.inspect_new(
            new, sheet=sheet, decimal=options["decimal"], encoding=options["encoding"], same_units=same_units
        )
    except ValueError as error:
        raise ValueError(f"In {new.name}: {str(error).replace('`sheet=`', '`new_sheet=`')}") from None
