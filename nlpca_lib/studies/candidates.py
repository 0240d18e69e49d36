"""Every setting of the grid, fitted on one training set with the shared work done once.

A candidate is a reduction, a dimension, a classifier and a width. Its predictions are those of the
Pipeline from `make_pipeline`, but each of our reductions is fitted once, at its largest dimension, and
each of our networks measures its distances once for all widths.
"""

import warnings
from collections.abc import Sequence
from copy import deepcopy
from functools import cache
from itertools import groupby, product
from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from ..classifiers.rbf_network import RBFNetwork
from ..numerics.checks import is_auto
from ..numerics.threads import one_blas_thread
from ..reduction.kernel import KernelLDA, KernelPCA
from ..reduction.linear import LDA, PCA
from ..reduction.nlpca import NLPCA
from .methods import Method, Variant, blaming, check_methods, expand, last_step
from .pipelines import (
    BASELINES,
    CLASSIFIERS,
    REDUCTIONS,
    UnitRadius,
    largest_dimension,
    make_classifier,
    make_reduction,
    reduction_of,
    widths_of,
)

# These find one component after another, so the first columns of a large fit are a smaller fit.
NESTED = PCA | LDA | KernelPCA | KernelLDA | NLPCA
# These see only lengths and angles. Any other method may look at single columns, as a tree does.
ROTATION_PROOF = {*REDUCTIONS, *CLASSIFIERS, *BASELINES} - {"LDA"}


class Candidate(NamedTuple):
    """The arguments of `make_pipeline`."""

    reduction: Variant
    classifier: Variant
    dimension: int
    width: float | None


Inputs = dict[Candidate, np.ndarray]  # all the rows, as each candidate's classifier gets them


def list_candidates(
    reductions: Sequence[Method],
    classifiers: Sequence[Method],
    baselines: Sequence[Method],
    dimensions: Sequence[int],
    shape: tuple[int, ...],
    n_classes: int,
) -> list[Candidate]:
    """All candidates, then the baselines. Smaller dimensions come first, and so win ties."""
    check_methods(*reductions)
    check_methods(*classifiers, *baselines)
    candidates = []
    pairings = [(reduction, classifiers) for reduction in reductions] + [("none", baselines)]
    for reduction, partners in pairings:
        reducers, asked = expand(reduction, apart="n_components")
        limit = largest_dimension(reducers[0], shape, n_classes)
        if hasattr(last_step(reduction_of(reducers[0])), "n_components"):
            sizes = sorted({int(min(each, limit)) for each in asked or dimensions})
        elif asked:
            raise ValueError(f"{reduction[0]} has no n_components to tune.")
        else:
            sizes = [limit]
        for classifier in partners:
            models, widths = expand(classifier, apart="width")
            for size, reducer, model in product(sizes, reducers, models):
                if widths and not widths_of(model):
                    raise ValueError(f"{model[0]} has no width: only our networks do, with sigma='auto'.")
                for width in widths or widths_of(model) or [None]:
                    candidates.append(Candidate(reducer, model, size, width))
    return list(dict.fromkeys(candidates))


@one_blas_thread()
def reduce_rows(
    X: np.ndarray,
    labels: np.ndarray,
    train: np.ndarray,
    candidates: list[Candidate],
    preparation: Pipeline,
    random_state: int | None,
) -> Inputs:
    """Prepare and reduce all rows of X, with everything fitted on those at `train`."""
    prepared = clone(preparation).fit(X[train]).transform(X)
    compact = _compact(prepared)
    largest = {each.reduction: each.dimension for each in candidates}

    @cache
    def reduce(reduction: Variant, dimension: int) -> np.ndarray:
        if isinstance(last_step(reduction_of(reduction)), NESTED) and dimension < largest[reduction]:
            return reduce(reduction, largest[reduction])[:, :dimension]
        rows = compact if reduction in ROTATION_PROOF else prepared
        if not _can_learn(rows[train], labels[train]):
            return rows
        limit = largest_dimension(reduction, rows[train].shape, len(np.unique(labels[train])))
        with blaming(reduction):
            return project(
                make_reduction(reduction, min(dimension, limit), random_state), rows, labels, train
            )

    inputs = {}
    for each in candidates:
        if each.reduction == "none":
            inputs[each] = compact if each.classifier in ROTATION_PROOF else prepared
        else:
            inputs[each] = reduce(each.reduction, each.dimension)
    return inputs


