"""Each trick of `nlpca_lib/numerics`, on simulated data, beside the plain way."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from unittest.mock import patch

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import kmeans_plusplus

from nlpca_lib import GRNN, PCA, PNN, SOM, KernelLDA, KernelPCA, RBFNetwork
from nlpca_lib.numerics.axes import fix_signs
from nlpca_lib.numerics.distances import product_tiles
from nlpca_lib.numerics.lattice import Lattice

from .harness import Comparison, Work
from .kernel_methods import WITHIN_A_POINT, percent, simulated, within

NEVER = 10**9
AGREEMENT = "% of the results that agree to five digits"


def patched(work: Work, changes: dict[str, object]) -> object:
    with ExitStack() as stack:
        for name, value in changes.items():
            stack.enter_context(patch(f"nlpca_lib.{name}", value))
        return work()


def same_answer(trick: str, work: Work, plain: str, changes: dict[str, object]) -> Comparison:
    """A trick that must leave the answer as it is."""
    theirs = partial(patched, work, changes)
    truth = np.asarray(theirs(), dtype=float)

    def agreement(answer: np.ndarray) -> float:
        return 100 * np.mean(np.abs(answer - truth) <= 1e-5 * np.abs(truth).max())

    return Comparison(trick, work, plain, theirs, AGREEMENT, agreement, within(0))


def all_pairs(lattice: Lattice, values: np.ndarray, units: np.ndarray, radius: float) -> np.ndarray:
    h = np.exp(-cdist(lattice.positions, lattice.positions, "sqeuclidean") / (2 * radius**2))
    return h[units].T @ values


def by_cdist(marked: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return cdist(marked[:, :-1], weights).argmin(axis=1)[:, None]


def by_covariance(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(rows.T @ rows)
    return values[::-1], fix_signs(vectors.T[::-1])


def comparisons(n_searched: int = 4000) -> Iterator[Comparison]:
    X, X_new, y, y_new = simulated(8000, 2000)
    grnn, pnn = GRNN(1).fit(X[:4000], y[:4000]), PNN(0.5).fit(X, y)
    predict, wide = partial(grnn.predict, X_new), np.random.default_rng(0).normal(size=(50, 800))

    def train_map(n_rows: int = 8000) -> SOM:
        return SOM((20, 20), random_state=0).fit(X[:n_rows])

    def scores(model: KernelPCA | KernelLDA, n_rows: int) -> Work:
        return partial(model.fit_transform, X[:n_rows], y[:n_rows])

    yield same_answer(
        "Short checks: PNN, 300 rows",
        lambda: PNN(1).fit(X[:300], y[:300]).predict(X_new[:75]),
        "scikit-learn's",
        {"numerics.checks.is_plain": lambda _: False},
    )
    yield same_answer(
        "Tiles: GRNN, 4,000 rows", predict, "the whole matrix", {"numerics.distances.TILE_ENTRIES": NEVER}
    )
    yield same_answer(
        "Clipped exponents: narrow PNN",
        partial(pnn.predict_widths, X_new[:100], [0.05, 0.1]),
        "underflow",
        {"numerics.windows.exp_in_place": lambda exponents: np.exp(exponents, out=exponents)},
    )
    yield same_answer(
        "Single-precision bounds: PNN, 8,000 rows",
        partial(pnn.predict, X_new),
        "exact sums",
        {"numerics.windows.MIN_SCREENED_PAIRS": NEVER},
    )
    yield same_answer(
        "SVD: PCA, 50×800",
        partial(PCA(2).fit_transform, wide),
        "the covariance matrix",
        {"reduction.linear.principal_axes": by_covariance},
    )
    yield same_answer(
        "One triangle: kernel PCA, 2,000 rows",
        scores(KernelPCA(), 2000),
        "every entry",
        {"numerics.kernels.product_tiles": lambda left, right, _: product_tiles(left, right)},
    )
    for trick, model, n_rows, plain, setting in [
        ("Lanczos: kernel PCA", KernelPCA(), 400, "all eigenvectors", "LANCZOS_ROWS"),
        ("Single precision: kernel PCA", KernelPCA(), 4000, "double precision", "SINGLE_PRECISION_ROWS"),
        ("Conjugate gradients: kernel LDA", KernelLDA(), 2000, "Cholesky", "ITERATIVE_ROWS"),
    ]:
        changes = {f"numerics.gram.{setting}": NEVER}
        yield same_answer(f"{trick}, {n_rows:,} rows", scores(model, n_rows), plain, changes)
    yield same_answer(
        "Winners by product: map, 8,000 rows",
        lambda: train_map().weights_,
        "SciPy's `cdist`",
        {"classifiers.som_training.nearest_to_marked": by_cdist},
    )
    yield same_answer(
        "Separable neighbourhood: the same",
        lambda: train_map().weights_,
        "all pairs",
        {"numerics.lattice.Lattice.neighbourhood_sums": all_pairs},
    )

    yield Comparison(
        "Sampled early epochs: map, 8,000 rows",
        train_map,
        "every row",
        partial(patched, train_map, {"numerics.samples.MIN_EPOCH_ROWS": NEVER}),
        "quantisation error, within 2%",
        lambda som: som.quantization_error(X),
        lambda ours, theirs: ours <= 1.02 * theirs,
    )

    def near_answer(trick: str, fits: list[Work], plain: str, changes: dict[str, object]) -> Comparison:
        def work() -> list:
            return [fit() for fit in fits]

        def accuracy(models: list) -> float:
            return np.mean([percent(model.predict(X_new), y_new) for model in models])

        return Comparison(
            trick, work, plain, partial(patched, work, changes), WITHIN_A_POINT, accuracy, within(1)
        )

    yield near_answer(
        f"Sampled width search: PNN, {n_searched:,} rows",
        [partial(PNN().fit, X[:n_searched], y[:n_searched])],
        "every row",
        {"numerics.samples.MAX_SEARCH_ROWS": NEVER},
    )
    yield near_answer(
        "Light k-means start: 20 RBF networks, 400 rows",
        [partial(RBFNetwork(3, "kmeans", 30, 0.03).fit, X[part::20], y[part::20]) for part in range(20)],
        "scikit-learn's start",
        {
            "classifiers.rbf_centres.spread_out_rows": lambda *given: kmeans_plusplus(
                *given[:2], random_state=0
            )[0]
        },
    )
