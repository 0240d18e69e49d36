"""The fast trainer: Levenberg-Marquardt on a stack of networks.

The damping charges every weight alike, so inputs and targets should have a spread of about one.
"""

import numpy as np
from scipy.optimize import minimize

from .delta_rule import Network, snap
from .normal_equations import linearise, solve_output_layer

FIRST_DAMPING, MIN_DAMPING = 1e-2, 1e-7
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
    grid: float = 0.0,
) -> tuple[np.ndarray, np.ndarray]:
    """Train weights (networks, n_weights); return them, and the loss before and after each step.

    Only the weights before the output layer are searched, since that layer is solved exactly. A network
    stops once a step promises to lower its root-mean-square error by less than `tol`. Networks with many
    weights, with no hidden layer or with a squashed output go to L-BFGS. For `grid`, see `snap`.
    """
    x, target = (np.broadcast_to(a, (len(weights), *a.shape[-2:])) for a in (x, target))
    searched = network.slices[-1].start
    if network.activations[-1] != "identity" or not 0 < searched**2 * min(network.sizes[-2:]) <= MAX_WORK:
        return _lbfgs(network, weights, x, target, penalty, LBFGS_STEPS * max_iter, tol / LBFGS_STEPS)

    weights, identity = weights.copy(), np.eye(searched)
    fit = solve_output_layer(network, weights, x, target, penalty)
    slope, curvature = linearise(network, fit, penalty)  # Jᵀr and JᵀJ
    history, moving, damping = [fit.loss], np.arange(len(weights)), np.full(len(weights), FIRST_DAMPING)
    for steps_left in reversed(range(max_iter)):
        loss, trial = history[-1][moving], weights[moving]
        # Eq. (2.15)
        step = np.linalg.solve(curvature + damping[:, None, None] * identity, -slope[..., None])[..., 0]
        trial[:, :searched] = snap(trial[:, :searched] + step, grid)
        fit = solve_output_layer(network, trial, x, target, penalty)

        # Keep the step where it lowered the loss.
        fall, promised = loss - fit.loss, 0.5 * np.vecdot(step, damping[:, None] * step - slope)
        better = fall > 0
        history.append(history[-1].copy())
        weights[moving[better]], history[-1][moving[better]] = trial[better], fit.loss[better]
        going = promised > tol * np.sqrt(2 * loss)
        if not (steps_left and going.any()):
            break

        # Trust the quadratic model more when the loss fell as it promised, and less when it did not.
        change = np.where(better, 2.0, 5.0)
        change[fall > 0.3 * promised] = 0.8
        change[fall > 0.7 * promised] = 0.25
        damping = np.maximum(damping * change, MIN_DAMPING)
        if better.any():
            trial_slope, trial_curvature = linearise(network, fit, penalty)
            slope[better], curvature[better] = trial_slope[better], trial_curvature[better]
        if not going.all():  # the networks that have stopped cost nothing more
            moving, damping, slope, curvature, x, target = (
                a[going] for a in (moving, damping, slope, curvature, x, target)
            )
    return weights, np.array(history)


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
        unit = outputs.var(axis=-1).sum() or 1.0  # SciPy's tolerances suppose a loss of order one

        def relative_loss(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            loss, slope = network.loss_and_gradient(weights, inputs, outputs, penalty)
            return loss / unit, slope / unit

        losses = [unit * relative_loss(start)[0]]
        result = minimize(
            relative_loss,
            start,
            jac=True,
            method="L-BFGS-B",
            callback=lambda intermediate_result: losses.append(unit * intermediate_result.fun),
            options={"maxiter": max_iter, "ftol": tol / 10, "gtol": 1e-9, "maxcor": 20},
        )
        return result.x, losses

    trained, losses = zip(*map(train, weights, x, target), strict=True)
    longest = max(map(len, losses))
    return np.array(trained), np.transpose([run + run[-1:] * (longest - len(run)) for run in losses])
