"""Error bars for a curve, by the bootstrap: refit it to resampled rows, and see how far it moves."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from numbers import Integral, Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit
from sklearn.pipeline import Pipeline
from sklearn.utils import check_consistent_length, check_scalar

from ...network.delta_rule import Network
from ...numerics.threads import one_blas_thread
from .automatic import MODE_INPUTS, noise_penalty
from .estimator import NLPCA
from .fit import DECODER, ENCODER
from .modes import Frame, nearest_along
from .trainers import BATCH, fast_solver
from .winding import start_along

HIDDEN = 8  # at least; a smaller network would miss the true curve in the same way in every refit
STEPS = 8  # of each refit, which starts from the curve through all the rows
KNOTS = 200  # points at which a refit is measured
ENDS = 0.025  # share of the rows at each end, where a curve is too loosely held to have a band


@dataclass(frozen=True)
class CurveBands:
    """The outcome of `curve_bands`.

    Attributes
    ----------
    scores : ndarray of shape (n_points,)
        Evenly spaced scores that span the middle 95% of the rows.
    curve, lower, upper : ndarray of shape (n_points, n_features)
        The model's curve at those scores, and each variable's band there.
    level : float
    """

    scores: np.ndarray
    curve: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    level: float


@one_blas_thread()
def curve_bands(
    model: NLPCA | Pipeline,
    X: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    n_refits: int = 200,
    level: float = 0.95,
    n_points: int = 50,
    random_state: int | None = None,
) -> CurveBands:
    """Bootstrap bands for each variable along the first curve.

    A band says where the true curve passes, near one point of the fitted curve. It does not hold single
    rows, the whole curve at once, or the value at a given score, since sliding along the curve is not
    counted. It takes for granted that the mode is a curve, or a line, as the model found.

    Parameters
    ----------
    model : NLPCA or Pipeline
        Fitted, and not circular. A pipeline ends in an `NLPCA`. Its other steps are not refitted, and have
        an `inverse_transform`.
    X : array-like of shape (n_rows, n_features)
        The rows that the model was fitted to. Each gap is filled once, by a random draw.
    groups : array-like of shape (n_rows,), optional
        The patient, say, that each row belongs to. Whole groups are then resampled.
    n_refits : int, default=200
    level : float, default=0.95
    n_points : int, default=50
    random_state : int, optional

    Returns
    -------
    CurveBands
    """
    check_scalar(n_refits, "n_refits", Integral, min_val=2)
    check_scalar(n_points, "n_points", Integral, min_val=2)
    check_scalar(level, "level", Real, min_val=0, max_val=1, include_boundaries="neither")
    *steps, nlpca = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
    if nlpca.circular:
        raise ValueError("curve_bands needs an open curve, and this model is circular.")
    rng = np.random.default_rng(random_state)
    X = model[:-1].transform(X) if steps else X
    rows = nlpca._filler.draw(nlpca._rows(X)[:, nlpca._seen], rng)
    members = _members(groups, rows)
    if len(members) < 2:
        raise ValueError("A bootstrap needs at least two groups.")
    samples = (_resample(members, len(rows), rng) for _ in range(n_refits))

    along = nlpca.project(X)
    first, last = np.quantile(along, [ENDS, 1 - ENDS])
    scores = np.linspace(first, last, n_points)
    curve = nlpca._modes.decode(scores[:, None])
    if nlpca.curved_[0]:
        stretches = hidden = max(HIDDEN, nlpca.training_[0].hidden)
        penalty = max(nlpca.penalty_[0], noise_penalty(1 - nlpca.explained_variance_ratio_[0], len(members)))
        refits = _refit_curves(rows, along, samples, hidden, penalty, rng)
    else:
        stretches = 2
        refits = (Frame.of(rows[sample]).line(1).decode(np.array([[-1.0], [1.0]])) for sample in samples)
    # A refit has scores of its own, so it is compared with the curve at its nearest points.
    moves = [nearest_along(curve, path, path) - curve for path in refits]
    widening = _widening(min(len(members), len(rows) / stretches), level)
    points = nlpca._in_all_columns(np.vstack([curve, *(curve + widening * move for move in moves)]))
    if steps:
        points = np.asarray(model[:-1].inverse_transform(points))
    curve, *aligned = points.reshape(1 + n_refits, n_points, -1)
    lower, upper = np.quantile(aligned, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")
    return CurveBands(scores, curve, np.minimum(lower, curve), np.maximum(upper, curve), level)


def _widening(n_rows: float, level: float) -> float:
    """A bootstrap of few rows is too narrow, as z is beside Student's t. Each stretch of a curve has few."""
    n, tail = max(n_rows, 2), (1 + level) / 2
    return np.sqrt(n / (n - 1)) * stdtrit(n - 1, tail) / ndtri(tail)


def _members(groups: ArrayLike | None, rows: np.ndarray) -> list[np.ndarray]:
    """The positions of each group's rows. A row whose group is missing stands alone."""
    keys = pd.Series(np.arange(len(rows)) if groups is None else groups)
    check_consistent_length(keys, rows)
    return [*keys.groupby(keys.to_numpy()).indices.values(), *np.flatnonzero(keys.isna())[:, None]]


def _resample(members: list[np.ndarray], n_rows: int, rng: np.random.Generator) -> np.ndarray:
    """Draw whole groups with replacement, until they hold as many rows as the table does."""
    drawn: list[int] = []
    while len(drawn) < n_rows:
        drawn.extend(np.concatenate([members[k] for k in rng.integers(len(members), size=len(members))]))
    return np.array(drawn[:n_rows])


def _refit_curves(
    rows: np.ndarray,
    scores: np.ndarray,
    samples: Iterator[np.ndarray],
    hidden: int,
    penalty: float,
    rng: np.random.Generator,
) -> Iterator[np.ndarray]:
    """Points along the curve of each sample. The encoder sees the leading components, and all are rebuilt."""
    frame = Frame.of(rows)
    target = frame.enter(rows)
    x = target[:MODE_INPUTS]
    network = Network([len(x), hidden, 1, hidden, len(target)], ["tanh", "identity"] * 2)

    places = np.interp(scores, [scores.min(), scores.max()], [-1, 1])
    starts = start_along(x, places, network, rng, count=2)
    starts, history = fast_solver(network, starts, x, target, penalty, 4 * STEPS)
    start = starts[history[-1].argmin()]
    while batch := list(islice(samples, 1 + BATCH // len(rows))):
        inputs, targets = (np.ascontiguousarray(table[:, batch].swapaxes(0, 1)) for table in (x, target))
        refits, _ = fast_solver(network, np.tile(start, (len(batch), 1)), inputs, targets, penalty, STEPS)
        for weights in refits:
            codes = network.predict(weights, x, ENCODER)
            knots = np.linspace(codes.min(), codes.max(), KNOTS)
            yield frame.leave(network.predict(weights, knots[None], DECODER))
