"""A fitted mode: a straight line or a curve that turns rows into scores and scores into rows."""

from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from ..network.delta_rule import Network
from .linear import NEGLIGIBLE, fix_signs, principal_axes

ENCODER, DECODER = slice(2), slice(2, None)


def sample_rows(rows: np.ndarray, limit: int, rng: np.random.Generator) -> np.ndarray:
    """At most `limit` of the rows, in random order."""
    return rows[rng.choice(len(rows), min(len(rows), limit), replace=False)]


@dataclass(frozen=True)
class Frame:
    """Leading principal components, scaled together to a total variance of one."""

    centre: np.ndarray
    axes: np.ndarray  # (n_axes, n_columns)
    scale: float

    @classmethod
    def of(cls, rows: np.ndarray, limit: int | None = None) -> Self:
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


@dataclass(frozen=True)
class Line:
    """Ordinary principal components."""

    axes: np.ndarray  # (n_scores, n_columns)
    centre: np.ndarray

    @property
    def n_scores(self) -> int:
        return len(self.axes)

    def encode(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.centre) @ self.axes.T

    def decode(self, scores: np.ndarray) -> np.ndarray:
        return scores @ self.axes[: scores.shape[1]] + self.centre


class Curve:
    """A bottleneck network: one open curve, or several hierarchical components.

    Training fixes neither the origin, the scale nor the sign of a bottleneck unit. As in PCA, each
    score is given mean zero and the variance of what it adds to the reconstruction, and it rises with
    the principal component that it follows most closely.
    """

    def __init__(self, frame: Frame, network: Network, weights: np.ndarray, x: np.ndarray) -> None:
        self.frame, self.weights, self.n_scores = frame, weights, network.sizes[2]
        self.network = Network(network.sizes, [a.replace("nested", "identity") for a in network.activations])
        codes = self.network.predict(weights, x, ENCODER)
        self.origin = codes.mean(axis=1)
        fits = [np.zeros_like(x), *(self._decode(codes[: k + 1]) for k in range(self.n_scores))]
        spread = frame.scale * np.sqrt(np.diff(fits, axis=0).var(axis=-1).sum(axis=-1))
        covariance = (codes - self.origin[:, None]) @ x.T
        signs = np.where(np.vecdot(fix_signs(covariance), covariance) < 0, -1, 1)
        self.stretch = signs * np.maximum(spread, 1e-12) / np.maximum(codes.std(axis=1), 1e-12)

    def encode(self, rows: np.ndarray) -> np.ndarray:
        codes = self.network.predict(self.weights, self.frame.enter(rows), ENCODER)
        return (codes.T - self.origin) * self.stretch

    def decode(self, scores: np.ndarray) -> np.ndarray:
        given = scores.shape[1]
        return self.frame.leave(self._decode((scores / self.stretch[:given] + self.origin[:given]).T))

    def _decode(self, codes: np.ndarray) -> np.ndarray:
        """Units left out are zero, as they were in hierarchical training."""
        padded = np.vstack([codes, np.zeros((self.n_scores - len(codes), codes.shape[1]))])
        return self.network.predict(self.weights, padded, DECODER)


class Loop:
    """A network with a circular bottleneck: one closed curve, whose score is an angle.

    The angle is zero towards the first principal axis and grows towards the second.
    """

    n_scores = 1

    def __init__(self, frame: Frame, network: Network, weights: np.ndarray, x: np.ndarray) -> None:
        self.frame, self.network, self.weights = frame, network, weights
        points = self._points(x)
        towards = x @ points  # where on the circle each principal component is high
        self.zero = np.exp(1j * np.angle(towards[0]))
        self.direction = -1 if (towards[1] / self.zero).imag < 0 else 1

    def encode(self, rows: np.ndarray) -> np.ndarray:
        return self.direction * np.angle(self._points(self.frame.enter(rows)) / self.zero)[:, None]

    def decode(self, scores: np.ndarray) -> np.ndarray:
        points = self.zero * np.exp(1j * self.direction * scores[:, 0])
        return self.frame.leave(
            self.network.predict(self.weights, np.array([points.real, points.imag]), DECODER)
        )

    def _points(self, x: np.ndarray) -> np.ndarray:
        """The two bottleneck units as one complex number on the unit circle."""
        p, q = self.network.predict(self.weights, x, ENCODER)
        return p + 1j * q


Mode = Line | Curve | Loop


@dataclass(frozen=True)
class Modes:
    """A PCA prefilter and then the modes, each working on the residual of those before it."""

    prefilter: Line
    modes: list[Mode]

    def encode(self, X: np.ndarray) -> np.ndarray:
        residual, scores = self.prefilter.encode(X), []
        for mode in self.modes:
            scores.append(mode.encode(residual))
            residual = residual - mode.decode(scores[-1])
        return np.hstack(scores)

    def decode(self, scores: np.ndarray) -> np.ndarray:
        """The reconstruction from as many leading scores as are given."""
        step = self.modes[0].n_scores
        starts = range(0, scores.shape[1], step)
        parts = (mode.decode(scores[:, k : k + step]) for k, mode in zip(starts, self.modes, strict=False))
        return self.prefilter.decode(reduce(np.add, parts))
