"""Each of NLPCA's tricks for speed, beside the same fit without it.

Batches save memory and not time. Beside L-BFGS, Levenberg-Marquardt gets the fewest steps that do as well, up
to 20.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.optimize import least_squares
from sklearn.datasets import load_digits

from nlpca_lib import MLP, NLPCA
from nlpca_lib.datasets.shapes import helix
from nlpca_lib.network import levenberg_marquardt, normal_equations
from nlpca_lib.network.delta_rule import backward, jacobian
from nlpca_lib.network.training import train_levenberg_marquardt
from nlpca_lib.reduction.nlpca import trainers

from .harness import Comparison


def _fit(X: np.ndarray, **settings: Any) -> Callable[[], float]:
    """Work that returns the variance explained, in percent."""
    model = NLPCA(**{"penalty": 0, "random_state": 0} | settings)
    return lambda: 100 * model.fit(X).explained_variance_ratio_[0]


def _row(work: str, ours: Callable[[], float], without: str, theirs: Callable[[], float]) -> Comparison:
    return Comparison(
        work, ours, without, theirs, "% of variance, within 0.1", float, lambda a, b: a >= b - 0.1
    )


def comparisons() -> Iterator[Comparison]:
    small, large, digits = helix(100, 0.1, 1)[0], helix(2000, 0.1, 1)[0], load_digits().data[:400]
    yield _row("The race, helix of 2,000 rows", _fit(large), "every restart in full", _fit(large, race=False))

    for work, ours, without, change in [
        (
            "Restarts in one stack, helix of 100 rows",
            _fit(small),
            "one at a time",
            patch.object(trainers, "BATCH", 1),
        ),
        (
            "Restarts in batches, delta rule on 2,000 rows",
            _fit(large, solver="delta", max_iter=100),
            "one stack",
            patch.object(trainers, "BATCH", 10**9),
        ),
        (
            "Sums through the bottleneck, default fit of 400 digits",
            _fit(digits, penalty="auto"),
            "a Jacobian for each output",
            patch.object(normal_equations, "sums_through_bottleneck", normal_equations.sums_for_each_output),
        ),
    ]:
        yield _row(work, ours, without, change(ours))

    wide = partial(_fit, digits, hidden=24, restarts=1, penalty=1e-3, race=False)
    never = patch.object(levenberg_marquardt, "MAX_WORK", np.inf)
    fits = [never(wide(max_iter=steps)) for steps in (3, 5, 8, 12, 20)]
    work = "L-BFGS for many weights, 24 hidden units on 400 digits"
    yield _row(work, wide(), "Levenberg-Marquardt", _first_to_match(wide(), fits))

    yield _variable_projection(small)


def _first_to_match(ours: Callable[[], float], fits: list[Callable[[], float]]) -> Callable[[], float]:
    @cache
    def first() -> Callable[[], float]:  # found during the warm-up call, which is not timed
        goal = ours() - 0.1
        return next((fit for fit in fits[:-1] if fit() >= goal), fits[-1])

    return lambda: first()()


def _variable_projection(X: np.ndarray) -> Comparison:
    """The same five starts, searched in every weight by MINPACK with our Jacobian."""

    def best(train: Callable[[MLP], object]) -> float:
        nets = [MLP([3, 3, 1, 3, 3], ["tanh", "identity"] * 2, seed) for seed in range(5)]
        for net in nets:
            train(net)
        return 100 * (1 - 2 * min(net.loss(X, X) for net in nets) / X.var(axis=0).sum())

    def minpack(net: MLP) -> None:
        def slopes(weights: np.ndarray) -> np.ndarray:
            layers = net.network.forward(weights, X.T)
            return np.hstack(jacobian(layers, backward(layers, np.eye(3)[..., None] * np.ones(len(X))))).T

        def residual(weights: np.ndarray) -> np.ndarray:
            return (net.network.predict(weights, X.T) - X.T).ravel()

        net.weights = least_squares(residual, net.weights, slopes, method="lm", ftol=1e-4, x_scale=1.0).x

    ours = partial(best, lambda net: train_levenberg_marquardt(net, X, X, max_iter=100, tol=5e-5))
    return _row(
        "Output layer solved exactly, helix of 100 rows", ours, "SciPy, all weights", partial(best, minpack)
    )
