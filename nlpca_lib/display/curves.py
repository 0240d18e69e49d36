"""Figures of a fitted mode: its curve among the rows, and each variable along it."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import date2num
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline

from ..reduction.linear import PCA
from .figures import figure_and_axes
from .style import BLACK, CLASS_COLOURS, COLOURS
from .text import plain_label

MAX_PANELS = 12
MAX_LEGEND = 20  # more classes than this would crowd out the figure


def plot_curve(
    model: Any,
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    columns: Sequence | None = None,
    names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw the first mode's curve among the rows.

    Parameters
    ----------
    model : NLPCA or Pipeline
        Fitted. A pipeline ends in an `NLPCA`, and its other steps have an `inverse_transform`.
    X : array-like of shape (n_rows, n_features)
    y : array-like of shape (n_rows,), optional
        What to colour the rows by. Fractions get a colour bar, and so do whole numbers or dates with
        more than ten values. Anything else is taken as classes.
    columns : pair of labels, optional
        Draw these two columns, in their own units; an array's labels are 0, 1, and so on. By default a
        table of more than two columns is drawn in its first two principal components.
    names : sequence of str, optional
        What to call each column of X.
    ax : Axes, optional
    """
    figure, ax = figure_and_axes(ax, (5.6, 4))
    table = pd.DataFrame(X)
    if columns is None and table.shape[1] > 2:
        points, curve = _in_principal_plane(model, X)
        labels = ["principal component 1", "principal component 2"]
        ax.set_aspect("equal", adjustable="datalim")
    else:
        shown = _positions(table, table.columns if columns is None else columns)
        if len(shown) != 2:
            raise ValueError(f"A curve is drawn in two columns; got {len(shown)}.")
        points, curve = table.iloc[:, shown].to_numpy(float), trace_curve(model, X)[:, shown]
        labels = [_names(table, names)[column] for column in shown]
    colouring = _Colouring(y, len(table))
    colouring.scatter(ax, *points.T)
    ax.plot(*curve.T, color=colouring.line)
    ax.set(xlabel=labels[0], ylabel=labels[1])
    colouring.add_key(figure, [ax], ax.legend)
    return figure


def plot_variables(
    model: Any,
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    columns: Sequence | None = None,
    names: Sequence[str] | None = None,
    bands: Any = None,
) -> Figure:
    """Draw each variable against the first score, in its own units, with the curve's value as a line.

    The parameters are those of `plot_curve`, but `columns` may list any number. By default the twelve
    columns that the curve fits best are drawn, in the table's order. `bands`, the result of `curve_bands`
    for this model and table, is shaded about each line.
    """
    table, scores = pd.DataFrame(X), np.asarray(model.transform(X))[:, 0]
    values = table.to_numpy(float)
    if columns is None:
        misfit = pd.DataFrame(values - _rebuild(model, scores)).var() / pd.DataFrame(values).var()
        shown = sorted(misfit.dropna().nsmallest(MAX_PANELS).index)
    else:
        shown = _positions(table, columns)
    if not shown:
        raise ValueError("There is no column to draw.")
    down = ceil(len(shown) / 4)
    across = ceil(len(shown) / down)
    figure = plt.figure(figsize=(max(4, 2.1 * across), 0.6 + 1.8 * down), layout="constrained")
    along = _range_of_scores(model, X)
    curve, labels = _rebuild(model, along), _names(table, names)
    colouring = _Colouring(y, len(table))
    for panel, column in enumerate(shown, start=1):
        ax = figure.add_subplot(down, across, panel, ylabel=labels[column])
        colouring.scatter(ax, scores, values[:, column])
        ax.plot(along, curve[:, column], color=colouring.line)
        if bands is not None:
            lower, upper = bands.lower[:, column], bands.upper[:, column]
            ax.fill_between(
                bands.scores, lower, upper, color=colouring.line, alpha=0.3, linewidth=0, zorder=2
            )
    figure.supxlabel(
        "angle round the loop" if _nlpca(model).circular else "score along the curve", size="medium"
    )
    colouring.add_key(figure, figure.axes, figure.legend, loc="outside upper center", ncols=4)
    return figure


