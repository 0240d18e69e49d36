"""Landi et al.'s experiment on real children from NHANES, whole and at the paper's size.

``python -m nlpca_lib.studies.children [FOLDER]`` prints the results as CSV. Without a folder of the
survey's files, it downloads them.
"""

import sys

import numpy as np
import pandas as pd
from tqdm import tqdm

from ..datasets.nhanes import load_nhanes
from ..paths import DATA
from .landi import compare_maps, summarise_maps

DRAW = {"asthma": 45, "control": 44}  # the paper has 89 rows, and does not give its class sizes
COMMAND = "python -m nlpca_lib.studies.children FOLDER > data/recorded/nhanes.csv"


def study_children(
    X: pd.DataFrame, y: pd.Series, draws: int = 40, repeats: int = 3, random_state: int = 0
) -> pd.DataFrame:
    """Run the leak-free comparison on all the children, and on repeated draws of 89.

    Returns `summarise_maps` for both samples, with the children in each. The whole sample is
    cross-validated `repeats` times with equal priors; each draw is cross-validated once.
    """
    rng = np.random.default_rng(random_state)
    whole = compare_maps(X, y, repeats=repeats, random_state=random_state, equal_priors=True)
    drawn = {}
    for draw in tqdm(range(draws), desc="Draws of 89", disable=None):
        rows = np.concatenate([rng.choice(np.flatnonzero(y == name), n, False) for name, n in DRAW.items()])
        scores = compare_maps(X.iloc[rows], y.iloc[rows], repeats=1, random_state=int(rng.integers(2**31)))
        drawn[draw] = scores.groupby("method", sort=False).mean()
    by_draw = pd.concat(drawn, names=["split"]).swaplevel()
    # Two draws share few children, so their scores count as independent.
    return pd.concat(
        [
            summarise_maps(whole).assign(sample="all children", **y.value_counts().sort_index()),
            summarise_maps(by_draw, overlap=0).assign(sample=f"{draws} draws of 89", **DRAW),
        ],
        ignore_index=True,
    )


def recorded_children() -> pd.DataFrame:
    """The stored result of `study_children` on NHANES 2007-2012, with its defaults."""
    return pd.read_csv(DATA / "recorded" / "nhanes.csv")


if __name__ == "__main__":
    study_children(*load_nhanes(*sys.argv[1:2])).to_csv(sys.stdout, index=False, float_format="%.2f")
