"""Landi et al.'s experiment on real children from NHANES, whole and at the paper's size.

``python -m nlpca_lib.studies.children [FOLDER]`` prints the results as CSV. Without a folder of the
survey's files, it downloads them.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from tqdm import tqdm

from ..datasets.nhanes import COVARIATES, FENO_FILL, load_nhanes
from ..paths import DATA
from .landi import compare_maps, summarise_maps

DRAW = {"asthma": 45, "control": 44}  # the paper has 89 rows, and does not give its class sizes


def study_children(
    X: pd.DataFrame, y: pd.Series, draws: int = 40, repeats: int = 3, random_state: int = 0
) -> pd.DataFrame:
    """Run the leak-free comparison on all the children, and on repeated draws of 89.

    Returns `summarise_maps` for each sample, with the children in it. All the children, and those
    whose FeNO is a measurement and not the fill value, are cross-validated `repeats` times with equal
    priors. Each draw is cross-validated once.
    """
    samples = {"all children": np.full(len(X), True), "FeNO detected": X["FeNO"] > FENO_FILL}
    X = np.log(X.drop(columns=COVARIATES)).join(X[COVARIATES])  # growth multiplies, so it adds to a logarithm
    compare = partial(compare_maps, adjust=COVARIATES)
    summaries = []
    for name, kept in samples.items():
        scores = compare(X[kept], y[kept], repeats=repeats, random_state=random_state, equal_priors=True)
        summaries.append(summarise_maps(scores).assign(sample=name, **y[kept].value_counts().sort_index()))

    rng, drawn = np.random.default_rng(random_state), {}
    for draw in tqdm(range(draws), desc="Draws of 89", disable=None):
        rows = np.concatenate([rng.choice(np.flatnonzero(y == name), n, False) for name, n in DRAW.items()])
        scores = compare(X.iloc[rows], y.iloc[rows], repeats=1, random_state=int(rng.integers(2**31)))
        drawn[draw] = scores.groupby("method", sort=False).mean()
    by_draw = pd.concat(drawn, names=["split"]).swaplevel()
    # Two draws share few children, so their scores count as independent.
    summaries.append(summarise_maps(by_draw, overlap=0).assign(sample=f"{draws} draws of 89", **DRAW))
    return pd.concat(summaries, ignore_index=True)


def load_children() -> pd.DataFrame:
    """The stored result of `study_children` on NHANES 2007-2012, with its defaults."""
    return pd.read_csv(DATA / "recorded" / "nhanes.csv")


if __name__ == "__main__":
    study_children(*load_nhanes(*sys.argv[1:2])).to_csv(sys.stdout, index=False, float_format="%.2f")
