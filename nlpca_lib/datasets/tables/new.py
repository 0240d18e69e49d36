"""Read further rows into a table's features, and check that a model of that table can speak for them."""

import numpy as np
import pandas as pd

from .columns import Column, category_key
from .contents import Contents
from .messages import Names, counted, listed, option, refuse
from .numbers import Codes
from .sheet import Sheet

# Shifts, as the Kolmogorov-Smirnov distance. They are those of a bell curve moved by 0.8 and by 1.2 SD.
FAR, EXTREME = 0.3, 0.45  # codes 0 and 1 that became 1 and 2 shift by 0.5 or more
FALSE_ALARM = 0.01  # the chance allowed, over all features, that a second sample of one population has moved


class NewRows(Contents):
    """Every row of a further file, in exactly the first table's features and classes.

    Attributes
    ----------
    cautions : Series of str
        Empty for a row that raises no doubt.
    usable : Series of bool
        False for a row with too little to go on, which should get no prediction.
    shifts : DataFrame
        By feature, largest first: its `column`, its `shift` from 0 (none) to 1 (no overlap), and whether
        that is `far`.
    unscored : str
        Why `y` is None although the first table has a label.
    """

    def __init__(self, table: Contents, sheet: Sheet, keys: Names, same_units: Names) -> None:
        columns, pairs = [], []
        doubts: dict = {}
        for old in table.columns:
            if name := sheet.find(old.name) if old.features else sheet.match(old.name):
                columns.append(new := Column(sheet, name, old.kind))
                if old.features:
                    pairs.append((old, new))
                    doubts |= _read_like(old, new)
        super().__init__(sheet, columns, keys)
        self.X.columns = table.X.columns
        self.unscored = "" if table.y is None else self._match_classes(table.y)
        if shared := pd.Series(self.groups).dropna().isin(pd.Series(table.groups)).sum():
            self.notes.append(
                f"In {counted(shared, 'row')}, the {listed(keys)} is one that the training rows have."
            )

        self.shifts = _shifts(table, self.X)
        extreme = set(self.shifts.query("far and shift >= @EXTREME").column)
        refuse(
            [
                f"Column {old.name!r} runs from {_span(new)} here, and from {_span(old)} in the training "
                "rows. If its units or coding differ, convert it or `drop=` it. If they are the same and "
                f"the patients differ, say so: {option('same_units', [new.name])}"
                for old, new in pairs
                if not old.levels and new.name not in same_units
                if old.name in extreme or "" != old.unit != new.unit != ""
            ]
        )

        # Half the usual number of values is enough, and so is a number that is common in the training rows.
        rare, usual = np.quantile(sum(~np.isnan(old.values) for old, _ in pairs), [0.02, 0.5])
        filled = pd.Series(sum(~np.isnan(new.values) for _, new in pairs))
        self.usable = filled >= np.clip(rare, 1, usual / 2)
        raised = pd.DataFrame({"too little to go on": ~self.usable} | doubts)
        self.cautions = raised.dot(raised.columns + "; ").str.removesuffix("; ")

    def _match_classes(self, known: Codes) -> str:
        """Spell the classes as the known ones are; or drop them, and say why they cannot be scored."""
        y, self.y = self.y, None
        if y is None or not y.count():
            return f"The new file has no column {known.name!r}, or it is empty, so nothing is scored."
        usual = {category_key(each): each for each in known.dropna()}
        y = y.map(lambda each: usual.get(category_key(each), each), "ignore")
        before, now = set(usual.values()), set(y.dropna())
        if now - before and before - now:  # 0 and 1 may have become 1 and 2
            return (
                f"Column {y.name!r} seems to be recoded, so the predictions are not scored: the new file has "
                f"{listed(sorted(now))}, and the training rows have {listed(sorted(before))}."
            )
        self.y = y
        return ""


def _read_like(old: Column, new: Column) -> dict:
    """Read a column into another's features, and return the rows that raise each doubt."""
    if old.levels:
        new.read_levels(old.levels)
    else:
        new.read_numbers(known=old.values)
    lost = (new.cells != "") & np.isnan(new.values) & bool(set(+new.notes) - set(old.notes))
    if lost.sum() > 2 + len(lost) / 10:  # a rare value that is new is a gap, and a common one is a problem
        expected = listed(list(old.levels.values())) or "numbers"
        new.refuse(
            lost, f"stands where the training rows hold {expected}. Recode it, or name it in `missing=`."
        )

    # A third code beside 0 and 1 lies beyond their range by just its width. A value in smaller units falls
    # short of a range that lies far from zero.
    low, high = np.nanmin(old.values), np.nanmax(old.values)
    lowest = low * min(low / high, 0.5) if low > high / 10 else 2 * low - high
    return {
        f"{old.name} was read as missing": lost,
        f"{old.name} is far outside the training values": (new.values <= lowest)
        | (new.values >= 2 * high - low),
    }


def _shifts(table: Contents, new: pd.DataFrame) -> pd.DataFrame:
    from scipy.stats import ks_2samp  # slow to import, and only new rows need it

    old, recorded = table.X, new.columns[new.count() > 0]
    shift = pd.Series(0.0, old.columns)
    shift[recorded] = ks_2samp(old[recorded], new[recorded], method="asymp", nan_policy="omit").statistic
    # Smirnov's limit, shared among the features. SciPy's own p-value is 0 for a single row that lies outside.
    chance = np.sqrt(np.log(2 * len(shift) / FALSE_ALARM) / 2 * (1 / old.count() + 1 / new.count()))
    shifts = pd.DataFrame({"shift": shift, "far": shift > chance.clip(FAR), "column": table.sources})
    return shifts.sort_values("shift", ascending=False, kind="stable")


def _span(column: Column) -> str:
    low, median, high = np.percentile(column.found, [0, 50, 100])
    return f"{low:g} to {high:g}{column.unit} (median {median:g})"
