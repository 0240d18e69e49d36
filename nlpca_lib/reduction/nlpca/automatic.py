"""The default, ``penalty="auto"``: ask whether a mode bends, and hold it back in proportion to its noise."""

from dataclasses import replace
from functools import partial

import numpy as np

from .curvature import is_curved
from .fit import NEGLIGIBLE_ERROR, Recipe, fit_curve
from .modes import Frame, Mode
from .trainers import Training
from .winding import find_path, recipe_along

MODE_INPUTS = 8  # principal components: a few hidden units bend in few directions, and the rest is noise
PRIOR = 0.5  # the automatic penalty is PRIOR × unexplained share / rows
PRIOR_ROWS = 1000  # more rows than this weaken the automatic penalty no further
# A path is thin if it leaves less than this share of what a line leaves. Paths through the thirty real tables
# leave over 0.4. A very thin path overrules the test for a curve, whose small network can miss a coil.
THIN, VERY_THIN = 0.25, 0.1
CLOSER = 0.85  # a larger network is tried if the path leaves less than this share of the small one's error


def noise_penalty(unexplained: float, rows: int) -> float:
    """A fixed Gaussian prior on the weights: it counts for more when rows are few or noisy."""
    return PRIOR * max(float(unexplained), 1e-3) / min(rows, PRIOR_ROWS)


def for_noise(recipe: Recipe, unexplained: float, rows: int) -> Recipe:
    """The recipe, penalised for a first guess at the noise. In a race, each heat improves the guess."""
    penalty_for = partial(noise_penalty, rows=rows)
    return replace(recipe, penalty=penalty_for(unexplained), penalty_for=penalty_for)


def fit_tested_curve(
    rows: np.ndarray, frame: Frame, recipe: Recipe, rng: np.random.Generator, independent: np.ndarray
) -> tuple[Mode, Training]:
    """A curve if it gains more than it would on straight tables, and otherwise principal components.

    Only the rows at the positions `independent`, one for each patient, count as evidence of a curve.
    """
    curved, gain, null_gains = is_curved(rows[independent], 1, rng)
    if not curved and recipe.n_codes > 1:  # the bend may lie in a later component
        curved, gain, null_gains = is_curved(rows[independent], recipe.n_codes, rng)
    if not curved:
        return frame.line(recipe.n_codes), Training(gain=gain, null_gains=null_gains)

    # The test's curve is rough, so the noise is first guessed at a fraction of what it left.
    noise = (frame.enter(rows)[1:].var(axis=1).sum() - gain) / 4
    mode, training = fit_curve(rows, frame, for_noise(recipe, noise, len(independent)), rng)
    return mode, training._replace(gain=gain, null_gains=null_gains)


def fit_winding_curve(
    rows: np.ndarray, frame: Frame, recipe: Recipe, rng: np.random.Generator, independent: np.ndarray
) -> tuple[Mode, Training]:
    """The tested curve or, if the rows follow a thin path that it misses, a larger network along it."""
    mode, training = fit_tested_curve(rows, frame, recipe, rng, independent)
    x = frame.enter(rows)
    off_line = np.sum(x[1:] ** 2, axis=0)
    if training.curved:
        error, limit = training.unexplained, THIN * off_line.mean()
    else:  # the median, because a path through a few outliers removes much of the mean
        error, limit = off_line.mean(), VERY_THIN * np.median(off_line)
    path = find_path(x[:, independent], limit)
    if path is None or path.error > CLOSER * error - NEGLIGIBLE_ERROR:
        return mode, training

    penalty = noise_penalty(path.error, len(independent))
    larger, record = fit_curve(rows, frame, recipe_along(path, penalty), rng)
    if record.unexplained > error:
        return mode, training
    errors = training.hidden_errors | record.hidden_errors
    return larger, record._replace(gain=training.gain, null_gains=training.null_gains, hidden_errors=errors)