def trace_curve(model: Any, X: ArrayLike) -> np.ndarray:
    """Points along the first mode's curve, over the range of scores that the rows of X have."""
    return _rebuild(model, _range_of_scores(model, X))


def draw_points(ax: Axes, X: np.ndarray) -> None:
    """The first two columns as grey dots, on named axes of equal scale."""
    ax.plot(*X[:, :2].T, ".", color=COLOURS["data"])
    ax.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")


def draw_curve(ax: Axes, model: Any, X: np.ndarray) -> None:
    """The first two columns of `trace_curve`, as a line."""
    ax.plot(*trace_curve(model, X)[:, :2].T, color=COLOURS["NLPCA"])


def _nlpca(model: Any) -> Any:
    return model[-1] if isinstance(model, Pipeline) else model


def _range_of_scores(model: Any, X: ArrayLike) -> np.ndarray:
    scores = [-np.pi, np.pi] if _nlpca(model).circular else np.asarray(model.transform(X))[:, 0]
    return np.linspace(min(scores), max(scores), 600)


def _rebuild(model: Any, scores: np.ndarray) -> np.ndarray:
    return np.asarray(model.inverse_transform(scores[:, None]))


def _in_principal_plane(model: Any, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The rows and the curve in two principal components of what the network sees."""
    seen = model[:-1].transform(X) if isinstance(model, Pipeline) and len(model) > 1 else X
    points, curve = _nlpca(model).impute(seen), trace_curve(_nlpca(model), seen)
    kept = np.isfinite(curve[0])
    plane = PCA(2).fit(points[:, kept])
    return plane.transform(points[:, kept]), plane.transform(curve[:, kept])


def _positions(table: pd.DataFrame, columns: Any) -> list[int]:
    if unknown := [column for column in columns if column not in table.columns]:
        raise ValueError(f"X has no column {unknown[0]!r}.")
    return [list(table.columns).index(column) for column in columns]


def _names(table: pd.DataFrame, names: Sequence[str] | None) -> list[str]:
    own = (name if isinstance(name, str) else f"column {name}" for name in table.columns)
    return [plain_label(name) for name in (own if names is None else names)]


class _Colouring:
    """Dots in the colour of their value or their class in y, or grey for a row that has none."""

    def __init__(self, y: ArrayLike | None, n_rows: int) -> None:
        self.line = COLOURS["NLPCA"] if y is None else BLACK
        self.values = values = pd.Series(index=range(n_rows)) if y is None else pd.Series(y).infer_objects()
        self.kind = values.dtype.kind
        has_fractions = self.kind == "f" and (values % 1).any()
        self.is_scale = has_fractions or (self.kind in "iufmM" and values.nunique() > len(CLASS_COLOURS))

    def scatter(self, ax: Axes, across: np.ndarray, up: np.ndarray) -> None:
        known = self.values.notna().to_numpy()
        ax.plot(across[~known], up[~known], ".", color=COLOURS["data"])
        if self.is_scale:
            shades = self.values[known]
            if self.kind == "m":
                shades = shades / pd.Timedelta(days=1)
            shades = date2num(shades) if self.kind == "M" else shades.astype(float)
            self.dots = ax.scatter(across[known], up[known], c=shades, s=10, linewidths=0)
            return
        codes, classes = pd.factorize(self.values, sort=True)
        for code, name in enumerate(classes):
            members, colour = codes == code, CLASS_COLOURS[code % len(CLASS_COLOURS)]
            ax.plot(across[members], up[members], ".", color=colour, alpha=0.7, label=plain_label(name))

    def add_key(self, figure: Figure, axes: list, legend: Callable, **place: Any) -> None:
        """A colour bar beside the axes, or else the legend of their classes."""
        if self.is_scale:
            bar = figure.colorbar(self.dots, ax=axes, label=plain_label(self.values.name or ""))
            if self.kind == "M":
                bar.ax.yaxis_date()
        elif 0 < self.values.nunique() <= MAX_LEGEND:
            legend(*axes[0].get_legend_handles_labels(), **place)
