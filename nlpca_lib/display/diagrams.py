"""Diagrams of layered networks."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from .figures import figure_and_axes
from .style import BLACK, BLUE, VERMILION


def network_diagram(
    layer_sizes: Sequence[int],
    labels: Sequence[str] = (),
    *,
    units: Sequence[str] = (),
    weights: Sequence[str] = (),
    highlight: int | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw a fully connected network, with its input on the left.

    Layer ``l`` stands at x = ``l``, and its units lie one apart, centred on y = 0.

    Parameters
    ----------
    layer_sizes : sequence of int
    labels : sequence of str, optional
        Written under each layer.
    units : sequence of str, optional
        One TeX symbol a layer, such as ``"x"``: written in its units, numbered if there are several.
    weights : sequence of str, optional
        Written above each bundle of connections.
    highlight : int, optional
        A layer to colour, such as the bottleneck.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.
    """
    figure, ax = figure_and_axes(ax, (1.2 * len(layer_sizes) + 0.6, 0.5 * max(layer_sizes) + 1.1))
    layers = [
        np.column_stack([np.full(size, depth), (size - 1) / 2 - np.arange(size)])
        for depth, size in enumerate(layer_sizes)
    ]
    links = [np.array([a, b]) for left, right in pairwise(layers) for a in left for b in right]
    ax.add_collection(LineCollection(links, colors="0.7", linewidths=0.9, zorder=1))

    for depth, layer in enumerate(layers):
        face, edge = ("#FBE3D2", VERMILION) if depth == highlight else ("#E3F0F8", BLUE)
        ax.scatter(layer[:, 0], layer[:, 1], s=620, facecolor=face, edgecolor=edge, linewidth=1.3, zorder=3)
    for symbol, layer in zip(units, layers, strict=False):
        for number, (x, y) in enumerate(layer, start=1):
            text = f"${symbol}_{{{number}}}$" if len(layer) > 1 else f"${symbol}$"
            ax.text(x, y, text, ha="center", va="center", fontsize=10.5, color=BLACK)

    top = (max(layer_sizes) - 1) / 2
    for depth, label in enumerate(labels):
        ax.text(depth, -top - 0.6, label, ha="center", va="top")
    for depth, label in enumerate(weights):
        ax.text(depth + 0.5, top + 0.2, label, ha="center", va="bottom", fontsize=10.5)
    ax.set(xlim=(-0.45, len(layers) - 0.55), ylim=(-top - 1.3, top + 0.75))
    ax.set_axis_off()
    return figure
