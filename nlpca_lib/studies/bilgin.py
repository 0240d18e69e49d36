"""Bilgin et al.'s experiment: three networks by seven inputs, under their protocol and a leak-free one."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from ..datasets.catalogue import load_dataset, load_published
from .evaluation import Protocol, evaluate
from .grid import Grid
from .intervals import Interval, single_split_interval
from .pipelines import BILGIN_REDUCTIONS, NETWORKS

INPUTS = ("none", *BILGIN_REDUCTIONS)
TITLES = {"thyroid": "Thyroid", "wbcd": "WBCD", "pima": "Pima", "heart": "Heart disease"}
PAPER_TABLES = ("thyroid", "wbcd", "pima")

# With three folds, every split trains on two thirds of the rows, as the paper's one split does.
LEAK_FREE = Protocol(folds=3)
PUBLISHED = Protocol(folds=3, tune_on_test=True, class_mean_imputation=True, split_repeated_rows=True)

Tables = Mapping[str, tuple[pd.DataFrame, pd.Series]]
Grids = Mapping[str, Grid]


def load_tables(pima: str | Path | None = None) -> Tables:
    """Thyroid, WBCD and your copy of Pima; without one, the heart-disease table under its own name."""
    third = {"pima": load_dataset("pima", pima)} if pima else {"heart": load_dataset("heart")}
    return {"thyroid": load_dataset("thyroid"), "wbcd": load_dataset("wbcd"), **third}


def run_grids(
    tables: Tables,
    protocol: Protocol,
    random_state: int,
    reductions: Sequence[str] = INPUTS,
    classifiers: Sequence[str] = NETWORKS,
) -> Grids:
    """The grid of each table, under one protocol."""
    return {
        name: evaluate(
            X, y, protocol, reductions=reductions, classifiers=classifiers, random_state=random_state
        )
        for name, (X, y) in tables.items()
    }


def beside_published(grids: Grids) -> pd.DataFrame:
    """One row per table and cell, in percent. A cell that only we or only the paper have has gaps.

    `accuracy` and `sd` are over the splits, `low` to `high` is where 95% of single splits are expected,
    and `dimension` is the one chosen most often.
    """
    rows = []
    for name, grid in grids.items():
        for reduction, classifier in grid.cells():
            scores = grid.scores(reduction, classifier)
            percent = 100 * scores["accuracy"]
            mean, low, high = single_split_interval(percent)
            usual = scores["dimension"].mode()[0]
            rows.append((name, reduction, classifier, mean, percent.std(), low, min(high, 100), usual))
    keys = ["dataset", "reduction", "classifier"]
    ours = pd.DataFrame(rows, columns=[*keys, "accuracy", "sd", "low", "high", "dimension"])
    names = {"accuracy": "published", "dimension": "published_dimension"}
    published = load_published("bilgin").rename(columns=names)
    return pd.concat([ours.set_index(keys), published.set_index(keys)], axis=1).reset_index()


def summarise(grids: Grids) -> pd.DataFrame:
    """Every table's `Grid.summary` in one frame, in percent."""
    frame = pd.concat({name: grid.summary() for name, grid in grids.items()}, names=["dataset"])
    scores = frame.filter(like="accuracy")
    return frame.assign(**100 * scores).reset_index("dataset").reset_index(drop=True)


def classifier_lead(grid: Grid, first: str, second: str) -> Interval:
    """One classifier's lead over another in points, averaged over the seven inputs."""
    return grid.interval(_mean_cell(grid, INPUTS, [first]) - _mean_cell(grid, INPUTS, [second]))


def reduction_lead(grid: Grid, first: Sequence[str], second: Sequence[str]) -> Interval:
    """The lead in points of some reductions' mean over others', averaged over the three networks."""
    return grid.interval(_mean_cell(grid, first, NETWORKS) - _mean_cell(grid, second, NETWORKS))


def _mean_cell(grid: Grid, reductions: Sequence[str], classifiers: Sequence[str]) -> pd.Series:
    """Each split's accuracy in percent, averaged over the cells with these labels."""
    cells = [grid.scores(one, other)["accuracy"] for one in reductions for other in classifiers]
    return 100 * pd.concat(cells, axis=1).mean(axis=1)
