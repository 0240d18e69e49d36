"""Fill missing cells from a fitted curve.

A row is modelled as a point of the curve plus Gaussian noise. Its observed cells say how likely each
point is, and so what the missing cells should hold. Averaging over the points matters: where the
observed cells fit two stretches of the curve, the nearest point alone is often the wrong one.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from ...numerics.distances import nearest, tiles
from ...numerics.threads import one_blas_thread
from .modes import Frame, Modes, shuffled_sample

GAP_ROWS = 2000  # rows from which gaps are learnt
GAUSSIAN_ROUNDS, CURVED_ROUNDS = 5, 2
HIDING_TURNS = 10
MAX_AXES = 30
MAX_POINTS = 400
NEIGHBOUR = 5  # the noise is widened by the spacing between a point and this neighbour
FLOOR = 1e-6  # least noise, as a share of the variance


class GapFiller:
    """The model x = centre + F w + ε, with w normal around one of the `points` and ε small and round.

    Parameters
    ----------
    rows : ndarray of shape (n_rows, n_features)
        Complete rows, in random order.
    modes : Modes, optional
        The curve. Without one, the model is one Gaussian.
    """

    def __init__(self, rows: np.ndarray, modes: Modes | None = None) -> None:
        spread = rows.std(axis=0)  # every column counts alike here, whatever its unit
        self.unit = np.where(spread > 1e-13 * np.abs(rows[0]), spread, spread.max() or 1.0)
        standard = rows / self.unit
        frame = Frame.of(standard, min(MAX_AXES, max(len(rows) // 4, 3)))
        x = frame.enter(standard)
        spare_columns = max(rows.shape[1] - len(x), 1)
        left_over = np.sum((standard - frame.leave(x)) ** 2) / (len(rows) * spare_columns)
        self.centre, self.noise = frame.centre, left_over + FLOOR * frame.scale**2

        curve = np.zeros((len(x), 1))
        if modes is not None:
            curve = frame.enter(modes.decode(modes.encode(rows)) / self.unit)
        points = curve[:, :MAX_POINTS].T
        neighbours = nearest(points, points, k=min(NEIGHBOUR + 1, len(points)))
        spacing = points - points[neighbours[:, -1]]
        covariance = (x - curve) @ (x - curve).T / len(rows) + spacing.T @ spacing / len(points)
        root = np.linalg.cholesky(covariance + FLOOR * np.eye(len(x)))
        self.F, self.points = frame.scale * frame.axes.T @ root, np.linalg.solve(root, points.T).T

    @one_blas_thread()
    def fill(self, X: np.ndarray, rng: np.random.Generator | None = None) -> np.ndarray:
        """A copy of X with each NaN replaced by its expected value or, given `rng`, by a random draw."""
        filled, incomplete = X.copy(), np.flatnonzero(np.isnan(X).any(axis=1))
        for tile in tiles(len(incomplete), max(self.F.size, len(self.points))):
            rows = X[incomplete[tile]]
            guesses = self.unit * self._guess(rows / self.unit, rng)
            filled[incomplete[tile]] = np.where(np.isnan(rows), guesses, rows)
        return filled

    def draw(self, X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """X with a random draw in each gap. Copies of a row stay copies, and so count once as evidence."""
        _, first, kind = np.unique(
            np.nan_to_num(X, nan=np.inf), axis=0, return_index=True, return_inverse=True
        )
        return self.fill(X[first], rng)[kind]

    def hide_and_fill(self, X: np.ndarray) -> np.ndarray:
        """Each cell as it is filled when hidden: alone or, in a wide table, with every tenth of its row."""
        filled, turns = np.empty_like(X), np.arange(X.shape[1]) % HIDING_TURNS
        for turn in np.unique(turns):
            hidden = turns == turn
            filled[:, hidden] = self.fill(np.where(hidden, np.nan, X))[:, hidden]
        return filled

    def _guess(self, rows: np.ndarray, rng: np.random.Generator | None) -> np.ndarray:
        F, points, identity = self.F, self.points, np.eye(self.F.shape[1])
        # Given a point a, w has covariance C and mean C (a + evidence).
        C = np.linalg.inv(identity + (F.T * ~np.isnan(rows)[:, None, :]) @ F / self.noise)
        evidence = np.nan_to_num(rows - self.centre) @ F / self.noise
        pull = np.matvec(C, evidence)
        squares = (points[:, :, None] * points[:, None, :]).reshape(len(points), -1)
        log_odds = pull @ points.T + 0.5 * (C - identity).reshape(len(rows), -1) @ squares.T
        chances = softmax(log_odds, axis=1)
        if rng is None:
            return self.centre + (pull + np.matvec(C, chances @ points)) @ F.T
        drawn = points[np.argmax(chances.cumsum(axis=1) >= rng.random((len(rows), 1)), axis=1)]
        w = pull + np.matvec(C, drawn) + np.matvec(np.linalg.cholesky(C), rng.standard_normal(pull.shape))
        return self.centre + w @ F.T + np.sqrt(self.noise) * rng.standard_normal(rows.shape)


def draw_gaps(
    X: np.ndarray, find_curve: Callable[[np.ndarray, np.ndarray], Modes | None], rng: np.random.Generator
) -> np.ndarray:
    """Complete the training rows, by fitting and drawing in turn (stochastic EM).

    Draws keep the data's scatter. Expected values would pile up and look like structure.
    `find_curve` takes complete rows and their positions in X, and returns None if they are straight.
    """
    positions = shuffled_sample(np.arange(len(X)), GAP_ROWS, rng)
    sample = X[positions]
    filled = np.where(np.isnan(sample), np.nanmean(X, axis=0), sample)
    for _ in range(GAUSSIAN_ROUNDS):
        filled = GapFiller(filled).draw(sample, rng)
    for _ in range(CURVED_ROUNDS):
        curve = find_curve(filled, positions)
        filler = GapFiller(filled, curve)
        if curve is None:  # asking again would give chance another try, and draws would back it up
            break
        filled = filler.draw(sample, rng)
    return filler.draw(X, rng)
