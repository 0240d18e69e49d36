"""Check a gradient against central differences of the loss."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .mlp import MLP

# Central differences over ±h, ±2h and ±3h, combined so that their errors cancel up to h⁶. With long
# doubles, that resolves the tiny gradients in the first layers of a deep sigmoid network.
STEP = 2e-3
MULTIPLES = np.array([1, 2, 3])
COEFFICIENTS = np.array([45, -9, 1]) / 60


def gradient_check(
    net: MLP, X: ArrayLike, Y: ArrayLike, gradient: Callable[[MLP, Any, Any], Any] = MLP.gradient
) -> np.ndarray:
    """Relative error of a gradient in each layer, against central differences of ``net.loss``.

    Parameters
    ----------
    net : MLP
        The network, at the weights to check. It is left unchanged.
    X, Y : array-like of shape (n_rows, n_inputs) and (n_rows, n_outputs)
        Inputs and targets.
    gradient : callable, default is the library's delta rule
        ``gradient(net, X, Y)`` returns a vector laid out like ``net.weights``, or a list with one
        ``(dW, db)`` per layer, shaped like ``net.layers``.

    Returns
    -------
    ndarray of shape (n_layers,)
        ‖claimed - numerical‖ / max(‖claimed‖, ‖numerical‖) for each layer of weights, first to last.
        A right gradient stays under 1e-7.

    Examples
    --------
    >>> X = np.eye(3)
    >>> bool(gradient_check(MLP([3, 2, 1, 2, 3], random_state=0), X, X).max() < 1e-7)
    True
    """
    numerical = numerical_gradient(net, X, Y)
    claimed = gradient(deepcopy(net), X, Y)
    if isinstance(claimed, list | tuple):
        claimed = net.pack(claimed)
    if np.shape(claimed) != numerical.shape:
        raise ValueError(
            f"gradient must return {numerical.size} values in a flat array, or one (dW, db) per layer; "
            f"got {type(claimed).__name__} of shape {np.shape(claimed)}."
        )
    norms = np.array(
        [
            [np.linalg.norm(v[s]) for s in net.network.slices]
            for v in (claimed - numerical, claimed, numerical)
        ]
    )
    return norms[0] / np.maximum(norms[1:].max(axis=0), np.finfo(float).tiny)


def numerical_gradient(net: MLP, X: ArrayLike, Y: ArrayLike) -> np.ndarray:
    """The gradient of ``net.loss`` from forward passes alone, laid out like ``net.weights``."""
    x, target = net.signals(X, Y)
    network, slopes = net.network, np.empty_like(net.weights)
    # A weight on a large input gets a small step, so that σ moves by at most STEP.
    reach = [np.abs(layer.inputs).max(axis=1, initial=1) for layer in network.forward(net.weights, x)]
    steps = STEP / np.concatenate(
        [np.tile(r, units) for r, units in zip(reach, network.sizes[1:], strict=True)]
    )
    for index, step in enumerate(steps):
        moved = np.tile(net.weights.astype(np.longdouble), (2, len(MULTIPLES), 1))
        moved[..., index] += step * np.array([MULTIPLES, -MULTIPLES])
        above, below = network.loss(moved, network.predict(moved, x) - target)
        slopes[index] = COEFFICIENTS @ (above - below) / step
    return slopes
