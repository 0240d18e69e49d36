"""The same bottleneck network, trained with scikit-learn and with JAX.

Each takes a centred table and a number of steps, and gives the best restart's explained variance in percent.
"""

import os
import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

Peer = Callable[[int], float]


def explained(X: np.ndarray, error: float) -> float:
    return float(100 * (1 - error / X.var(axis=0).sum()))


def scikit_learn(X: np.ndarray, hidden: int, restarts: int, **settings: Any) -> Peer:
    """One `MLPRegressor` for each restart."""

    def error(seed: int, steps: int) -> float:
        net = MLPRegressor(hidden_layer_sizes=(hidden, 1, hidden), activation="tanh", alpha=0, **settings)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            net.set_params(random_state=seed, max_iter=steps).fit(X, X)
        return np.sum((net.predict(X) - X) ** 2) / len(X)

    return lambda steps: explained(X, min(error(seed, steps) for seed in range(restarts)))


def jax_lbfgs(X: np.ndarray, hidden: int, restarts: int, codes: int = 1) -> Peer:
    """All restarts in one compiled loop, in single precision. Several codes are trained hierarchically."""
    os.environ["NPROC"] = "1"  # sizes XLA's thread pool, which threadpoolctl cannot reach
    import jax
    import jax.numpy as jnp
    import optax
    from jax.flatten_util import ravel_pytree

    x, rng = jnp.asarray(X.T, jnp.float32), np.random.default_rng(0)
    shapes = list(pairwise([X.shape[1], hidden, codes, hidden, X.shape[1]]))
    flat, unravel = ravel_pytree([(jnp.zeros((m, n)), jnp.zeros((m, 1))) for n, m in shapes])
    starts = jnp.asarray(rng.normal(scale=0.5, size=(restarts, len(flat))), jnp.float32)
    # Vectorised restarts all wait for the longest line search, so a short one is quicker.
    optimiser = optax.lbfgs(linesearch=optax.scale_by_zoom_linesearch(4, initial_guess_strategy="one"))

    def loss(weights: jax.Array) -> jax.Array:
        (W1, b1), (W2, b2), (W3, b3), (W4, b4) = unravel(weights)
        u = W2 @ jnp.tanh(W1 @ x + b1) + b2
        fits = jnp.stack([W4 @ jnp.tanh(W3[:, :k] @ u[:k] + b3) + b4 for k in range(1, codes + 1)])
        return jnp.sum((fits - x) ** 2) / (codes * len(X))

    def step(_: int, carry: tuple) -> tuple:
        weights, state = carry
        value, slope = optax.value_and_grad_from_state(loss)(weights, state=state)
        change, state = optimiser.update(slope, state, weights, value=value, grad=slope, value_fn=loss)
        return weights + change, state

    def train(weights: jax.Array, steps: int) -> jax.Array:
        return loss(jax.lax.fori_loop(0, steps, step, (weights, optimiser.init(weights)))[0])

    compiled = jax.jit(jax.vmap(train, in_axes=(0, None)))
    return lambda steps: explained(X, np.nanmin(np.asarray(compiled(starts, steps))))
