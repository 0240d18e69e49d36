"""The results of a sweep against its swept parameters, whatever columns the notebook recorded."""

from collections.abc import Iterator

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .style import CLASS_COLOURS, STYLE
from .text import plain_label

MAX_COLUMNS = 8  # result columns drawn
MAX_ROWS = 100  # kinds of row told apart; more are pooled
_FEW = len(CLASS_COLOURS)


def sweep_figures(
    results: pd.DataFrame, swept: list[str], recorded: list[str]
) -> Iterator[tuple[Figure, str]]:
    """A captioned figure for each recorded column against each swept parameter.

    Parameters
    ----------
    results : DataFrame
        Has a column "run", the `swept` columns and the `recorded` ones.
    """
    keys = _key_columns(results, recorded)
    words = [[_word(key, value) for value in results[key]] for key in keys]
    series = pd.Series([", ".join(row) for row in zip(*words, strict=True)] or "", results.index)
    if series.nunique() > MAX_ROWS:
        series[:] = ""
    columns = [
        name
        for name in recorded
        if name not in keys
        and not name.endswith(("_low", "_high"))  # the ends of an interval
        and (_is_number(results[name]) or 1 < results[name].nunique() <= _FEW)
    ]
    columns.sort(key=lambda name: "accuracy" not in name)
    varied = [name for name in swept if results[name].nunique(dropna=False) > 1] or swept[:1]
    with matplotlib.style.context(STYLE):
        for name in columns[:MAX_COLUMNS]:
            for parameter in varied:
                x, y = results[parameter], results[name]
                figure = Figure(figsize=(8, 3.6))
                ax = figure.subplots()
                if not _is_number(y):
                    reading = _counts(ax, x, y)
                elif series.nunique() <= _FEW:
                    reading = _lines(ax, x, y, series)
                else:
                    reading = _rows(ax, x, y, series)
                if handles := ax.get_legend_handles_labels()[0]:
                    ax.legend(handles=handles, loc="upper left", bbox_to_anchor=(1, 1))
                yield figure, f"{name} against {parameter}. {reading}"


def _key_columns(results: pd.DataFrame, recorded: list[str]) -> list[str]:
    """The first columns that tell a run's rows apart: text, or whole numbers that every run shares."""
    keys: list[str] = []
    place = results.groupby("run").cumcount()
    for name in recorded:
        column = results[name]
        is_setting = column.dtype.kind == "i" and column.groupby(place).nunique().max() == 1
        if (is_setting or not _is_number(column)) and results.duplicated(["run", *keys]).any():
            keys.append(name)
    return keys


def _word(key: str, value: object) -> str:
    return value if isinstance(value, str) else f"{key} {value}"


def _lines(ax: Axes, x: pd.Series, y: pd.Series, series: pd.Series) -> str:
    position = _horizontal(ax, x)
    for colour, (name, rows) in zip(CLASS_COLOURS, y.groupby(series, sort=False), strict=False):
        means = rows.groupby(position).mean()
        ax.plot(position[rows.index], rows, ".", color=colour, alpha=0.5)
        ax.plot(means.index, means, marker="_", markersize=9, color=colour, label=_label(name) or None)
    ax.set_ylabel(_label(y.name))
    return "Each dot is one result, and lines join the means."


def _rows(ax: Axes, x: pd.Series, y: pd.Series, series: pd.Series) -> str:
    row, names = pd.factorize(series)
    code, values = pd.factorize(x.map(str))
    ax.figure.set_figheight(1 + 0.22 * len(names))  # type: ignore[union-attr]
    shades = CLASS_COLOURS if len(values) <= _FEW else colormaps["viridis"](np.linspace(0, 1, len(values)))
    for each, value in enumerate(values):
        named = len(values) <= _FEW or each in (0, len(values) // 2, len(values) - 1)
        label = _label(f"{x.name} = {value}") if named else None
        ax.plot(y[code == each], row[code == each], "o", color=shades[each], alpha=0.7, label=label)
    ax.set_yticks(range(len(names)), [_label(name) for name in names])
    ax.set(xlabel=_label(y.name), ylim=(len(names), -1))
    ax.grid()
    return f"Each dot is one result, coloured by {x.name}."


def _counts(ax: Axes, x: pd.Series, y: pd.Series) -> str:
    counts = pd.crosstab(_horizontal(ax, x, evenly=True), y.map(str))
    for name, tops in counts.cumsum(axis=1).items():
        ax.bar(counts.index, counts[name], bottom=tops - counts[name], label=_label(name))
    ax.set_ylabel("rows")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    return f"Bars count the rows with each value of {y.name}."


def _horizontal(ax: Axes, x: pd.Series, evenly: bool = False) -> pd.Series:
    """Set up the horizontal axis for a parameter, and return where each row lies on it."""
    ax.set_xlabel(_label(x.name))
    if _is_number(x) and np.isfinite(x).all() and not evenly:
        if x.min() > 0 and x.max() >= 100 * x.min() and x.mean() > 2 * x.median():
            ax.set_xscale("log")
        else:
            ax.xaxis.set_major_locator(MaxNLocator(integer=pd.api.types.is_integer_dtype(x)))
        return x
    position, values = pd.factorize(x.map(str))
    ticks = range(0, len(values), 1 + len(values) // 20)
    labels = [_label(values[tick]) for tick in ticks]
    crowded = sum(map(len, labels)) > 50
    ax.set_xticks(ticks, labels, rotation=30 if crowded else 0, ha="right" if crowded else "center")
    ax.set_xlim(-0.6, len(values) - 0.4)
    return pd.Series(position, x.index)


def _is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def _label(text: object) -> str:
    words = " ".join(str(text).split())
    return plain_label(words if len(words) <= 45 else f"{words[:22]}…{words[-22:]}")
