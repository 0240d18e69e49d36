"""The tables that the chapters use, by name, and the numbers that the two papers publish."""

from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from ..paths import DATA
from .tables.columns import Column
from .tables.contents import Contents
from .tables.sheet import Sheet

NOT_SHIPPED = ("cohort", "nhanes", "pima")
PAPERS = ("bilgin", "landi")
PIMA_COLUMNS = ["pregnancies", "glucose", "pressure", "triceps", "insulin", "bmi", "pedigree", "age"]


@cache
def load_catalogue() -> dict[str, dict[str, Any]]:
    """Each shipped table's title, label, source, terms, credit, changes and checksum, by its name.

    Examples
    --------
    >>> load_catalogue()["pbc"]["title"]
    'Primary biliary cholangitis'
    """
    return yaml.safe_load((DATA / "catalogue.yml").read_bytes())["tables"]


def load_dataset(name: str, path: str | Path | None = None) -> tuple[pd.DataFrame, pd.Series]:
    """Load one of the project's tables.

    Parameters
    ----------
    name : str
        One of the thirty shipped tables in `load_catalogue`, such as "thyroid", "wbcd" or "heart". Or
        "cohort", which is simulated; "nhanes", which is downloaded once into a cache; or "pima", which is
        never shipped or downloaded, and so needs `path`.
    path : str or Path, optional
        For "pima", your own copy: eight measurements, then the outcome, with or without a header.
        For "nhanes", a folder that already holds the survey's files.

    Returns
    -------
    X : DataFrame of floats
        The measurements, with NaN for gaps.
    y : Series of str
        The class of each row.

    Examples
    --------
    >>> X, y = load_dataset("thyroid")
    >>> X.shape
    (215, 5)
    """
    names = [*load_catalogue(), *NOT_SHIPPED]
    if name not in names:
        raise ValueError(f"There is no data set {name!r}. Choose from {', '.join(names)}.")
    if name == "pima":
        return _load_pima(path)
    if name == "nhanes":
        from .nhanes import load_nhanes

        return load_nhanes(path)
    if path:
        raise ValueError(f"The data set {name!r} takes no path. Use read_table for a file of your own.")
    if name == "cohort":
        from .cohort import simulate_cohort

        return simulate_cohort(random_state=0)
    table = pd.read_csv(DATA / f"{name}.csv")
    return table.iloc[:, :-1].astype(float), table.iloc[:, -1]


def load_published(name: str) -> pd.DataFrame:
    """Load the numbers that a paper publishes, as printed in our copy.

    Parameters
    ----------
    name : {"bilgin", "landi"}

    Returns
    -------
    DataFrame
        For "bilgin": dataset, reduction, classifier, accuracy (percent) and dimension (NaN if unreduced).
        For "landi": quantity and value.
    """
    if name not in PAPERS:
        raise ValueError(f"There is no paper {name!r}. Choose from {', '.join(PAPERS)}.")
    return pd.read_csv(DATA / "published" / f"{name}.csv")


def _load_pima(path: str | Path | None) -> tuple[pd.DataFrame, pd.Series]:
    if not path:
        raise ValueError(
            'The Pima table is never shipped or downloaded: UCI withdrew it, citing "permission '
            'restrictions". Give the path of your own copy, if you have one that you may use.'
        )
    sheet = Sheet(path, "")
    sheet.take_options([], [], sheet.find)
    columns = [Column(sheet, name, "label") for name in sheet.written]
    if len(columns) != len(PIMA_COLUMNS) + 1:
        raise ValueError(f"{path} has {len(columns)} columns, not eight measurements and an outcome.")
    for column in columns[:-1]:
        column.read_numbers()
    table = Contents(sheet, columns, [])
    X, y = table.X.set_axis(PIMA_COLUMNS, axis=1), pd.Series(table.y, name="diabetes")
    if y.hasnans:
        raise ValueError(f"Row {sheet.row_numbers[y.isna()][0]} of {path} has no outcome.")
    if y.nunique() != 2:
        raise ValueError(f"The last column of {path} must hold two outcomes, but holds {y.nunique()}.")
    return X, y
