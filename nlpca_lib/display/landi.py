"""Figures and tables for Landi et al.'s experiment."""

from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .curves import trace_curve
from .style import BLACK, CLASS_COLOURS, COLOURS

if TYPE_CHECKING:
    from ..reduction.linear import PCA
    from ..reduction.nlpca import NLPCA

MARKERS = "o^sD"
HEADINGS = {"PCA": "map on PCA (%)", "NLPCA": "map on NLPCA (%)", "logistic": "logistic (%)"}


def class_colours(classes: np.ndarray) -> list[str]:
    """Asthma and control keep their own colours; other classes take the palette in order."""
    return [COLOURS.get(name, CLASS_COLOURS[number]) for number, name in enumerate(classes)]


def scatter_classes(ax: Axes, points: np.ndarray, y: pd.Series) -> None:
    """Draw each class with its own colour and marker."""
    classes = np.unique(y)
    for name, colour, marker in zip(classes, class_colours(classes), MARKERS, strict=False):
        ax.plot(*points[y == name].T, marker, color=colour, markersize=4, alpha=0.75, mew=0, label=name)


def plot_first_mode(Z: np.ndarray, y: pd.Series, pca: "PCA", nlpca: "NLPCA", title: str) -> Figure:
    """Rows in three principal components, seen from two sides, with the first mode and their images on it."""
    images = nlpca.inverse_transform(nlpca.transform(Z)[:, :1])
    components, on_curve, curve = (pca.transform(rows) for rows in (Z, images, trace_curve(nlpca, Z)))
    figure, axes = plt.subplots(1, 2, figsize=(7.6, 3.4), sharex=True, sharey=True)
    for ax, other in zip(axes, (1, 2), strict=True):
        scatter_classes(ax, components[:, [0, other]], y)
        ax.axhline(0, color=BLACK, linewidth=0.8, linestyle="--", label="first PCA mode")
        ax.plot(*curve[:, [0, other]].T, color=COLOURS["NLPCA"], linewidth=0.8)
        ring = {"markerfacecolor": "none", "markeredgewidth": 0.8, "color": COLOURS["NLPCA"]}
        ax.plot(*on_curve[:, [0, other]].T, "o", label="first NLPCA mode", **ring)
        ax.set(xlabel="principal component 1", ylabel=f"principal component {other + 1}")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.suptitle(title)
    return figure


def accuracy_table(summary: pd.DataFrame, by: str) -> pd.DataFrame:
    """Mean accuracies from `summarise_maps`: for each value of `by`, its classes and then their mean."""
    blocks = {}
    for name, rows in summary.groupby(by, sort=False):
        means = rows.pivot_table("mean", "measure", "method").reindex(columns=list(HEADINGS))
        classes = means.index.drop("balanced")
        blocks[name] = means.loc[[*classes, "balanced"]]
    return pd.concat(blocks, names=[by, "class"]).rename(columns=HEADINGS).rename_axis(columns=None)


def plot_gains(gains: pd.DataFrame, published: float) -> Figure:
    """NLPCA's gain in accuracy, from the columns mean, low and high, beside the published gain."""
    figure, ax = plt.subplots(figsize=(7, 0.32 * len(gains) + 1.1))
    rows = np.arange(len(gains))
    ax.hlines(rows, gains["low"], gains["high"], color=COLOURS["NLPCA"])
    ax.plot(gains["mean"], rows, "o", color=COLOURS["NLPCA"])
    ax.axvline(0, color=COLOURS["data"], linewidth=1)
    ax.axvline(published, color=COLOURS["published"], linestyle="--", linewidth=1)
    ax.text(published, 1.01, "published, on their cohort", ha="center", transform=ax.get_xaxis_transform())
    ax.set_yticks(rows, gains.index)
    ax.set(xlabel="balanced accuracy of the map, NLPCA minus PCA (points)", ylim=(len(gains) - 0.5, -0.5))
    return figure


def plot_null_modes(null: pd.DataFrame, published: float) -> Figure:
    """One strip of dots for each column of `null_first_modes`, against the published share."""
    bases = null.columns.unique(0)
    figure, axes = plt.subplots(1, len(bases), figsize=(8, 2.9), sharex=True, sharey=True)
    spread = np.linspace(-0.28, 0.28, len(null))
    for ax, base in zip(axes, bases, strict=True):
        for row, (_, shares) in enumerate(null[base].items()):
            ax.plot(shares, row + spread, ".", color=COLOURS["data"], markersize=4)
        ax.axvline(published, color=COLOURS["ours"], label=f"published, {published}%")
        ax.set_yticks(range(null[base].shape[1]), null[base].columns)
        ax.set(xlabel="first mode's variance (%)", title=f"As a share of {base}")
    axes[0].invert_yaxis()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center")
    return figure
