"""Pool one difference for each table, with the table as the unit, and load the recorded differences."""

from collections.abc import Collection

import pandas as pd
from numpy.typing import ArrayLike

from ..paths import DATA
from .intervals import Interval, corrected_interval

BILGIN_TABLES = ("thyroid", "wbcd")  # the paper's claims came from these, so they cannot also test them


def pool(estimates: ArrayLike, level: float = 0.95) -> Interval:
    """The mean over independent tables, with Student's interval.

    The spread between tables already holds each one's own noise, so their intervals are not needed. Every
    table weighs the same: weights by precision would favour the tables on which all methods agree.

    Examples
    --------
    >>> f"{pool([1.0, 2.0, 3.0, 4.0]):.1f}"
    '2.5 (0.4 to 4.6)'
    """
    return corrected_interval(estimates, test_to_train=0, level=level)


def judge_difference(gap: Interval, margin: float) -> str:
    """The verdict on a new method, from its lead over a rival. A lead within ±`margin` does not matter."""
    low, high = round(gap.low, 1), round(gap.high, 1)  # as printed, so that a reader can check the verdict
    if -margin < low and high < margin:
        return "no difference that matters"
    if low > 0:
        return "better"
    return "worse" if high < 0 else "inconclusive"


def pool_by(results: pd.DataFrame, keys: str | list[str]) -> pd.DataFrame:
    """The pooled `estimate`, `low` and `high`, and the count of `tables`, in each group of two or more."""
    groups = results.groupby(keys, sort=False).filter(lambda group: len(group) > 1).groupby(keys, sort=False)
    estimates = groups["estimate"]
    pooled = pd.DataFrame([pool(values) for _, values in estimates], columns=["estimate", "low", "high"])
    return pooled.set_index(estimates.size().index).assign(tables=estimates.size())


def load_study(part: str = "study") -> pd.DataFrame:
    """The results of the sweep ``notebooks/sweeps/PART.yml``, as recorded.

    Parameters
    ----------
    part : {"study", "readings", "confirmation", "reruns", "control"}
        The whole study under seed 0; every fair reading, on its tables and on further ones; other seeds and
        shuffled labels; or the positive control on simulated tables. docs/study.md describes the columns.
    """
    return pd.read_csv(DATA / "recorded" / f"{part}.csv")


def rows_of(
    results: pd.DataFrame, comparison: str, score: str, without: Collection[str] = ()
) -> pd.DataFrame:
    """One comparison's rows, but for the tables in `without`."""
    rows = results[(results["comparison"] == comparison) & (results["score"] == score)]
    return rows[~rows["table"].isin(without)]
