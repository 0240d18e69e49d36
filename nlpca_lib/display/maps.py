"""Pictures of a fitted Kohonen map: one tile per unit, square or hexagonal as its grid is."""

import textwrap
from collections.abc import Sequence
from math import ceil

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from sklearn.utils.validation import check_is_fitted

from ..classifiers.som import BaseSOM
from ..classifiers.som_classifier import SOMClassifier
from ..numerics.lattice import neighbours
from .figures import figure_and_axes
from .style import BLACK, CLASS_COLOURS
from .text import plain_label

MAX_NUMBERED_UNITS = 150  # on a larger map the counts would not fit their tiles
MAX_PLANES = 36
SIZE = 5, 3.6


def plot_u_matrix(som: BaseSOM, ax: Axes | None = None) -> Figure:
    """The U-matrix: dark tiles are far from their neighbours, so they mark gaps between clusters."""
    figure, ax = figure_and_axes(ax, SIZE)
    tiles = draw_tiles(som, ax, array=som.u_matrix().ravel(), cmap="bone_r")
    figure.colorbar(tiles, ax=ax, shrink=0.8, label="mean distance to neighbours")
    return figure


def plot_labelled_map(
    som: SOMClassifier, ax: Axes | None = None, colours: Sequence[str] | None = None, legend: bool = True
) -> Figure:
    """Each unit in the colour of its class, paler where the vote is split, with its number of rows.

    `colours` holds one colour per class, in the order of ``som.classes_``. Empty units stay white.
    """
    check_is_fitted(som)
    if not hasattr(som, "classes_"):
        raise ValueError(
            "This map has no classes to draw: a SOM ignores labels. Fit SOMClassifier(...).fit(X, y) "
            "instead, or draw this map with plot_u_matrix or plot_component_planes."
        )
    figure, ax = figure_and_axes(ax, SIZE)
    n_classes, hits = len(som.classes_), som.hits_
    palette = to_rgba_array(list(colours or CLASS_COLOURS))[:n_classes]
    if len(palette) < n_classes:
        palette = plt.colormaps["turbo"](np.linspace(0.1, 0.9, n_classes))
    palette[:, 3] = 0.8
    shares = som.unit_probabilities_.reshape(-1, n_classes)
    faces = palette[shares.argmax(axis=1)]
    faces[:, 3] *= shares.max(axis=1) ** 2
    draw_tiles(som, ax, facecolors=faces, edgecolors="0.8")
    if hits.size <= MAX_NUMBERED_UNITS:
        for (x, y), count in zip(som.positions_[hits > 0], hits[hits > 0], strict=True):
            ax.text(x, y, str(count), ha="center", va="center", fontsize=7, in_layout=False)
    if legend:
        patches, names = [Patch(facecolor=colour) for colour in palette], map(_wrapped, som.classes_)
        ax.legend(patches, names, loc="center left", bbox_to_anchor=(1, 0.5), ncols=1 + (n_classes - 1) // 12)
    return figure


def plot_component_planes(som: BaseSOM, names: Sequence[object], weights: np.ndarray | None = None) -> Figure:
    """One picture of the map per column, coloured by that column of the weights.

    `weights`, with one row per unit, replaces the map's own: pass them unstandardised to read real units.
    """
    planes = np.reshape(som.weights_ if weights is None else weights, (som.positions_[..., 0].size, -1)).T
    if len(names) != len(planes):
        raise ValueError(f"Got {len(names)} names for {len(planes)} columns of weights.")
    if len(planes) > MAX_PLANES:
        raise ValueError(f"At most {MAX_PLANES} planes fit a figure: pass some columns' names and weights.")
    across = min(len(planes), 3 if len(planes) in (5, 6, 9) else 4)
    down = ceil(len(planes) / across)
    figure = plt.figure(figsize=(min(2.5 * across, 8), 1.75 * down + 0.3), layout="constrained")
    for place, (name, plane) in enumerate(zip(names, planes, strict=True), start=1):
        ax = figure.add_subplot(down, across, place)
        figure.colorbar(draw_tiles(som, ax, array=plane), ax=ax, shrink=0.8, aspect=12)
        ax.set(title=_wrapped(name), xlabel="", ylabel="")
    figure.supxlabel("map column", fontsize="medium")
    figure.supylabel("map row", fontsize="medium")
    return figure


def draw_mesh(ax: Axes, weights: np.ndarray, positions: np.ndarray, colour: str = BLACK) -> None:
    """Draw a map with two-column weights among its data, joining each unit to its neighbours."""
    weights, positions = weights.reshape(-1, 2), positions.reshape(-1, 2)
    links = list(weights[neighbours(positions)])
    ax.add_collection(LineCollection(links, colors=colour, linewidths=0.9, zorder=3))
    ax.plot(*weights.T, "o", color=colour, markersize=3, zorder=3)


def draw_tiles(som: BaseSOM, ax: Axes, **look: object) -> PolyCollection:
    """One tile at each unit's position, on axes that count the map's columns and rows from 1.

    `look` holds properties of a PolyCollection, such as ``array`` or ``facecolors``, with a value per unit.
    """
    sides = 6 if som.topology == "hexagonal" else 4
    angles = (2 * np.arange(sides) + 1) * np.pi / sides
    corners = np.column_stack([np.cos(angles), np.sin(angles)]) / (2 * np.cos(np.pi / sides))
    tiles = PolyCollection(som.positions_.reshape(-1, 1, 2) + corners, linewidths=0.5, edgecolors="face")
    tiles.set(**look)
    ax.add_collection(tiles)
    ax.margins(0.01)
    ax.set(aspect="equal", xlabel="map column", ylabel="map row", frame_on=False)
    for axis, places in [(ax.xaxis, som.positions_[0, :, 0]), (ax.yaxis, som.positions_[:, 0, 1])]:
        step = 1 + len(places) // 9
        axis.set_ticks(places[::step], [str(number) for number in range(1, len(places) + 1, step)])
    ax.tick_params(length=0, labelsize="small")
    return tiles


def _wrapped(text: object) -> str:
    """A name in short lines. None is cut, since two names may differ only at their ends."""
    return plain_label(textwrap.fill(str(text), max(20, len(str(text)) // 4)))
