"""Points, and a fitted first mode among them, in the plane of the first two columns."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from .style import COLOURS

if TYPE_CHECKING:
    from ..reduction.nlpca import NLPCA


def draw_points(ax: Axes, X: np.ndarray) -> None:
    """Grey dots, on named axes of equal scale."""
    ax.plot(X[:, 0], X[:, 1], ".", color=COLOURS["data"])
    ax.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")


def draw_curve(ax: Axes, model: "NLPCA", X: np.ndarray) -> None:
    """The first mode's curve, over the range of scores that the rows of X have."""
    scores = model.transform(X)[:, 0]
    curve = model.inverse_transform(np.linspace(scores.min(), scores.max(), 600)[:, None])
    ax.plot(curve[:, 0], curve[:, 1], color=COLOURS["NLPCA"])
