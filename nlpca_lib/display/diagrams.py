"""Diagrams of layered networks."""

from collections.abc import Sequence
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from .style import BLACK, BLUE, VERMILION


def network_diagram(
    layer_sizes: Sequence[int],
    labels: Sequence[str] = (),
    *,
    units: Sequence[str] = (),
    weights: Sequence[str] = (),
    highlight: int | None = None,
    path: Sequence[int] = (),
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
    path : sequence of int, optional
        One unit in each of the last layers: the connections between them are coloured.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.
    """
    if ax is None:
        _, ax = plt.subplots(figsize=(1.2 * len(layer_sizes) + 0.6, 0.5 * max(layer_sizes) + 1.1))
    layers = [
        np.column_stack([np.full(size, depth), (size - 1) / 2 - np.arange(size)])
        for depth, size in enumerate(layer_sizes)
    ]
    links = [np.array([a, b]) for left, right in pairwise(layers) for a in left for b in right]
    ax.add_collection(LineCollection(links, colors="0.7", linewidths=0.9, zorder=1))
    if path:
        route = [layer[unit] for layer, unit in zip(layers[-len(path) :], path, strict=True)]
        ax.plot(*np.transpose(route), color=VERMILION, linewidth=3, zorder=2)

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
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def two_phases(layer_sizes: Sequence[int]) -> Figure:
    """Draw a network twice: with values going forwards, and with deltas going back."""
    figure, axes = plt.subplots(1, 2, figsize=(7.4, 0.5 * max(layer_sizes) + 1.1))
    last, top = len(layer_sizes) - 1, (max(layer_sizes) - 1) / 2
    phases = [
        ("Forward", "x", r"$x \leftarrow s(w_0 + Wx)$", "->", BLUE),
        ("Backward", r"\Delta", r"$\Delta \leftarrow s'(\sigma) \odot W^\top \Delta$", "<-", VERMILION),
    ]
    for ax, (phase, symbol, rule, arrow, colour) in zip(axes, phases, strict=True):
        network_diagram(
            layer_sizes, ["input", *[""] * (last - 1), "output"], units=["x"] + [symbol] * last, ax=ax
        )
        style = {"arrowstyle": arrow, "color": colour, "linewidth": 2}
        ax.annotate("", (last, top + 0.65), (0, top + 0.65), arrowprops=style)
        ax.set_title(f"{phase}: {rule}")
    return figure
