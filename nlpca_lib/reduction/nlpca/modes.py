"""A fitted mode: a straight line or a curve that turns rows into scores and scores into rows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...numerics.axes import fix_signs, principal_axes
from ...numerics.distances import nearest
from ..linear import NEGLIGIBLE
from .trainers import Training

KNOTS = 512  # points at which a curve is measured
TINY = 1e-12  # keeps a unit that never varies from dividing by zero


def shuffled_sample(rows: np.ndarray, limit: int, rng: np.random.Generator) -> np.ndarray:
    """At most `limit` of the rows, in random order."""
    return rows[rng.choice(len(rows), min(len(rows), limit), replace=False)]


class Mode(Protocol):
    def encode(self, rows: np.ndarray) -> np.ndarray: ...
    def decode(self, scores: np.ndarray) -> np.ndarray: ...


class Frame(NamedTuple):
    """Leading principal components, scaled together to a total variance of one."""

    centre: np.ndarray
    axes: np.ndarray  # (n_axes, n_columns)
    scale: float

    @classmethod
    def of(cls, rows: np.ndarray, limit: int | None = None) -> "Frame":
        """The frame of at most `limit` axes along which the rows vary."""
        centre = rows.mean(axis=0)
        scatter, axes = principal_axes(rows - centre)
        kept = max(1, int(np.sum(scatter[:limit] > NEGLIGIBLE * scatter[0])))
        return cls(centre, axes[:kept], float(np.sqrt(scatter[:kept].sum() / len(rows))) or 1.0)

    def enter(self, rows: np.ndarray) -> np.ndarray:
        """Coordinates in the frame, with rows on the last axis."""
        return (self.axes / self.scale) @ (rows - self.centre).T

    def leave(self, x: np.ndarray) -> np.ndarray:
        """The rows that these coordinates stand for."""
        return x.T @ (self.scale * self.axes) + self.centre

    def line(self, n_scores: int) -> "Line":
        """The leading axes as a straight mode. Scores for which no axis is left are zero."""
        axes = np.eye(n_scores, len(self.axes)) @ self.axes
        return Line(axes, self.centre)


class Line(NamedTuple):
    """Ordinary principal components."""

    axes: np.ndarray  # (n_scores, n_columns)
    centre: np.ndarray

    def encode(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.centre) @ self.axes.T

    def decode(self, scores: np.ndarray) -> np.ndarray:
        return scores @ self.axes[: scores.shape[1]] + self.centre


def arc_lengths(points: np.ndarray) -> np.ndarray:
    """The distance along a path of points (columns, points), from its first point to each."""
    return np.append(0, np.cumsum(np.linalg.norm(np.diff(points), axis=0) + TINY))


def rising_signs(scores: np.ndarray, x: np.ndarray) -> np.ndarray:
    """±1 for each row of scores, so that it rises with the principal component it follows most closely."""
    covariance = (scores - scores.mean(axis=1, keepdims=True)) @ x.T
    return np.where(np.vecdot(fix_signs(covariance), covariance) < 0, -1, 1)


class Curve:
    """A network with one bottleneck unit: an open curve, whose score is the distance along it.

    Training fixes only the order of the bottleneck values, which often bunch. Distance, with a mean of
    zero, is what a principal component's score is. Past the training rows the curve goes straight on.
    """

    def __init__(self, frame: Frame, encoder: Callable, decoder: Callable, x: np.ndarray) -> None:
        self.frame, self.encoder, self.decoder = frame, encoder, decoder
        codes = encoder(x)
        self.codes = np.linspace(codes.min(), codes.max() + TINY, KNOTS)
        points = decoder(self.codes[None])
        distances = arc_lengths(points)
        along = np.interp(codes, self.codes, distances)
        self.distances = distances - along.mean()
        self.unit = frame.scale * rising_signs(along, x)[0]

        # At each end: the point, the distance for each unit of code, and the direction that leads out.
        last_steps = np.diff(distances)[[0, -1]]
        self.ends = points[:, [0, -1]]
        self.end_speeds = last_steps[:, None] / np.diff(self.codes[:2])
        self.outwards = (self.ends - points[:, [1, -2]]) / last_steps

    def encode(self, rows: np.ndarray) -> np.ndarray:
        x = self.frame.enter(rows)
        (codes,) = self.encoder(x)
        # A row is never sent farther past an end than it lies itself.
        reach = self.outwards.T @ x - np.vecdot(self.outwards.T, self.ends.T)[:, None]
        before, after = np.minimum(self.end_speeds * _overshoot(codes, self.codes), reach.clip(0))
        return self.unit * (np.interp(codes, self.codes, self.distances) - before + after)[:, None]

    def decode(self, scores: np.ndarray) -> np.ndarray:
        distances = scores[:, 0] / self.unit
        x = self.decoder(np.interp(distances, self.distances, self.codes)[None])
        return self.frame.leave(x + self.outwards @ _overshoot(distances, self.distances))


def nearest_along(rows: np.ndarray, points: np.ndarray, values: np.ndarray) -> np.ndarray:
    """What `values`, given at the close points of a path, come to at the place nearest to each row.

    From the nearest point, the row is projected on the path's direction there. So a row whose nearest point
    is an end goes straight on past it.
    """
    k = nearest(rows, points)[:, 0]
    directions = np.gradient(points, axis=0)[k]
    squares = np.vecdot(directions, directions)
    steps = np.vecdot(rows - points[k], directions) / np.where(squares > 0, squares, 1)
    steps = steps.clip(np.where(k == 0, -np.inf, -0.5), np.where(k == len(points) - 1, np.inf, 0.5))
    return values[k] + steps[:, None] * np.gradient(values, axis=0)[k]


def _overshoot(values: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """How far each value lies below the first knot, and how far above the last."""
    return np.maximum([knots[0] - values, values - knots[-1]], 0)


class Modes(NamedTuple):
    """A PCA prefilter and then the modes, each working on the residual of those before it.

    Each mode has one score, or else there is a single mode that has them all.
    """

    prefilter: Line
    modes: Sequence[Mode]
    trainings: list[Training]

    def encode(self, X: np.ndarray) -> np.ndarray:
        residual, scores = self.prefilter.encode(X), []
        for mode in self.modes:
            scores.append(mode.encode(residual))
            residual = residual - mode.decode(scores[-1])
        return np.hstack(scores)

    def decode(self, scores: np.ndarray) -> np.ndarray:
        """The reconstruction from as many leading scores as are given."""
        return self.prefilter.decode(self._parts(scores).sum(axis=0))

    def slopes(self, scores: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The derivative of `decode`, by central differences over these steps: (points, scores, columns)."""
        slopes = []
        for nudge in np.diag(steps):
            rise = np.sum(self._parts(scores + nudge) - self._parts(scores - nudge), axis=0)
            slopes.append(rise / (2 * nudge.sum()))
        return np.stack(slopes, axis=1) @ self.prefilter.axes

    def first_curve(self) -> "Modes | None":
        """The first mode alone, or None if it is straight."""
        return self._replace(modes=self.modes[:1]) if self.trainings[0].curved else None

    def _parts(self, scores: np.ndarray) -> np.ndarray:
        """What each mode adds to the reconstruction, as far as the scores go."""
        shares = np.hsplit(scores, min(len(self.modes), scores.shape[1]))
        return np.array([mode.decode(own) for mode, own in zip(self.modes, shares, strict=False)])
