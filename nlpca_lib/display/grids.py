"""Tables and figures for grids of reductions by classifiers, and for what shortcuts and reductions cost."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import NullLocator

from .style import CLASS_COLOURS, COLOURS

MAJORITY_LINE = {"color": COLOURS["majority"], "linestyle": "--", "linewidth": 1}


def side_by_side(cells: pd.DataFrame, rows: str) -> pd.DataFrame:
    """Cells as text, one row per value of the column `rows`: the paper's figure, then our mean ± SD."""

    def text(row: pd.Series) -> pd.Series:
        paper, ours = f"{row.published:.2f}", f"{row.accuracy:.1f} ± {row.sd:.1f}"
        if row.reduction != "none":
            paper, ours = f"{paper} ({row.published_dimension:.0f})", f"{ours} ({row.dimension:.0f})"
        return pd.Series({"paper": paper, "ours": ours}).where(row[["published", "accuracy"]].notna().values)

    wide = cells.set_index([rows, "classifier"], drop=False).apply(text, axis=1).unstack().swaplevel(axis=1)
    order = pd.MultiIndex.from_product([cells["classifier"].unique(), ["paper", "ours"]])
    return wide.reindex(index=cells[rows].unique(), columns=order).dropna(axis=1, how="all").rename_axis(None)


def with_intervals(summary: pd.DataFrame, score: str) -> pd.Series:
    """A score of `Grid.summary` as text, followed by its interval."""
    ends = summary[[score, f"{score}_low", f"{score}_high"]]
    return ends.apply(lambda row: "{:.1f} ({:.1f} to {:.1f})".format(*row), axis=1)


def plot_cells(cells: pd.DataFrame, majority: Mapping[str, float], ends: tuple[str, str] | None) -> Figure:
    """One panel per table: each cell's `accuracy`, a bar between the columns `ends`, and any `published`."""
    figure, axes = plt.subplots(1, len(majority), figsize=(8, 4.2), sharey=True)
    for ax, (name, share) in zip(axes, majority.items(), strict=True):
        panel = cells[cells["dataset"] == name]
        inputs, networks = pd.Index(panel["reduction"].unique()), panel["classifier"].unique()
        for shift, network in zip(np.linspace(-0.27, 0.27, len(networks)), networks, strict=True):
            part = panel[panel["classifier"] == network]
            y = inputs.get_indexer(part["reduction"]) + shift
            ax.plot(part["accuracy"], y, "o", markersize=4, color=COLOURS[network], label=network)
            if ends:
                ax.hlines(y, part[ends[0]], part[ends[1]], color=COLOURS[network], linewidth=1.2)
            if "published" in part:
                ax.plot(part["published"], y, "x", color=COLOURS[network])
        ax.axvline(share, label="majority share", **MAJORITY_LINE)
        ax.set(title=name, xlabel="accuracy (%)", yticks=range(len(inputs)), yticklabels=inputs)
        for row in range(1, len(inputs)):
            ax.axhline(row - 0.5, color="0.85", linewidth=0.6, zorder=0)
    if "published" in cells:
        axes[0].plot([], [], "x", color=COLOURS["published"], label="published")
    axes[0].set(ylabel="reduction", ylim=(len(inputs) - 0.5, -0.5))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return figure


def plot_scores(scores: pd.DataFrame, limits: tuple[float, float], title: str) -> Figure:
    """A table of accuracies as shaded cells, with a frame round each that ties for the highest."""
    figure, ax = plt.subplots(figsize=(5.6, 3.3))
    ax.imshow(scores, cmap="Blues", vmin=limits[0], vmax=2 * limits[1] - limits[0], aspect="auto")
    for (row, column), score in np.ndenumerate(scores.to_numpy()):
        ax.text(column, row, f"{score:.1f}", ha="center", va="center")
        if np.isclose(score, scores.max(axis=None)):
            corner = (column - 0.47, row - 0.44)
            ax.add_patch(Rectangle(corner, 0.94, 0.88, fill=False, color=COLOURS["ours"], linewidth=2))
    ax.set_xticks(range(scores.shape[1]), scores.columns)
    ax.set_yticks(range(scores.shape[0]), scores.index)
    ax.set(xlabel=scores.columns.name, ylabel=scores.index.name, title=title)
    return figure


