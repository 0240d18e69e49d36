"""Closed modes, whose score is an angle from -π to π."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ...network.activations import ACTIVATIONS
from ...network.delta_rule import Network
from .automatic import for_noise
from .fit import NEGLIGIBLE_ERROR, Autoencoder, Recipe, fit_curve
from .modes import KNOTS, TINY, Frame, Mode, arc_lengths
from .rings import Ring, find_ring
from .trainers import Training

MAX_HARMONICS = 4


def on_circle(angles: np.ndarray) -> np.ndarray:
    """The cosines and the sines, as two rows."""
    return np.array([np.cos(angles), np.sin(angles)])


def wrap(angles: np.ndarray) -> np.ndarray:
    """The same angles, from -π to π."""
    return (angles + np.pi) % (2 * np.pi) - np.pi


def harmonics(angles: np.ndarray, count: int) -> np.ndarray:
    """The rows 1, cos θ, ..., cos(count θ), sin θ, ..., sin(count θ)."""
    phases = np.outer(range(count + 1), angles)
    return np.vstack([np.cos(phases), np.sin(phases[1:])])


class Waves:
    """A loop with no network: the score is the angle round a ring, and each column a Fourier series of it.

    Generalised cross-validation chooses the number of harmonics. With one, the loop is an ellipse.
    """

    def __init__(self, frame: Frame, ring: Ring, x: np.ndarray, most: int) -> None:
        self.frame, self.ring = frame, ring
        fits, rows = [], x.shape[1]
        for count in range(1, 1 + np.clip(rows // 8, 1, most)):
            waves = harmonics(ring.angles(x), count)
            W = np.linalg.lstsq(waves.T, x.T, rcond=1e-6)[0].T
            error = np.sum((W @ waves - x) ** 2) / rows
            criterion = (error + TINY) / max(1, rows - len(waves)) ** 2
            fits.append((criterion, count, W, error))
        _, self.count, self.W, self.unexplained = min(fits)

    def encode(self, rows: np.ndarray) -> np.ndarray:
        return self.ring.angles(self.frame.enter(rows))[:, None]

    def decode(self, scores: np.ndarray) -> np.ndarray:
        return self.frame.leave(self.W @ harmonics(scores[:, 0], self.count))


class Loop:
    """A network with a circular bottleneck, whose score is the distance round it, scaled to one turn.

    The score is zero towards the first principal axis and grows towards the second.
    """

    def __init__(self, frame: Frame, encoder: Callable, decoder: Callable, x: np.ndarray) -> None:
        self.frame, self.encoder, self.decoder = frame, encoder, decoder
        self.codes = np.linspace(-np.pi, np.pi, KNOTS)  # angles at the bottleneck
        lengths = arc_lengths(decoder(on_circle(self.codes)))
        self.distances = 2 * np.pi * lengths / lengths[-1]
        towards = x @ np.exp(1j * self._distances(x))  # where on the loop each principal component is high
        self.zero = np.angle(towards[0])
        self.direction = -1 if np.sin(np.angle(towards[1]) - self.zero) < 0 else 1

    def encode(self, rows: np.ndarray) -> np.ndarray:
        return wrap(self.direction * (self._distances(self.frame.enter(rows)) - self.zero))[:, None]

    def decode(self, scores: np.ndarray) -> np.ndarray:
        distances = (self.zero + self.direction * scores[:, 0]) % (2 * np.pi)
        codes = np.interp(distances, self.distances, self.codes)
        return self.frame.leave(self.decoder(on_circle(codes)))

    def _distances(self, x: np.ndarray) -> np.ndarray:
        p, q = self.encoder(x)
        return np.interp(np.arctan2(q, p), self.codes, self.distances)


class CircularAutoencoder(Autoencoder):
    """A network whose bottleneck is two units held on the unit circle, which carry one angle."""

    bottleneck, units_per_code, mode = "circle", 2, Loop


def start_round(ring: Ring, network: Network, rng: np.random.Generator, count: int) -> np.ndarray:
    """Starting weights whose encoder measures the angle round the ring."""
    weights = network.random_weights(rng, count)
    if network.sizes[1] >= 2:
        encode, squeeze, *_ = network.matrices(weights)
        encode[:, :2] = 0.3 * np.hstack([-ring.centre, ring.plane])  # small enough to be nearly linear
        squeeze[:] = np.eye(2, squeeze.shape[-1], k=1)
        squeeze[..., 0] = -ACTIVATIONS[network.activations[0]].apply(np.zeros(2))
    return weights


def fit_loop(
    rows: np.ndarray, frame: Frame, recipe: Recipe, rng: np.random.Generator
) -> tuple[Mode, Training]:
    """The circular network, whatever the rows."""
    return fit_curve(rows, frame, replace(recipe, kind=CircularAutoencoder), rng)


def fit_tested_loop(
    rows: np.ndarray, frame: Frame, recipe: Recipe, rng: np.random.Generator, independent: np.ndarray
) -> tuple[Mode, Training]:
    """The plainest loop round the rows' ring, or with no ring the angle of two principal components."""
    x = frame.enter(rows)
    ring = find_ring(x[:, independent], rng)
    if ring is None:
        return Waves(frame, Ring(np.eye(2, len(x)), np.zeros((2, 1))), x, most=1), Training()
    waves = Waves(frame, ring, x, most=MAX_HARMONICS)
    error = waves.unexplained + NEGLIGIBLE_ERROR

    # A network must have a row for each weight, and fit better than so many weights would by chance.
    n_rows, n_weights = len(independent), CircularAutoencoder(len(x), recipe.hidden[0]).n_weights
    if n_rows > n_weights:
        recipe = replace(for_noise(recipe, error, n_rows), start=partial(start_round, ring))
        loop, training = fit_loop(rows, frame, recipe, rng)
        if n_rows * np.log(error / (training.unexplained + NEGLIGIBLE_ERROR)) > n_weights:
            return loop, training
    return waves, Training(curved=True)
