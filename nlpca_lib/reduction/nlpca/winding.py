"""Follow a curve that winds. A small network with random weights takes short cuts between its turns.

Steps from each row to its nearest neighbours do follow the curve, and so put the rows in order, as Isomap
does. If a smooth path in that order lies close to the rows, a larger network starts from it.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra, minimum_spanning_tree
from scipy.spatial import KDTree

from ...network.delta_rule import Network, with_bias_input
from .fit import Recipe
from .trainers import TIE, Heat, fast_solver

HIDDEN = 16
MIN_ROWS, MAX_ROWS = 50, 400  # that are put in order; a path can be drawn close to any fewer
NEIGHBOURS = 3  # more would step across from one turn to the next
REACH = 40  # neighbours among which a gap may be bridged
HEATS = [Heat(2, MAX_ROWS, 8), Heat(1, 1000, 8), Heat(1, 10_000, 4)]


class Path(NamedTuple):
    """A sample of the rows, each with its place from -1 to 1 along a smooth path."""

    x: np.ndarray
    places: np.ndarray
    error: float  # the mean squared distance from a row to the path


def find_path(x: np.ndarray, limit: float) -> Path | None:
    """A path through x (columns, rows) whose error is below `limit`, or None."""
    sample = np.linspace(0, x.shape[1] - 1, min(x.shape[1], MAX_ROWS), dtype=int)
    x = np.unique(x[:, sample].round(TIE), axis=1)
    if x.shape[1] < MIN_ROWS:
        return None
    tree = KDTree(x.T)
    if np.mean(tree.query(x.T[::10], k=[2])[0] ** 2) > limit / 2:  # rows near one path lie closer together
        return None

    # Where rows are many, each moves to the mean of its nearest few, so that fewer stray between two turns.
    nearest = tree.query(x.T, k=range(1, 2 + x.shape[1] // 120))[1]
    graph = _neighbour_graph(x.T[nearest].mean(axis=1))
    if connected_components(graph, directed=False)[0] > 1:
        return None
    places = _places_between_ends(graph)
    steps = with_bias_input(np.tanh(even_steps(HIDDEN) @ with_bias_input(places[None])))
    residual = x - np.linalg.lstsq(steps.T, x.T, rcond=1e-6)[0].T @ steps
    error = np.sum(residual**2) / (len(places) - len(steps))
    return Path(x, places, error) if error < limit else None


def _neighbour_graph(rows: np.ndarray) -> csr_array:
    """Join each row to its nearest neighbours. A spanning tree of longer steps bridges the gaps."""
    lengths, ends = KDTree(rows).query(rows, k=REACH)
    lengths = lengths.round(TIE) + 1e-6  # a length of zero would be no step
    row_of = np.indices(ends.shape)[0]

    def graph(count: int) -> csr_array:
        places = (row_of[:, :count].ravel(), ends[:, :count].ravel())
        return csr_array((lengths[:, :count].ravel(), places), shape=(len(rows), len(rows)))

    return graph(1 + NEIGHBOURS).maximum(minimum_spanning_tree(graph(REACH)))


def _places_between_ends(graph: csr_array) -> np.ndarray:
    """Each row's place between the two that are farthest apart along the graph."""
    from_any_row = dijkstra(graph, directed=False, indices=0)
    from_one_end = dijkstra(graph, directed=False, indices=from_any_row.argmax())
    from_other_end = dijkstra(graph, directed=False, indices=from_one_end.argmax())
    return (from_one_end - from_other_end) / from_one_end.max()


def even_steps(hidden: int) -> np.ndarray:
    """Weights that make a decoding layer's units overlapping steps, evenly spaced from u = -1 to 1."""
    return 0.35 * hidden * np.column_stack([-np.linspace(-1, 1, hidden), np.ones(hidden)])


def start_along(
    x: np.ndarray, places: np.ndarray, network: Network, rng: np.random.Generator, count: int
) -> np.ndarray:
    """Starting weights whose encoder has learnt each row's place."""
    weights = network.random_weights(rng, count)
    encoder = Network(network.sizes[:3], network.activations[:2])
    own = weights[:, : encoder.n_weights]
    own[:], _ = fast_solver(encoder, own, x, places[None], penalty=1e-6, max_iter=20, tol=1e-4)
    network.matrices(weights)[2][:] = even_steps(network.sizes[3])  # the trainer solves for the output layer
    return weights


def recipe_along(path: Path, penalty: float) -> Recipe:
    """The recipe for a larger network that starts from this path."""
    start = partial(start_along, path.x, path.places)
    return Recipe(fast_solver, HEATS, penalty, hidden=[HIDDEN], restarts=HEATS[0].runs, start=start)
