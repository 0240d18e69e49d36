"""The fast trainer: Levenberg-Marquardt on a stack of networks, with the Jacobian from the delta rule.

A linear output layer is a least-squares problem, so it is solved exactly at every step and only the
earlier weights are searched (variable projection: Golub and Pereyra, 1973).
"""

import numpy as np
from scipy.optimize import minimize

from .delta_rule import Layer, Network, backward, jacobian, snap, with_ones

RIDGE = 1e-7  # keeps the output layer solvable when two hidden units do the same thing
MIN_DAMPING = 1e-7
GRID = 2.0**-14  # for inputs of size one; see `snap`
NEGLIGIBLE_LOSS = 1e-2  # as a share of the first loss; without it a perfect fit would never stop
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
    """Train weights (networks, n_weights); return them, and the loss before and after each step.

    A network stops once a step promises to lower its loss by less than `tol` of it. Networks with many
    weights, with no hidden layer or with a squashed output go to L-BFGS.
    """
    searched = network.slices[-1].start
    work = searched**2 * min(network.sizes[-2:])
    if network.activations[-1] != "identity" or not 0 < work <= MAX_WORK:
        return _lbfgs(network, weights, x, target, penalty, LBFGS_STEPS * max_iter, tol / LBFGS_STEPS)

    weights, identity, grid = weights.copy(), np.eye(searched), GRID / np.abs(x).max(initial=1)
    loss, slope, curvature = _linearise(network, weights, x, target, penalty)
    damping, moving, history = np.full(loss.shape, 1e-2), np.full(loss.shape, True), [loss]
    for _ in range(max_iter):
        step = np.linalg.solve(curvature + damping[..., None, None] * identity, -slope[..., None])[..., 0]
        trial = weights.copy()
        trial[:, :searched] = snap(weights[:, :searched] + step, grid)
        trial_loss, trial_slope, trial_curvature = _linearise(network, trial, x, target, penalty)

        # Trust the quadratic model more when the loss fell as it promised, and less when it did not.
        fall, promised = loss - trial_loss, 0.5 * np.vecdot(step, damping[..., None] * step - slope)
        better = moving & (fall > 0)
        change = np.where(fall > 0.7 * promised, 0.25, np.where(fall > 0.3 * promised, 0.8, 2 + 3 * ~better))
        damping = np.maximum(damping * change**moving, MIN_DAMPING)
        moving &= promised > tol * (loss + NEGLIGIBLE_LOSS * history[0])

        loss = np.where(better, trial_loss, loss)
        weights = np.where(better[..., None], trial, weights)
        slope = np.where(better[..., None], trial_slope, slope)
        curvature = np.where(better[..., None, None], trial_curvature, curvature)
        history.append(loss)
        if not moving.any():
            break
    return weights, np.array(history)


def _linearise(
    network: Network, weights: np.ndarray, x: np.ndarray, target: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Solve the output layer in place; return the loss, and its slope and curvature in the other weights."""
    rows, last, decay = x.shape[-1], network.slices[-1], penalty * network.penalised
    layers = network.forward(weights, x, slice(-1))
    h = with_ones(layers[-1].outputs)
    gram, ridge = h @ h.mT, np.diag(rows * (RIDGE + decay[last][: h.shape[-2]]))
    # Large unbounded outputs would swamp the ridge, so the diagonal is also raised in proportion.
    whiten = np.linalg.inv(np.linalg.cholesky(gram * (1 + 1e-13 * (ridge > 0)) + ridge))
    basis = whiten @ h  # orthonormal rows that span whatever the output layer can produce
    W = (target @ basis.mT) @ whiten
    weights[..., last] = W.reshape(*W.shape[:-2], -1)
    error = W @ h - target
    loss = network.loss(weights, error, penalty)

    V = W[..., 1:]
    if V.shape[-2] > V.shape[-1]:
        # Rotating the outputs changes no sum of squares, and after this rotation only as many of them
        # depend on the earlier layers as there are hidden units.
        Q, V = np.linalg.qr(V)
        error = Q.mT @ error
    # Row k of V is what output k sends back, so one backward pass from all rows gives the Jacobian.
    seeds, error = V.swapaxes(0, 1)[..., None], error.swapaxes(0, 1)[..., None]
    Je = JJ = Jh = np.zeros(1)
    for start in range(0, rows, TILE):
        tile = np.s_[..., start : start + TILE]
        part = [Layer(a.W, a.inputs[tile], a.sigma[tile], a.outputs[tile], a.activation) for a in layers]
        J = jacobian(part, backward(part, seeds.repeat(h[tile].shape[-1], axis=-1)))
        Je, JJ, Jh = Je + J @ error[..., start : start + TILE, :], JJ + J @ J.mT, Jh + J @ basis[tile].mT

    decay, searched = decay[: last.start], weights[:, : last.start]
    slope = Je.sum(axis=0)[..., 0] / rows + decay * searched
    # Whatever the output layer can undo costs nothing, so it leaves the curvature.
    return loss, slope, (JJ - Jh @ Jh.mT).sum(axis=0) / rows + np.diag(decay)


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

    def train(start: np.ndarray, inputs: np.ndarray, outputs: np.ndarray) -> tuple[np.ndarray, list]:
        data = (inputs, outputs, penalty)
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

    x, target = (np.broadcast_to(a, (len(weights), *a.shape[-2:])) for a in (x, target))
    trained, losses = zip(*map(train, weights, x, target), strict=True)
    longest = max(map(len, losses))
    return np.array(trained), np.transpose([run + run[-1:] * (longest - len(run)) for run in losses])
