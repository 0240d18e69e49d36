"""Check a gradient against differences of the loss."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.linalg import norm
from numpy.typing import ArrayLike

from .mlp import MLP

STEP = 1e-30


def gradient_check(
    net: MLP, X: ArrayLike, Y: ArrayLike, gradient: Callable[[MLP, Any, Any], Any] = MLP.gradient
) -> np.ndarray:
    """Relative error of a gradient in each layer, against central differences of ``net.loss``.

    The differences are taken over an imaginary step, which makes them exact to rounding error, even for
    the tiny gradients in the first layers of a deep sigmoid network.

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
    errors = []
    for layer in net.network.slices:
        size = max(norm(claimed[layer]), norm(numerical[layer]))
        errors.append(norm(claimed[layer] - numerical[layer]) / (size or 1))
    return np.array(errors)


def numerical_gradient(net: MLP, X: ArrayLike, Y: ArrayLike) -> np.ndarray:
    """The gradient of ``net.loss`` from forward passes alone, laid out like ``net.weights``.

    This is Eq. (2.4) with the step iε. E(w - iε) is the conjugate of E(w + iε), so the difference is
    Im E(w + iε) / ε. Nothing is subtracted and no digits are lost, however small ε is.
    """
    x, target = net.signals(X, Y)
    slopes = np.empty_like(net.weights)
    for index in range(len(slopes)):
        moved = net.weights.astype(complex)
        moved[index] += 1j * STEP
        slopes[index] = net.network.loss(moved, net.network.predict(moved, x) - target).imag / STEP
    return slopes