def project(model: BaseEstimator, rows: np.ndarray, labels: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Fit a reduction on the rows at `train`, and reduce them. Only then is it shown the other rows."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The class means span")  # the candidates take what there is
        known = model.fit_transform(rows[train], labels[train])
    reduced = np.empty((len(rows), known.shape[1]))
    reduced[train] = known
    others = np.delete(np.arange(len(rows)), train)
    if len(others):
        reduced[others] = model.transform(rows[others])
    if not np.isfinite(reduced).all():
        raise ValueError("Its output holds NaN or infinity.")
    return reduced


def _compact(rows: np.ndarray) -> np.ndarray:
    """A wide table turned so that it needs only as many columns as rows.

    Every length and angle is kept, so held-out rows tell a method nothing. A component may change sign.
    """
    if rows.shape[1] <= 2 * len(rows):
        return rows
    squares, axes = np.linalg.eigh(rows @ rows.T)
    return axes * np.sqrt(np.maximum(squares, 0))


@one_blas_thread()
def predict_candidates(
    inputs: Inputs,
    labels: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    candidates: list[Candidate],
    balanced: bool,
    random_state: int | None,
) -> np.ndarray:
    """Each candidate's class for each row at `test`, of shape (n_candidates, n_test)."""
    unfitted = cache(lambda classifier: make_classifier(classifier, None, random_state, balanced))
    done: dict[tuple, list[np.ndarray]] = {}
    predictions = []
    for (reduction, classifier, dimension), group in groupby(candidates, key=lambda each: each[:3]):
        same = list(group)  # they differ only in width
        if classifier == "GRNN" and labels.max() == 1:  # with two classes it is the PNN
            classifier = "PNN"
        cell = (reduction, classifier, dimension)
        if cell not in done:
            model, rows = deepcopy(unfitted(classifier)), inputs[same[0]]
            widths = [each.width for each in same]
            is_ours = isinstance(classifier, str)  # and so known to be valid
            with blaming(classifier), config_context(skip_parameter_validation=is_ours):
                done[cell] = _predict(model, widths, rows[train], labels[train], rows[test])
        predictions += done[cell]
    return np.reshape(predictions, (len(candidates), len(test)))


def _predict(
    model: BaseEstimator, widths: list, known: np.ndarray, labels: np.ndarray, new: np.ndarray
) -> list[np.ndarray]:
    """The classes of the new rows at each width."""
    if not _can_learn(known, labels):
        return [np.full(len(new), np.bincount(labels).argmax())] * len(widths)
    if widths == [None]:
        return [model.fit(known, labels).predict(new)]

    model.sigma = widths[0]
    radius = UnitRadius().fit(known).radius_
    known, new = known / radius, new / radius
    if not isinstance(model, RBFNetwork):
        return list(model.fit(known, labels).predict_widths(new, widths))
    if len(widths) == 1 or model.centres == "forward" or is_auto(model.ridge):  # no work can be shared
        return [model.set_params(sigma=width).fit(known, labels).predict(new) for width in widths]
    first = model.fit(known, labels).predict(new)
    return [first, *model.predict_widths(new, widths[1:], training=(known, labels))]


def _can_learn(rows: np.ndarray, labels: np.ndarray) -> bool:
    """False when the held-out folds took all but one class, or left rows that are all alike."""
    return bool((labels != labels[0]).any() and (rows != rows[0]).any())
