"""Landi et al.'s experiment: Kohonen maps on two PCA modes and on two NLPCA modes. Scores are in percent."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from ..classifiers.som_classifier import SOMClassifier
from ..reduction.linear import PCA
from ..reduction.nlpca import NLPCA
from .adjustment import COVARIATES, GrowthAdjustment
from .intervals import Interval, corrected_interval
from .splits import assign_folds, link_rows

FOLDS = 3
OVERLAP = 1 / (FOLDS - 1)  # test rows per training row
VARIANCE = "mode 1 variance"
REAL_TABLES = {"thyroid": "Thyroid", "wbcd": "WBCD"}


def landi_nlpca(n_components: int = 2, **changes: Any) -> NLPCA:
    """The paper's 3-2-1-2-3 network and rejection rule, with ten restarts trained by the fast solver."""
    settings = {"hidden": 2, "solver": "lm", "restarts": 10}
    return NLPCA.paper(n_components, **(settings | changes))


def preparation(X: pd.DataFrame) -> Pipeline:
    """Fill gaps with medians and standardise; a table with age, height and sex is first adjusted for them."""
    growth = [GrowthAdjustment()] if set(COVARIATES) <= set(X.columns) else []
    return make_pipeline(*growth, SimpleImputer(strategy="median"), StandardScaler())


def first_mode_variance(model: PCA | NLPCA, Z: np.ndarray) -> float:
    """Percent of Σ ‖z‖² that the first mode explains, on rows centred by the training mean."""
    scores = model.transform(Z)[:, :1]
    if isinstance(model, PCA):
        rebuilt = model.mean_ + scores @ model.components_[:1]
    else:
        rebuilt = model.inverse_transform(scores)
    return float(100 * (1 - np.sum((Z - rebuilt) ** 2) / np.sum(Z**2)))


def landi_folds(
    X: pd.DataFrame, y: pd.Series, repeats: int, random_state: int, leak_free: bool = True
) -> Iterator[tuple[int, np.ndarray]]:
    """Each repeat's number and each of its three test masks. Leak-free folds keep repeated rows together."""
    links = link_rows(X.to_numpy() if leak_free else None, None, len(X))
    for repeat, fold_of in enumerate(assign_folds(pd.factorize(y)[0], links, FOLDS, repeats, random_state)):
        for fold in range(FOLDS):
            yield repeat, fold_of == fold


def compare_maps(
    X: pd.DataFrame,
    y: pd.Series,
    *,
    leak_free: bool = True,
    repeats: int = 5,
    random_state: int = 0,
    equal_priors: bool = False,
    solver: str = "lm",
) -> pd.DataFrame:
    """Cross-validate a labelled map on two PCA modes and on two NLPCA modes, three folds at a time.

    Parameters
    ----------
    X, y : DataFrame and Series
    leak_free : bool, default=True
        Fit every step on training rows. False is the paper's protocol: reduce all rows, then split.
    repeats : int, default=5
        Times to draw the folds and the networks' starting weights.
    random_state : int, default=0
    equal_priors : bool, default=False
        Let every class weigh the same in the vote, for a table in which one class is rare.
    solver : {"lm", "delta"}, default="lm"

    Returns
    -------
    DataFrame
        Indexed by method and split. The methods are "PCA", "NLPCA" and "logistic" regression on every
        column. There is one column for the accuracy in each class, then "balanced", their mean, and
        "mode 1 variance" on the test rows.
    """
    rng, labels, rows = np.random.default_rng(random_state), y.to_numpy(), {}
    for split, (_, test) in enumerate(landi_folds(X, y, repeats, random_state, leak_free)):
        seed = int(rng.integers(2**31))
        if leak_free or split % FOLDS == 0:
            seen = ~test if leak_free else np.full(len(X), True)
            Z = preparation(X).fit(X[seen]).transform(X)
            models: dict[str, PCA | NLPCA] = {
                "PCA": PCA(2),
                "NLPCA": landi_nlpca(solver=solver, random_state=seed),
            }
            scores = {name: model.fit(Z[seen]).transform(Z) for name, model in models.items()}

        for name, inputs in (scores | {"logistic": Z}).items():
            classifier = SOMClassifier(random_state=seed) if name in models else LogisticRegression()
            votes = classifier.fit(inputs[~test], labels[~test]).predict_proba(inputs[test])
            if equal_priors:
                votes = votes / np.unique(labels[~test], return_counts=True)[1]
            right = pd.Series(classifier.classes_[votes.argmax(axis=1)] == labels[test])
            by_class = 100 * right.groupby(labels[test]).mean()
            variance = first_mode_variance(models[name], Z[test]) if name in models else np.nan
            rows[name, split] = {**by_class, "balanced": by_class.mean(), VARIANCE: variance}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["method", "split"])


def nlpca_gain(scores: pd.DataFrame, measure: str = "balanced", overlap: float = OVERLAP) -> Interval:
    """NLPCA minus PCA on the same splits of `compare_maps`, with a 95% interval."""
    return corrected_interval(scores[measure]["NLPCA"] - scores[measure]["PCA"], overlap)


def summarise_maps(scores: pd.DataFrame, overlap: float = OVERLAP) -> pd.DataFrame:
    """The mean and 95% interval of each measure of `compare_maps`, for each method and for NLPCA - PCA."""
    by_method = dict(list(scores.groupby("method", sort=False)))
    by_method["NLPCA - PCA"] = scores.loc["NLPCA"] - scores.loc["PCA"]
    rows = [
        (method, measure, *corrected_interval(values, overlap))
        for method, frame in by_method.items()
        for measure, values in frame.dropna(axis=1).items()
    ]
    return pd.DataFrame(rows, columns=["method", "measure", "mean", "low", "high"])
