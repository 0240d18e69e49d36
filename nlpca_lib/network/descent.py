"""The paper's trainer: gradient descent with a decaying learning rate, on a stack of networks."""

import numpy as np

from .delta_rule import Network, snap


def descend(
    network: Network,
    weights: np.ndarray,
    x: np.ndarray,
    target: np.ndarray,
    penalty: float,
    max_iter: int,
    learning_rate: float,
    decay: float,
    momentum: float,
    grid: float = 0.0,
) -> tuple[np.ndarray, np.ndarray]:
    """Train a stack of networks; return their weights and the loss before and after each step.

    Step t subtracts η_t ∂E/∂w (eq. 7), with η_t = learning_rate / (1 + decay t) as in Eq. (2.13), and
    repeats the share `momentum` of the step before. A network that diverges ends with an infinite loss.
    """
    step, history = np.zeros_like(weights), []
    with np.errstate(over="ignore", invalid="ignore"):
        for t in range(max_iter):
            loss, slope = network.loss_and_gradient(weights, x, target, penalty)
            step = momentum * step - learning_rate / (1 + decay * t) * slope
            weights = snap(weights + step, grid)
            history.append(loss)
        history.append(network.loss(weights, network.predict(weights, x) - target, penalty))
    return weights, np.nan_to_num(history, nan=np.inf, posinf=np.inf)
