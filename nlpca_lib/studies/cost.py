"""What a reduction and a PNN cost together: bytes kept, arithmetic and time for each prediction."""

import io
import pickle
from collections.abc import Sequence
from time import process_time
from timeit import repeat

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline

from .pipelines import largest_dimension, make_pipeline

N_QUERIES = 2000  # enough that checking the input is a small part of the time


def stored_bytes(model: object) -> int:
    """Bytes in all the arrays that a fitted model holds, at any depth."""
    arrays: dict[int, np.ndarray] = {}

    class Counter(pickle.Pickler):
        def persistent_id(self, part: object) -> int | None:
            if isinstance(part, np.ndarray):
                arrays[id(part)] = part
                return id(part)
            return None

    Counter(io.BytesIO()).dump(model)
    return sum(array.nbytes for array in arrays.values())


def multiplications(reduction: str, n_rows: int, n_columns: int, dimension: int) -> int:
    """Multiplications to reduce one new row and find its distance to every training row.

    The exponential that a PNN then takes of each distance is not counted: no reduction saves it.
    """
    match reduction:
        case "none":
            reducing = 0
        case "PCA" | "LDA":
            reducing = n_columns * dimension
        case "K-PCA(rbf)" | "K-PCA(poly)" | "K-LDA(rbf)" | "K-LDA(poly)":
            reducing = n_rows * (n_columns + dimension)  # the kernel with every training row, then the sums
        case _:
            raise ValueError(f"There is no count of multiplications for {reduction!r}.")
    return reducing + n_rows * dimension


def measure_costs(X: ArrayLike, y: ArrayLike, reductions: Sequence[str], dimension: int) -> pd.DataFrame:
    """One row per reduction, with a PNN behind it. Only `microseconds`, CPU time per row, varies."""
    table = np.asarray(X, dtype=float)
    queries = np.resize(table, (N_QUERIES, table.shape[1]))
    rows = []
    for reduction in reductions:
        limit = largest_dimension(reduction, table.shape, len(np.unique(y)))
        kept = limit if reduction == "none" else min(dimension, limit)
        model = make_pipeline(reduction, "PNN", kept, width=0.2).fit(table, y)
        counted = multiplications(reduction, len(table), table.shape[1], kept)
        rows.append(
            (reduction, *table.shape, kept, stored_bytes(model), counted, _microseconds(model, queries))
        )
    columns = ["reduction", "rows", "columns", "dimension", "bytes", "multiplications", "microseconds"]
    return pd.DataFrame(rows, columns=columns)


def simulated_costs(
    reductions: Sequence[str], sizes: Sequence[tuple[int, int]], n_columns: int, random_state: int
) -> pd.DataFrame:
    """`measure_costs` on simulated Gaussian rows of two classes, for each (rows, dimension) in `sizes`."""
    generator = np.random.default_rng(random_state)
    frames = [
        measure_costs(
            generator.normal(size=(rows, n_columns)), np.arange(rows) % 2, reductions, dimension
        ).assign(asked=dimension)
        for rows, dimension in sizes
    ]
    return pd.concat(frames, ignore_index=True)


def _microseconds(model: Pipeline, queries: np.ndarray) -> float:
    seconds = repeat(lambda: model.predict(queries), timer=process_time, repeat=3, number=1)
    return 1e6 * min(seconds) / len(queries)
