"""NLPCA beside the same network in JAX, the strongest peer, and in scikit-learn.

Our gain has two sources. Levenberg-Marquardt needs far fewer steps than L-BFGS. And we race the restarts,
dropping most of them after a few steps on a sample of the rows, while the peers as people use them train
every restart on every row. In the rows marked "our race", JAX gets our starts, samples and heats, so only the
solver differs. JAX's compilation is not timed.

An L-BFGS peer gets the fewest steps that bring it within 0.1 point of our fit, up to a limit. Where its
quality is lower than that, it reached the limit and the speed-up is a lower bound. Our side gets the same
choice of steps only in a row that says "tuned".
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from sklearn.datasets import load_diabetes, load_digits
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer

from nlpca_lib import NLPCA, PCA
from nlpca_lib.datasets.shapes import arc, helix

from .harness import Comparison, Growth
from .nlpca_peers import Peer, jax_lbfgs, scikit_learn, untraced

RESTARTS = 30
JAX, JAX_STEPS = "JAX, optax L-BFGS", (20, 33, 50, 75, 110, 170, 250, 380, 570, 850, 1300)
OUR_STEPS = (20, 30, 40, 60)
SKLEARN, SKLEARN_STEPS = "MLPRegressor, L-BFGS", (100, 200, 350, 600)


def comparisons() -> Iterator[Comparison]:
    # As in Landi's paper, three principal components go in.
    for name, table, hidden, with_scikit_learn in [
        ("simulated arc, 100 rows", arc(100, 0.1, 1)[0], 2, True),
        ("simulated arc, 1,000 rows", arc(1000, 0.1, 1)[0], 2, True),
        ("simulated helix, 100 rows", helix(100, 0.1, 1)[0], 3, True),
        ("simulated helix, 1,000 rows", helix(1000, 0.1, 1)[0], 3, True),
        ("diabetes, 100 rows", load_diabetes().data[:100], 2, False),
        ("digits, 1,000 rows", load_digits().data[:1000], 2, True),
    ]:
        X, work = _components(table), f"NLPCA, {RESTARTS} restarts, {name}"
        ours = partial(_explained, X, hidden=hidden)
        if with_scikit_learn:
            peer = scikit_learn(X, hidden, RESTARTS, solver="lbfgs", tol=1e-6)
            yield _variance(work, ours, SKLEARN, peer, SKLEARN_STEPS, target=50)
        yield _variance(work, ours, JAX, jax_lbfgs(X, hidden, RESTARTS), JAX_STEPS, target=4)
        raced = _variance(
            work, ours, f"{JAX}, our race", jax_lbfgs(X, hidden, RESTARTS, raced=True), JAX_STEPS, target=2
        )
        yield raced
        if "arc" in name:  # here JAX comes within 0.1 long before our default has converged
            yield _tuned(raced, ours)

    X = _components(helix(100, 0.1, 1)[0])
    ours = partial(_explained, X, hidden=3, restarts=5, solver="delta", max_iter=1000)
    descent = {"solver": "sgd", "batch_size": len(X), "learning_rate_init": 0.1, "n_iter_no_change": 1000}
    peer = scikit_learn(X, 3, 5, shuffle=False, **descent)
    yield _variance(
        "Delta rule, 5 restarts of 1,000 steps, 100 rows", ours, "MLPRegressor, SGD", peer, [1000]
    )

    X = _components(load_digits().data[:500], 4)
    ours = partial(_explained, X, n_components=2, hierarchical=True, hidden=4)
    work = f"Hierarchical NLPCA, 2 components, {RESTARTS} restarts, digits, 500 rows"
    yield _variance(work, ours, JAX, jax_lbfgs(X, 4, RESTARTS, codes=2), JAX_STEPS)

    yield from _imputation()


def growth() -> Iterator[Growth]:
    def prepare(n_rows: int) -> Callable[[], NLPCA]:
        return partial(NLPCA(random_state=0).fit, helix(n_rows, 0.05, 0)[0])

    yield Growth("NLPCA, simulated helix", (1_000, 10_000, 100_000, 1_000_000), prepare)


def _components(table: np.ndarray, count: int = 3) -> np.ndarray:
    """Leading principal components with a mean variance of one, the scale that suits the peers."""
    scores = PCA(min(count, table.shape[1])).fit_transform(table)
    return scores / scores.std()


def _explained(X: np.ndarray, restarts: int = RESTARTS, **settings: Any) -> float:
    """Explained variance in percent; of several components, the mean over each leading set."""
    model = NLPCA(restarts=restarts, penalty=0, random_state=0, **settings).fit(X)
    return float(100 * model.explained_variance_ratio_.cumsum().mean())


def _variance(
    work: str,
    ours: Callable[[], float],
    name: str,
    peer: Peer,
    steps: Sequence[int],
    target: float | None = None,
) -> Comparison:
    @cache
    def enough() -> int:  # found during the warm-up call, which is not timed
        with untraced():
            goal = ours() - 0.1
            return next((count for count in steps[:-1] if peer(count) >= goal), steps[-1])

    return Comparison(
        work=work,
        ours=ours,
        peer=name,
        theirs=lambda: peer(enough()),
        measure="% of variance, within 0.1",
        quality=float,
        equal=lambda our, their: our >= their - 0.1,
        target=target,
    )


def _tuned(case: Comparison, ours: Callable[..., float]) -> Comparison:
    """The same comparison, with our side also stopped as soon as it is within 0.1 of our full fit."""

    @cache
    def enough() -> int:
        goal = ours() - 0.1
        return next((steps for steps in OUR_STEPS if ours(max_iter=steps) >= goal), 100)

    return replace(case, work=f"{case.work}, tuned", ours=lambda: ours(max_iter=enough()))


def _imputation() -> Iterator[Comparison]:
    rng = np.random.default_rng(0)
    X = helix(5000, 0, 0)[0] @ rng.normal(size=(3, 6)) + rng.normal(scale=0.1, size=(5000, 6))
    gappy = np.where(rng.random(X.shape) < 0.1, np.nan, X)
    baseline = np.sum((X - np.nanmean(gappy, axis=0))[np.isnan(gappy)] ** 2)
    forest = IterativeImputer(ExtraTreesRegressor(10, min_samples_leaf=3, random_state=0), max_iter=3)

    def impute(imputer: Any) -> np.ndarray:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return imputer.fit_transform(gappy)

    for name, imputer in {
        "KNNImputer": KNNImputer(n_neighbors=15),
        "IterativeImputer, extra trees": forest,
    }.items():
        yield Comparison(
            work="NLPCA with gaps, simulated curve, 5,000 x 6, a tenth hidden",
            ours=lambda: NLPCA(random_state=0).fit(gappy).impute(gappy),
            peer=name,
            theirs=partial(impute, imputer),
            measure="squared error, % of column means'",
            quality=lambda filled: float(100 * np.sum((filled - X) ** 2) / baseline),
            equal=lambda our, their: our <= 1.02 * their,
        )
