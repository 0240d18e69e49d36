"""Transfer functions s, each with the step that carries an error back through it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Activation(NamedTuple):
    """A transfer function on arrays whose last two axes are (units, rows)."""

    apply: Callable[[np.ndarray], np.ndarray]  # σ -> x = s(σ)
    pull_back: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # (∂E/∂x, σ, x) -> Δ = ∂E/∂σ


def _sigmoid(sigma: np.ndarray) -> np.ndarray:
    """Eq. (2.2), 1 / (1 + exp(-σ)), in a form that cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * sigma)


def _radius(sigma: np.ndarray) -> np.ndarray:
    return np.sqrt(np.sum(sigma**2, axis=-2, keepdims=True) + 1e-12)


def _along_circle(error: np.ndarray, sigma: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Only the part of the error that is tangent to the circle can be corrected."""
    return (error - x * np.sum(error * x, axis=-2, keepdims=True)) / _radius(sigma)


def _leading_units(signal: np.ndarray) -> np.ndarray:
    """Of every k rows, the first keeps only its first unit, the second two units, and the last all k."""
    units, rows = signal.shape[-2:]
    return signal * (np.arange(rows) % units >= np.arange(units)[:, None])


ACTIVATIONS = {
    "identity": Activation(lambda sigma: sigma, lambda error, sigma, x: error),
    "sigmoid": Activation(_sigmoid, lambda error, sigma, x: error * (x * (1 - x))),
    "tanh": Activation(np.tanh, lambda error, sigma, x: error * (1 - x * x)),
    # Two units held on the unit circle carry one angle (Kirby and Miranda, 1996).
    "circle": Activation(lambda sigma: sigma / _radius(sigma), _along_circle),
    # A unit that is cut off sends nothing forward, and gets no error back: see hierarchy.py.
    "nested": Activation(_leading_units, lambda error, sigma, x: _leading_units(error)),
}
