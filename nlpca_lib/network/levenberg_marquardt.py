"""The fast trainer: Levenberg-Marquardt on a stack of networks, with the Jacobian from the delta rule.

A linear output layer is a least-squares problem, so it is solved exactly at every step and only the
earlier weights are searched (variable projection: Golub and Pereyra, 1973).
"""

from typing import Any

import numpy as np
from scipy.optimize import minimize

from .delta_rule import Layer, Network, backward, gradient, jacobian, with_ones

RIDGE = 1e-9  # keeps the output layer solvable when two hidden units do the same thing
TILE = 1024  # rows of the Jacobian held at a time
MAX_WORK = 1e6  # products per row in JᵀJ, past which L-BFGS is quicker
LBFGS_STEPS = 10  # L-BFGS steps allowed in place of one Levenberg-Marquardt step


def levenberg_marquardt(
    network: Network,
    weights: np.ndarray,
    x: np.ndarray,
    target: np.ndarray,
    penalty: float,
    max_iter: int,
    tol: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Train a stack of networks; return their weights and the loss before and after each step.

    A network stops once a step changes its loss by less than `tol` of it. Networks with many weights,
    with no hidden layer or with a squashed output go to L-BFGS.
    """
    searched = network.slices[-1].start
    work = searched**2 * min(network.sizes[-2:])
    if network.activations[-1] != "identity" or not 0 < work <= MAX_WORK:
        return _lbfgs(network, weights, x, target, penalty, LBFGS_STEPS * max_iter, tol / LBFGS_STEPS)

    weights = weights.copy()
    loss, slope, curvature = _linearise(network, weights, x, target, penalty)
    damping, moving, history = np.full(loss.shape, 1e-2), np.full(loss.shape, True), [loss]
    for _ in range(max_iter):
        damped = curvature + damping[..., None, None] * np.eye(searched)
        step = np.linalg.solve(damped, -slope[..., None])[..., 0]
        trial = weights.copy()
        trial[..., :searched] += step
        trial_loss, trial_slope, trial_curvature = _linearise(network, trial, x, target, penalty)

        # Trust the quadratic model more when the loss fell as it promised (Nielsen's rule).
        fall, promised = loss - trial_loss, 0.5 * np.vecdot(step, damping[..., None] * step - slope)
        kept = np.clip(fall / (promised + 1e-300), 0, 1)
        better = moving & (fall > 0)
        damping = np.clip(damping * np.where(better, np.maximum(0.2, 1 - (2 * kept - 1) ** 3), 5), 1e-10, 1e6)
        moving &= promised > tol * loss + 1e-14

        loss = np.where(better, trial_loss, loss)
        weights[better], slope[better] = trial[better], trial_slope[better]
        curvature[better] = trial_curvature[better]
        history.append(loss)
        if not moving.any():
            break
    return weights, np.array(history)


def _linearise(
    network: Network, weights: np.ndarray, x: np.ndarray, target: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Solve the output layer in place; return the loss, and its slope and curvature in the other weights."""
    rows, last = x.shape[-1], network.slices[-1]
    layers = network.forward(weights, x, slice(-1))
    h = with_ones(layers[-1].outputs)
    ridge = np.diag(RIDGE + penalty * network.penalised[last][: h.shape[-2]])
    inverse = np.linalg.inv(h @ h.mT + rows * ridge)
    W = (target @ h.mT) @ inverse
    weights[..., last] = W.reshape(*W.shape[:-2], -1)
    error = W @ h - target

    V, decay = W[..., 1:], penalty * network.penalised[: last.start]
    slope = gradient(layers, backward(layers, V.mT @ error)) / rows + decay * weights[..., : last.start]

    # Sending back a 1 from one output gives that output's Jacobian. Rotating the outputs changes no
    # sum of squares, and with V = QR only as many rotated outputs move as there are hidden units.
    seeds = np.moveaxis(np.linalg.qr(V, mode="r"), -2, 0)[..., None]
    JJ, Jh = 0.0, 0.0
    for start in range(0, rows, TILE):
        tile = np.s_[..., start : start + TILE]
        part = [Layer(a.W, a.inputs[tile], a.sigma[tile], a.outputs[tile], a.activation) for a in layers]
        J = jacobian(part, backward(part, np.broadcast_to(seeds, (len(seeds), *part[-1].outputs.shape))))
        JJ, Jh = JJ + J @ J.mT, Jh + J @ h[tile].mT
    # Whatever the output layer can undo costs nothing, so it leaves the curvature.
    curvature = np.sum(JJ - Jh @ inverse @ Jh.mT, axis=0) / rows + np.diag(decay)
    return network.loss(weights, error, penalty), slope, curvature


def _lbfgs(
    network: Network,
    weights: np.ndarray,
    x: np.ndarray,
    target: np.ndarray,
    penalty: float,
    max_iter: int,
    tol: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Train each network of the stack in turn, from the gradient alone."""

    def train(start: np.ndarray, *data: Any) -> tuple[np.ndarray, list]:
        losses = [network.loss_and_gradient(start, *data)[0]]
        result = minimize(
            network.loss_and_gradient,
            start,
            args=data,
            jac=True,
            method="L-BFGS-B",
            callback=lambda intermediate_result: losses.append(intermediate_result.fun),
            options={"maxiter": max_iter, "ftol": tol / 10, "gtol": 1e-9, "maxcor": 20},
        )
        return result.x, losses

    stack = weights.shape[:-1]
    x, target = (np.broadcast_to(a, stack + a.shape[-2:]) for a in (x, target))
    runs = [train(weights[run], x[run], target[run], penalty) for run in np.ndindex(stack)]
    longest = max(len(losses) for _, losses in runs)
    history = np.array([losses + losses[-1:] * (longest - len(losses)) for _, losses in runs])
    return np.reshape([trained for trained, _ in runs], weights.shape), history.T.reshape(-1, *stack)
