"""Figures of a fitted first mode. Points and curves are drawn in the plane of the first two columns."""

from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from .style import BLACK, COLOURS

if TYPE_CHECKING:
    from ..reduction.nlpca import NLPCA


def draw_points(ax: Axes, X: np.ndarray) -> None:
    """Grey dots, on named axes of equal scale."""
    ax.plot(X[:, 0], X[:, 1], ".", color=COLOURS["data"])
    ax.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")


def trace_curve(model: "NLPCA", X: np.ndarray) -> np.ndarray:
    """Points along the first mode's curve, over the range of scores that the rows of X have."""
    scores = model.transform(X)[:, 0]
    return model.inverse_transform(np.linspace(scores.min(), scores.max(), 600)[:, None])


def draw_curve(ax: Axes, model: "NLPCA", X: np.ndarray) -> None:
    """The curve of `trace_curve`, as a line."""
    ax.plot(*trace_curve(model, X)[:, :2].T, color=COLOURS["NLPCA"])


def draw_residuals(ax: Axes, X: np.ndarray, rebuilt: np.ndarray) -> None:
    """A thin line from each point to its reconstruction."""
    ax.add_collection(LineCollection(list(np.stack([X, rebuilt], axis=1)), colors="0.8", linewidths=0.6))


def plot_rejections(ratios: dict[str, list[np.ndarray]]) -> Figure:
    """Validation MSE over training MSE: a panel per kind of data, and a column of runs per split."""
    figure, axes = plt.subplots(1, len(ratios), figsize=(8, 3), sharey=True)
    ticks = [0.25, 0.5, 1, 2, 4, 8]
    for ax, (name, by_split) in zip(axes, ratios.items(), strict=True):
        ratio = np.clip(by_split, ticks[0], ticks[-1])
        split, rejected = 1 + np.indices(ratio.shape)[0], ratio > 1
        ax.plot(split[rejected], ratio[rejected], "x", color=COLOURS["data"], ms=4, label="rejected")
        ax.plot(split[~rejected], ratio[~rejected], "o", color=COLOURS["NLPCA"], ms=4, label="passed")
        ax.axhline(1, color=BLACK, linewidth=0.8)
        ax.set(xlabel="split", xticks=[1, len(ratio)], yscale="log", title=f"Simulated {name}")
    axes[0].set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    axes[0].minorticks_off()
    axes[0].set(ylabel="validation MSE / training MSE")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