def plot_shortcuts(gains: pd.DataFrame, shuffled: pd.DataFrame) -> Figure:
    """What each shortcut adds on each table, beside the scores that it gets from shuffled labels."""
    figure, (real, noise) = plt.subplots(1, 2, figsize=(8, 3.6), sharey=True, width_ratios=[3, 2])
    order = pd.Index(shuffled["shortcut"])

    def draw(ax: Axes, part: pd.DataFrame, shift: float, colour: str, label: str | None = None) -> None:
        y = order.get_indexer(part["shortcut"]) + shift
        ax.hlines(y, part["low"], part["high"], color=colour, linewidth=1.2)
        ax.plot(part["mean"], y, "o", color=colour, label=label)

    tables = gains.groupby("dataset", sort=False)
    for shift, colour, (name, part) in zip(
        np.linspace(-0.27, 0.27, len(tables)), CLASS_COLOURS, tables, strict=False
    ):
        draw(real, part, shift, colour, name)
    draw(noise, shuffled, 0, COLOURS["published"])
    real.axvline(0, **MAJORITY_LINE)
    noise.axvline(50, **MAJORITY_LINE)
    real.set(title="Real labels", xlabel="accuracy added (points)", ylabel="shortcut")
    real.set(yticks=range(len(order)), yticklabels=order, ylim=(len(order) - 0.5, -0.7))
    real.legend(loc="upper right", labelspacing=0.2, borderpad=0)
    noise.set(title="Shuffled labels", xlabel="balanced accuracy (%)")
    return figure


def plot_collapse(runs: pd.DataFrame, published: Mapping[str, float]) -> Figure:
    """One panel per model and one line per split, with the published figure that the model might explain."""
    models = runs.groupby("model", sort=False)
    figure, axes = plt.subplots(1, len(models), figsize=(8, 3), sharey=True)
    for ax, (name, part) in zip(axes, models, strict=True):
        lines = part.pivot(index="width", columns="split", values="accuracy")
        ours = ax.semilogx(lines, color=COLOURS["ours"], alpha=0.6, linewidth=1.2)[0]
        majority = ax.axhline(part["majority"].mean(), **MAJORITY_LINE)
        paper = ax.axhline(published[name], color=COLOURS["published"], linestyle=":", linewidth=1.2)
        _plain_ticks(ax, [0.1, 1, 10])
        ax.set(xlabel="width σ", ylim=(0, 100))
        ax.set_title(name, fontsize="medium")
    axes[0].set_ylabel("accuracy (%)")
    labels = ["one split", "majority share", "published"]
    figure.legend([ours, majority, paper], labels, loc="outside upper center", ncols=3)
    return figure


def plot_costs(by_dimension: pd.DataFrame, by_rows: pd.DataFrame) -> Figure:
    """Stored kilobytes and prediction time against the dimension kept and against the training rows."""
    figure, axes = plt.subplots(2, 2, figsize=(7, 4.6), sharex="col", sharey="row")
    sweeps = [(by_dimension, "asked", "dimensions kept"), (by_rows, "rows", "training rows")]
    for (size, time), (costs, swept, label) in zip(axes.T, sweeps, strict=True):
        for name, part in costs.groupby("reduction", sort=False):
            size.semilogx(part[swept], part["bytes"] / 1000, "o-", color=COLOURS[name], label=name)
            time.semilogx(part[swept], part["microseconds"], "o-", color=COLOURS[name])
        _plain_ticks(time, costs[swept].unique().tolist())
        time.set_xlabel(label)
    axes[0, 0].set(ylabel="stored (kB)", ylim=(0, None))
    axes[1, 0].set(ylabel="time per prediction (µs)", ylim=(0, None))
    axes[0, 0].legend(title="reduction")
    return figure


def _plain_ticks(ax: Axes, ticks: list[float]) -> None:
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.xaxis.set_minor_locator(NullLocator())
