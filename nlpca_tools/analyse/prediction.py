"""Classes and calibrated probabilities, for held-out rows and for the rows of a new file."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import Pipeline

from nlpca_lib.datasets.tables import NewRows, Table
from nlpca_lib.datasets.tables.sheet import unused_name
from nlpca_lib.studies.grid import Choice
from nlpca_lib.studies.intervals import Interval
from nlpca_lib.studies.pipelines import make_pipeline
from nlpca_lib.studies.splits import Split, link_rows

from .comparison import LOGISTIC, MAJORITY, Comparison
from .measures import class_measures, mean_interval, single_set_intervals
from .shape import Shape
from .wording import method_name

_LEAST = 0.001  # a network can be certain, and infinite log odds would decide the calibration alone
_VALIDATION = [
    "method",
    "cross_validated",
    "cross_validated_low",
    "cross_validated_high",
    "new",
    "new_low",
    "new_high",
]


def predict(
    model: Pipeline, X: pd.DataFrame, y: pd.Series, fold_of: np.ndarray, asked: pd.DataFrame
) -> pd.DataFrame:
    """Fit a model to X and y, and give each asked row its class and a calibrated probability of each class.

    The calibration is Eq. (17.2), in its multinomial form. It learns from predictions for each of these rows'
    own folds, made without that fold.
    """
    if y.nunique() == 1:
        return pd.DataFrame({"predicted": y.iloc[0], f"probability_{y.iloc[0]}": 1.0}, asked.index)
    unseen = cross_val_predict(model, X, y, cv=_splits(y, fold_of), method="predict_proba")
    # More classes have more weights to fit, and so need a stronger penalty.
    calibration = LogisticRegression(C=2 / y.nunique(), max_iter=1000).fit(_log_odds(unseen), y)
    risks = calibration.predict_proba(_log_odds(model.fit(X, y).predict_proba(asked)))
    found = pd.DataFrame(risks, asked.index, calibration.classes_).add_prefix("probability_")
    found.insert(0, "predicted", model.predict(asked))
    return found


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    logs = np.log(probabilities.clip(_LEAST))
    return logs - logs.mean(axis=1, keepdims=True)


def _splits(y: pd.Series, fold_of: np.ndarray) -> list[Split]:
    """Each fold held out in turn. Every fit must know every class, so a class that lies in one fold stays."""
    held_out = [fold_of == fold for fold in np.unique(fold_of)]
    return [(np.flatnonzero(~held | ~y.isin(y[~held])), np.flatnonzero(held)) for held in held_out]


def held_out_predictions(table: Table, comparison: Comparison) -> pd.DataFrame:
    """`predict` for every row that holds a measurement, with nothing learnt from that row or its group."""
    X, y, folds = comparison.X, comparison.y, comparison.grid.splits
    dealt = folds.fold_of[0]
    # A row that was not compared goes to the fold of its group or its copies, or else to the first.
    links = pd.Series(link_rows(table.X.to_numpy(), table.groups, len(table.X)))
    fold_of = links.map(dict(zip(links[X.index], dealt, strict=True))).fillna(0)
    fold_of[X.index] = dealt

    def predict_fold(fold: int, asked: pd.DataFrame) -> pd.DataFrame:
        train = np.flatnonzero(dealt != fold)
        model = comparison.pick(comparison.choice, fold, train)
        return predict(model, X.iloc[train], y.iloc[train], dealt[train], asked)

    parts = [(fold, table.X[fold_of == fold]) for fold in np.unique(dealt)]
    found = pd.concat(folds.map(predict_fold, parts, comparison.n_jobs))
    risks = found.reindex(columns=[f"probability_{name}" for name in comparison.classes]).fillna(0)
    measured = table.X.drop(columns=comparison.covariates).notna().any(axis=1)
    known = measured & table.X[comparison.covariates].notna().all(axis=1)
    return found[["predicted"]].join(risks).reindex(table.X.index).where(known)


class Application:
    """The rows of a new file, placed and predicted by methods that have seen the training table alone.

    Attributes
    ----------
    rows : NewRows
    computed : DataFrame
        For each of its rows: what `predict` and `Shape.place` give, and the caution.
    scored : Series of str
        The label of each row that has both a prediction and a class known from training.
    scores : dict of Interval
        Balanced accuracy on those rows, for the chosen method and the baselines; empty if there are none.
    by_class : DataFrame of Interval
        With `scores`: the chosen method's sensitivity, specificity and AUC on them.
    change : Interval
        With `scores`: the chosen method's score, less its cross-validated one.
    validation : DataFrame
        With `scores`: those and the cross-validated ones, side by side.
    copies : int
        Rows that repeat a training row, or 0 if coarse values would repeat so often by chance.
    """

    def __init__(self, table: Table, new: NewRows, shape: Shape, comparison: Comparison | None) -> None:
        self.rows, self.copies = new, _copies(new.X, table.X)
        self.scores: dict[Choice, Interval] = {}
        lacking = new.usable & new.X[shape.covariates].isna().any(axis=1)
        cautions = new.cautions.mask(lacking, (new.cautions + "; lacks a covariate").str.removeprefix("; "))
        asked = new.X[new.usable & ~lacking]
        if asked.empty:
            raise ValueError(f"No row of the new file can be used. In the first: {cautions.iloc[0]}.")
        computed = shape.place(asked)
        if comparison:
            model = make_pipeline(**comparison.chosen, random_state=comparison.seed)
            predictions = predict(model, comparison.X, comparison.y, comparison.grid.splits.fold_of[0], asked)
            computed = predictions.join(computed)
            if new.y is not None and comparison.verdict != "covariates":
                self._score(comparison, predictions, new.y[asked.index])
        self.computed = computed.reindex(new.X.index).assign(caution=cautions)

    def _score(self, comparison: Comparison, predictions: pd.DataFrame, labels: pd.Series) -> None:
        self.scored = labels[labels.isin(comparison.classes)]
        if self.scored.empty:
            return
        new, rows, classes = self.rows, self.scored.index, pd.Index(comparison.classes)
        truth, patients = classes.get_indexer(self.scored), link_rows(None, new.groups, len(new.X))[rows]
        risks = predictions.loc[rows].drop(columns="predicted").to_numpy()
        lines = []
        for choice in dict.fromkeys([comparison.choice, LOGISTIC, MAJORITY]):
            settings = comparison.grid.best(*choice)
            model = make_pipeline(**settings, random_state=comparison.seed).fit(comparison.X, comparison.y)
            measures = class_measures(truth, classes.get_indexer(model.predict(new.X.loc[rows])), risks)
            by_class = single_set_intervals(measures, classes, truth, patients)
            home, away = comparison.score(choice), mean_interval(list(by_class.sensitivity.dropna()))
            self.scores[choice] = away
            lines.append((method_name(settings), *home, *away))
            if choice == comparison.choice:
                self.by_class = by_class
                self.change = mean_interval([away, Interval(-home.mean, -home.high, -home.low)]).scaled(2)
        self.validation = pd.DataFrame(lines, columns=_VALIDATION)


def _copies(new: pd.DataFrame, training: pd.DataFrame) -> int:
    new_rows, old_rows = (pd.util.hash_pandas_object(each, index=False) for each in (new, training))
    copied = new_rows.isin(old_rows)
    by_chance = 2 * old_rows.duplicated(keep=False).mean() + 0.05  # twice the training rows' own, and a few
    return int(copied.sum()) if copied.mean() > by_chance else 0


def row_table(
    rows: Table | NewRows, computed: Iterable[pd.DataFrame | None], identified: bool
) -> pd.DataFrame:
    """One line for every row of a file, in order: where it stands, who it is, its label and its results."""
    theirs = pd.concat([rows.X[[]], rows.identifiers if identified else None, rows.y], axis=1)
    ours = pd.concat(computed, axis=1)
    taken = {"file_row", *ours}  # a user's column may be called "PC1" too
    theirs.columns = [unused_name(name, taken) for name in theirs]
    return pd.concat([pd.Series(rows.row_numbers, name="file_row"), theirs, ours], axis=1)
