"""The multilayer perceptron, with one row per sample as in the rest of the library."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_scalar

from .delta_rule import Network, backward

LAYER_KINDS = ("sigmoid", "tanh", "identity")


class MLP:
    """A perceptron of any depth, differentiated by the recursive delta rule (Landi eq. 5-21).

    Parameters
    ----------
    layer_sizes : sequence of int
        Units in each layer, from the input to the output.
    activation : {"sigmoid", "tanh", "identity"} or a sequence of them
        One name for every layer after the input, or one name for each.
    random_state : int, optional
        Seed of the initial weights.

    Attributes
    ----------
    weights : ndarray of shape (n_weights,)
        Every weight, layer by layer and unit by unit, each unit's bias first. It can be set.
    activations : tuple of str
        The activation of each layer after the input.

    Examples
    --------
    >>> net = MLP([3, 2, 1, 2, 3], random_state=0)
    >>> X = np.eye(3)
    >>> before = net.loss(X, X)
    >>> net.weights = net.weights - 0.1 * net.gradient(X, X)
    >>> net.loss(X, X) < before
    True
    """

    def __init__(
        self,
        layer_sizes: Sequence[int],
        activation: str | Sequence[str] = "sigmoid",
        random_state: int | np.random.Generator | None = None,
    ) -> None:
        self.layer_sizes = tuple(check_scalar(n, "A layer size", Integral, min_val=1) for n in layer_sizes)
        depth = len(self.layer_sizes) - 1
        if depth < 1:
            raise ValueError(f"layer_sizes needs an input and an output layer; got {layer_sizes}.")
        self.activations = (activation,) * depth if isinstance(activation, str) else tuple(activation)
        if len(self.activations) != depth or not set(self.activations) <= set(LAYER_KINDS):
            raise ValueError(
                f"activation must be one of {LAYER_KINDS}, or {depth} of them; got {activation!r}."
            )
        self.network = Network(self.layer_sizes, self.activations)
        self.weights = self.network.random_weights(np.random.default_rng(random_state))

    def __repr__(self) -> str:
        return f"MLP({list(self.layer_sizes)}, activation={self.activations})"

    @property
    def weights(self) -> np.ndarray:
        """Every weight and bias in one flat vector."""
        return self._weights

    @weights.setter
    def weights(self, values: ArrayLike) -> None:
        values = np.array(values, dtype=float)
        if values.shape != (self.network.n_weights,):
            raise ValueError(f"weights must have shape ({self.network.n_weights},); got {values.shape}.")
        self._weights = values

    @property
    def layers(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each layer's ``(W, b)``, as views of the weights. ``W`` has shape (units, inputs)."""
        return self.unpack(self.weights)

    def unpack(self, flat: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Split a vector laid out like `weights`, such as a gradient, into one ``(W, b)`` per layer."""
        return [(W[:, 1:], W[:, 0]) for W in self.network.matrices(flat)]

    def pack(self, layers: Sequence[tuple[ArrayLike, ArrayLike]]) -> np.ndarray:
        """Join one ``(W, b)`` per layer into a vector laid out like `weights`."""
        expected = [(W.shape, b.shape) for W, b in self.layers]
        shapes = [tuple(np.shape(part) for part in layer) for layer in layers]
        if shapes != expected:
            raise ValueError(f"Expected one (W, b) per layer, with shapes {expected}; got {shapes}.")
        return np.concatenate([np.column_stack([b, W]).ravel() for W, b in layers])

    def forward(self, X: ArrayLike) -> list[np.ndarray]:
        """The input and then the output of every layer, each of shape (n_rows, units)."""
        x = self._columns(X, "X", self.layer_sizes[0])
        return [x.T, *(layer.outputs.T for layer in self.network.forward(self.weights, x))]

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The output of the last layer, of shape (n_rows, units)."""
        return self.forward(X)[-1]

    def loss(self, X: ArrayLike, Y: ArrayLike) -> float:
        """E = ½ Σ_k (output_k - Y_k)², averaged over rows."""
        x, target = self.signals(X, Y)
        return float(self.network.loss(self.weights, self.network.predict(self.weights, x) - target))

    def deltas(self, X: ArrayLike, Y: ArrayLike) -> list[np.ndarray]:
        """Each row's own Δ = ∂E/∂σ at every layer after the input, of shape (n_rows, units)."""
        x, target = self.signals(X, Y)
        layers = self.network.forward(self.weights, x)
        return [delta.T for delta in backward(layers, layers[-1].outputs - target)]

    def gradient(self, X: ArrayLike, Y: ArrayLike) -> np.ndarray:
        """The gradient of `loss`, laid out like `weights`."""
        return self.network.loss_and_gradient(self.weights, *self.signals(X, Y))[1]

    def signals(self, X: ArrayLike, Y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Check inputs and targets against the network, and put their rows on the last axis."""
        x, target = self._columns(X, "X", self.layer_sizes[0]), self._columns(Y, "Y", self.layer_sizes[-1])
        if x.shape[1] != target.shape[1]:
            raise ValueError(f"X has {x.shape[1]} rows but Y has {target.shape[1]}.")
        return x, target

    @staticmethod
    def _columns(values: ArrayLike, name: str, units: int) -> np.ndarray:
        table = check_array(values, dtype=float, ensure_2d=False, input_name=name)
        table = table.reshape(len(table), -1)
        if table.shape[1] != units:
            raise ValueError(f"{name} has {table.shape[1]} columns, but its layer has {units} units.")
        return np.ascontiguousarray(table.T)
