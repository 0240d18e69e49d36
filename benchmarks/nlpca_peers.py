"""The same bottleneck network, trained with scikit-learn and with JAX.

Each takes a centred table and a number of steps, and gives the best restart's explained variance in percent.
"""

import os
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from nlpca_lib.reduction.nlpca.estimator import MAX_ITER
from nlpca_lib.reduction.nlpca.fit import Autoencoder
from nlpca_lib.reduction.nlpca.trainers import plan_race

Peer = Callable[[int], float]


@contextmanager
def untraced() -> Iterator[None]:
    """Suspend the tracing of memory, which makes JAX's compiler and scikit-learn several times as slow."""
    tracing = tracemalloc.is_tracing()
    tracemalloc.stop()
    yield
    if tracing:
        tracemalloc.start()


def explained(X: np.ndarray, error: float) -> float:
    return float(100 * (1 - error / X.var(axis=0).sum()))


def scikit_learn(X: np.ndarray, hidden: int, restarts: int, **settings: Any) -> Peer:
    """One `MLPRegressor` for each restart."""

    def error(seed: int, steps: int) -> float:
        net = MLPRegressor(hidden_layer_sizes=(hidden, 1, hidden), activation="tanh", alpha=0, **settings)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            net.set_params(random_state=seed, max_iter=steps).fit(X, X)
        return np.sum((net.predict(X) - X) ** 2) / len(X)

    def best(steps: int) -> float:
        with untraced():  # they run in turn, so the last one shows the memory
            errors = [error(seed, steps) for seed in range(restarts - 1)]
        return explained(X, min([*errors, error(restarts - 1, steps)]))

    return best


def jax_lbfgs(X: np.ndarray, hidden: int, restarts: int, codes: int = 1, raced: bool = False) -> Peer:
    """All restarts in one compiled loop, in single precision. Several codes are trained hierarchically.

    A raced peer gets our starts and our heats, with the same rows and runs in each.
    """
    os.environ["NPROC"] = "1"  # sizes XLA's thread pool, which threadpoolctl cannot reach
    import jax
    import jax.numpy as jnp
    import optax

    network, rng = Autoencoder(X.shape[1], hidden, n_codes=codes), np.random.default_rng(0)
    starts, heats = rng.normal(scale=0.5, size=(1, restarts, network.n_weights)), [(restarts, len(X), 1.0)]
    if raced:
        X = rng.permutation(X) / np.sqrt(X.var(axis=0).sum())
        starts = network.random_weights(rng, 1, restarts)
        # Our last heat stops once it has converged, which takes about a fifth of the steps.
        heats = [
            (runs, rows, min(steps, 20) / 20)
            for runs, rows, steps in plan_race(restarts, len(X), MAX_ITER["lm"])
        ]
    starts, samples = (
        jnp.asarray(starts[0], jnp.float32),
        [jnp.asarray(X[:n].T, jnp.float32) for _, n, _ in heats],
    )
    # Vectorised restarts all wait for the longest line search, so a short one is quicker.
    optimiser = optax.lbfgs(linesearch=optax.scale_by_zoom_linesearch(4, initial_guess_strategy="one"))

    def loss(weights: jax.Array, x: jax.Array) -> jax.Array:
        (W1, b1), (W2, b2), (W3, b3), (W4, b4) = ((W[:, 1:], W[:, :1]) for W in network.matrices(weights))
        u = W2 @ jnp.tanh(W1 @ x + b1) + b2
        fits = jnp.stack([W4 @ jnp.tanh(W3[:, :k] @ u[:k] + b3) + b4 for k in range(1, codes + 1)])
        return jnp.sum((fits - x) ** 2) / (codes * x.shape[1])

    @jax.jit
    @partial(jax.vmap, in_axes=(0, None, None))
    def train(weights: jax.Array, x: jax.Array, steps: int) -> tuple[jax.Array, jax.Array]:
        cost = partial(loss, x=x)

        def step(_: int, carry: tuple) -> tuple:
            weights, state = carry
            value, slope = optax.value_and_grad_from_state(cost)(weights, state=state)
            change, state = optimiser.update(slope, state, weights, value=value, grad=slope, value_fn=cost)
            return weights + change, state

        weights = jax.lax.fori_loop(0, steps, step, (weights, optimiser.init(weights)))[0]
        return weights, cost(weights)

    def best(steps: int) -> float:
        weights = starts
        for (runs, _, share), x in zip(heats, samples, strict=True):
            weights, errors = map(np.asarray, train(weights[:runs], x, round(share * steps)))
            weights = weights[np.argsort(errors)]
        return explained(X, np.nanmin(errors))

    return best
