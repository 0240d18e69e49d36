"""The forward pass and the recursive delta rule for many networks at once.

"Eq. (2.1)" is chapter 2's equation, and "eq. 5" is Landi's.

Weights have shape (..., n_weights) and signals (..., units, rows). The leading axes broadcast, so one
call serves one network, a stack of restarts, or a stack of restarts on each of several tables.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .activations import ACTIVATIONS


class Layer(NamedTuple):
    """One layer during a forward pass."""

    W: np.ndarray  # (..., units, 1 + inputs); column 0 holds the biases
    inputs: np.ndarray  # (..., 1 + inputs, rows); row 0 holds ones
    sigma: np.ndarray  # (..., units, rows)
    outputs: np.ndarray  # s(sigma)
    activation: str


class Network:
    """The shape of a perceptron: its layer sizes and one activation for each layer after the input."""

    def __init__(self, sizes: Sequence[int], activations: Sequence[str]) -> None:
        self.sizes, self.activations = tuple(sizes), tuple(activations)
        self.shapes = [(units, 1 + inputs) for inputs, units in pairwise(sizes)]
        ends = np.cumsum([0] + [units * inputs for units, inputs in self.shapes]).tolist()
        self.slices = [slice(start, stop) for start, stop in pairwise(ends)]
        self.n_weights = ends[-1]
        self.copies = sizes[2] if "nested" in activations else 1  # of each row in training: see hierarchy.py
        # 0 for a bias and 1 for any other weight: biases carry no penalty.
        self.penalised = np.concatenate([np.tile(np.arange(n) > 0, units) for units, n in self.shapes]) * 1.0

    def matrices(self, weights: np.ndarray) -> list[np.ndarray]:
        """Each layer's weight matrix, as a view into the flat weights."""
        stack = weights.shape[:-1]
        return [
            weights[..., s].reshape(stack + shape) for s, shape in zip(self.slices, self.shapes, strict=True)
        ]

    def random_weights(self, rng: np.random.Generator, *stack: int) -> np.ndarray:
        """Normal weights with variance 1 / fan-in, which keeps every σ of order one."""
        fan_in = np.concatenate([np.full(units * n, n) for units, n in self.shapes])
        return rng.standard_normal((*stack, self.n_weights)) / np.sqrt(fan_in)

    def forward(self, weights: np.ndarray, x: np.ndarray, part: slice = slice(None)) -> list[Layer]:
        """Eq. (2.1) and eq. 5, σ = w_0 + W x and x = s(σ), through every layer or a `part` of them."""
        layers = []
        for W, activation in zip(self.matrices(weights)[part], self.activations[part], strict=True):
            inputs = with_bias_input(x)
            sigma = W @ inputs
            x = ACTIVATIONS[activation].apply(sigma)
            layers.append(Layer(W, inputs, sigma, x, activation))
        return layers

    def predict(self, weights: np.ndarray, x: np.ndarray, part: slice = slice(None)) -> np.ndarray:
        """The outputs of the last layer."""
        return self.forward(weights, x, part)[-1].outputs

    def loss(self, weights: np.ndarray, residual: np.ndarray, penalty: float = 0.0) -> np.ndarray:
        """Eq. (2.3) and eq. 6, ½ Σ residual², averaged over rows, plus ½ penalty Σ w².

        With the input as the target, it is half of Eq. (3.1), and with a penalty half of Eq. (3.5).
        """
        squares = np.einsum("...ij,...ij->...", residual, residual) / residual.shape[-1]
        return 0.5 * (squares + penalty * (weights**2 @ self.penalised))

    def loss_and_gradient(
        self, weights: np.ndarray, x: np.ndarray, target: np.ndarray, penalty: float = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """The loss, and its gradient with respect to the flat weights."""
        layers = self.forward(weights, x)
        residual = layers[-1].outputs - target
        slope = gradient(layers, backward(layers, residual)) / x.shape[-1]
        return self.loss(weights, residual, penalty), slope + penalty * self.penalised * weights


def with_bias_input(x: np.ndarray) -> np.ndarray:
    """Add the constant input that the biases multiply."""
    inputs = np.empty((*x.shape[:-2], 1 + x.shape[-2], x.shape[-1]), x.dtype)
    inputs[..., 0, :] = 1
    inputs[..., 1:, :] = x
    return inputs


def snap(weights: np.ndarray, grid: float) -> np.ndarray:
    """Round the weights to multiples of `grid`.

    Each training step can magnify the last one's rounding error, until two BLAS builds end in different
    minima. Snapping after every step erases that error before it grows.
    """
    return np.rint(weights / grid) * grid if grid else weights


def backward(layers: Sequence[Layer], error: np.ndarray) -> list[np.ndarray]:
    """Eq. (2.12) and eq. 21, Δ = s'(σ) ⊙ (Wᵀ Δ_next), from the `error` ∂E/∂x at the last layer.

    For a single unit, these are Eq. (2.6)-(2.8).
    """
    deltas = []
    for layer in reversed(layers):
        deltas.append(ACTIVATIONS[layer.activation].pull_back(error, layer.sigma, layer.outputs))
        if layer is not layers[0]:
            error = layer.W[..., 1:].mT @ deltas[-1]
    return deltas[::-1]


def gradient(layers: Sequence[Layer], deltas: Sequence[np.ndarray]) -> np.ndarray:
    """Eq. (2.5) and eq. 7, ∂E/∂w = Δ x, summed over rows and flattened like the weights."""
    blocks = [delta @ layer.inputs.mT for layer, delta in zip(layers, deltas, strict=True)]
    return np.concatenate([block.reshape(*block.shape[:-2], -1) for block in blocks], axis=-1)


def jacobian(layers: Sequence[Layer], deltas: Sequence[np.ndarray]) -> np.ndarray:
    """The same products Δ x, kept apart for each row: shape (..., n_weights, rows)."""
    stack, rows = deltas[0].shape[:-2], deltas[0].shape[-1]
    counts = [layer.W.shape[-2] * layer.W.shape[-1] for layer in layers]
    J = np.empty((*stack, sum(counts), rows))
    start = 0
    for layer, delta, count in zip(layers, deltas, counts, strict=True):
        block = J[..., start : start + count, :].reshape(*stack, *layer.W.shape[-2:], rows)
        np.multiply(delta[..., :, None, :], layer.inputs[..., None, :, :], out=block)
        start += count
    return J
