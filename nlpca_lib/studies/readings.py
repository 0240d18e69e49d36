"""The claims that are judged on many tables, and their recorded results under each fair reading."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from .claims import INCONCLUSIVE, judge_gain, judge_no_loss
from .intervals import Interval
from .pooling import BILGIN_TABLES, load_study, pool, rows_of

OURS = "our settings"
CONTROL = "control"  # in place of a choice, for a run that enters no verdict


class Question(NamedTuple):
    """A claim as a question, the recorded difference that answers it, and its rule."""

    question: str
    comparison: str
    score: str
    judge: Callable[[Interval], str] = judge_gain


POOLED = {
    "landi-map-pooled": Question("Does NLPCA improve the map?", "NLPCA - PCA", "map"),
    "landi-variance-pooled": Question(
        "Does a curve gain more than on straight data?", "NLPCA - PCA", "variance beyond twins"
    ),
    "bilgin-pnn-best-pooled": Question("Is the PNN the best network?", "PNN - RBF", "accuracy"),
    "bilgin-rbf-worst-pooled": Question("Is the RBF network the worst?", "GRNN - RBF", "accuracy"),
    "bilgin-lda-best-pooled": Question("Is LDA the best reduction?", "LDA - other reductions", "accuracy"),
    "bilgin-keeps-accuracy-pooled": Question(
        "Does reduction keep accuracy?", "picked reduction - none", "accuracy", judge_no_loss
    ),
    "bilgin-pca-keeps-accuracy-pooled": Question(
        "Does PCA keep accuracy?", "PCA - none", "accuracy", judge_no_loss
    ),
}


def claim_rows(name: str, part: str = "readings") -> pd.DataFrame:
    """One row for each table and reading of a claim, from the "readings" or from the "confirmation"."""
    rows = load_study(part)
    if part == "readings":
        reruns = load_study("reruns").query("labels == 'real'")
        reruns = reruns.assign(choice="the seed", reading="seed " + reruns["run_seed"].astype(str))
        rows = pd.concat([rows, reruns[rows.columns]], ignore_index=True)
    without = BILGIN_TABLES if name.startswith("bilgin") else ()  # their own tables have their own claims
    asked = POOLED[name]
    return rows_of(rows[rows["choice"] != CONTROL], asked.comparison, asked.score, without)


def pool_readings(name: str, part: str = "readings") -> pd.DataFrame:
    """Each reading's pooled interval and verdict, ours first, as `claims.across` takes them.

    `counts` is False for a reading that uses only some of the tables, and is inconclusive on so few.
    """
    rows = []
    for (choice, reading), tables in claim_rows(name, part).groupby(["choice", "reading"], sort=False):
        pooled = pool(tables["estimate"])
        rows.append((choice, reading, *pooled, len(tables), POOLED[name].judge(pooled), f"{pooled:+.1f}"))
    columns = ["choice", "reading", "estimate", "low", "high", "tables", "verdict", "figure"]
    readings = pd.DataFrame(rows, columns=columns)
    all_tables = readings["tables"] == readings["tables"].max()
    return readings.assign(counts=all_tables | (readings["verdict"] != INCONCLUSIVE))
