"""Forest plots: one line for each estimate and its interval."""

import pandas as pd
from matplotlib.axes import Axes

from .style import BLUE, COLOURS, GREY


def draw_intervals(ax: Axes, rows: pd.DataFrame, colour: str = BLUE, margin: float = 0) -> None:
    """Draw the columns `estimate`, `low` and `high` from the top down, with ±`margin` shaded."""
    heights = range(len(rows))
    ax.axvspan(-margin, margin, color="0.92", linewidth=0, zorder=0)
    ax.axvline(0, color=GREY, linewidth=1, zorder=1)
    ax.hlines(heights, rows["low"], rows["high"], color=colour, linewidth=1.2)
    ax.plot(rows["estimate"], heights, "o", color=colour, markersize=4)
    ax.set(yticks=heights, yticklabels=rows.index, ylim=(len(rows) - 0.4, -0.6))
    ax.tick_params(axis="y", length=0)


def draw_forest(
    ax: Axes, tables: pd.DataFrame, pooled: tuple[float, float, float], margin: float = 0
) -> None:
    """One line for each row of `tables`, and below them the pooled interval as a diamond."""
    draw_intervals(ax, tables, margin=margin)
    (mean, low, high), foot = pooled, len(tables) + 0.6
    ax.fill([low, mean, high, mean], [foot, foot - 0.6, foot, foot + 0.6], color=COLOURS["ours"], zorder=3)
    ax.set_yticks([*range(len(tables)), foot], [*tables.index, "pooled"], fontsize=8)
    ax.yaxis.get_major_ticks()[-1].label1.set(fontweight="bold", color=COLOURS["ours"])
    ax.set_ylim(foot + 1, -1)
