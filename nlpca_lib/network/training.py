"""The two trainers, applied to one `MLP`."""

from copy import copy

import numpy as np
from numpy.typing import ArrayLike

from .constraints import check_training
from .delta_rule import Network
from .descent import descend
from .levenberg_marquardt import levenberg_marquardt
from .mlp import MLP


@check_training
def train_delta_rule(
    net: MLP,
    X: ArrayLike,
    Y: ArrayLike,
    *,
    max_iter: int = 1000,
    learning_rate: float = 0.5,
    decay: float = 1e-3,
    momentum: float = 0.0,
    penalty: float = 0.0,
) -> np.ndarray:
    """Train a network in place by gradient descent with a decaying learning rate (Landi eq. 7).

    Parameters
    ----------
    net : MLP
        The network; training starts from its weights and replaces them.
    X, Y : array-like of shape (n_rows, n_inputs) and (n_rows, n_outputs)
        Inputs and targets.
    max_iter : int
        Number of steps. Each uses every row.
    learning_rate, decay : float
        Step t has the rate ``learning_rate / (1 + decay * t)``.
    momentum : float
        Share of each step that the next one repeats. The paper has none.
    penalty : float
        Adds ½ penalty Σ w² to the loss, biases aside.

    Returns
    -------
    ndarray of shape (max_iter + 1,)
        The loss at the start and after each step; infinite once too large a rate has made it overflow.
    """
    net.weights, history = descend(
        net.network, net.weights, *net.signals(X, Y), penalty, max_iter, learning_rate, decay, momentum
    )
    return history


@check_training
def train_levenberg_marquardt(
    net: MLP, X: ArrayLike, Y: ArrayLike, *, max_iter: int = 200, tol: float = 1e-8, penalty: float = 0.0
) -> np.ndarray:
    """Train a network in place by Levenberg-Marquardt, with the Jacobian from the delta rule.

    A linear output layer is solved exactly before the first step and after each one. A network with
    several hundred weights, with no hidden layer or with a squashed output is trained by L-BFGS
    instead, for up to ten times as many steps.

    The search runs on standardised inputs and targets, so their units do not matter. Random weights suit
    only data of that size, so the same numbers are also tried as weights for the standardised data, and
    the better of the two fits is kept.

    Parameters
    ----------
    net : MLP
        The network; training starts from its weights and replaces them.
    X, Y : array-like of shape (n_rows, n_inputs) and (n_rows, n_outputs)
        Inputs and targets.
    max_iter : int
        Largest number of steps.
    tol : float
        Stop once a step promises to lower the root-mean-square error by less than this share of the
        targets' spread.
    penalty : float
        Adds ½ penalty Σ w² to the loss, biases aside.

    Returns
    -------
    ndarray of shape (n_steps + 1,)
        The loss at the start and after each step.
    """
    x, target = net.signals(X, Y)
    centre, spread = x.mean(axis=1), np.where(np.ptp(x, axis=1) > 0, x.std(axis=1), 1)
    offset, scale = np.zeros(len(target)), 1.0
    if net.activations[-1] == "identity":  # a squashed output cannot follow a change of units
        offset, scale = target.mean(axis=1), np.sqrt(target.var(axis=1).sum()) or 1.0

    # The penalty stays on the weights in the caller's units.
    network = copy(net.network)
    stretch = _in_new_units(
        network, np.ones(network.n_weights), 0 * centre, 1 / spread, 0 * offset, 1 / scale
    )
    network.penalised = network.penalised * (stretch / scale) ** 2

    starts = np.array([_in_new_units(network, net.weights, centre, spread, offset, scale), net.weights])
    standard = (x - centre[:, None]) / spread[:, None], (target - offset[:, None]) / scale
    weights, history = levenberg_marquardt(network, starts, *standard, penalty, max_iter, tol)
    best = np.argmin(history[-1])
    net.weights = _in_new_units(
        network, weights[best], -centre / spread, 1 / spread, -offset / scale, 1 / scale
    )
    return scale**2 * history[:, best]


def _in_new_units(
    network: Network,
    weights: np.ndarray,
    centre: np.ndarray,
    spread: np.ndarray,
    offset: np.ndarray,
    scale: float,
) -> np.ndarray:
    """The same function, from the inputs (x - centre) / spread to the outputs (y - offset) / scale."""
    weights = weights.copy()
    matrices = network.matrices(weights)
    first, last = matrices[0], matrices[-1]
    first[:, 0] += first[:, 1:] @ centre
    first[:, 1:] *= spread
    last[:, 0] -= offset
    last /= scale
    return weights
