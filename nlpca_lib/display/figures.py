"""Figures as compact PNGs, with a caption and alt text."""

import base64
import html
import io
import re
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from .text import entities, say

DOTS_PER_INCH = 144
SCREEN_DOTS_PER_INCH = 96


def figure_and_axes(ax: Axes | None, size: tuple[float, float]) -> tuple[Any, Axes]:
    """The caller's axes and their figure, or else new ones of this size."""
    return (ax.get_figure(root=True), ax) if ax else plt.subplots(figsize=size, layout="constrained")


def render(figure: Figure) -> bytes:
    """Draw a figure once, close it, and return it as a PNG of 256 colours."""
    if not isinstance(figure, Figure):
        raise TypeError(f"Expected a matplotlib Figure, got {type(figure).__name__}: is `return` missing?")
    plt.close(figure)
    figure.set_dpi(DOTS_PER_INCH)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    picture = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
    # The octree is several times faster, but it would put bands into a colour scale.
    graded = any(art.get_array() is not None for ax in figure.axes for art in (*ax.images, *ax.collections))
    picture = picture.quantize(method=Image.Quantize.MEDIANCUT if graded else Image.Quantize.FASTOCTREE)
    # Each palette entry averages nearby shades, which would leave the paper slightly grey.
    picture.putpalette([255 if level > 250 else level for level in picture.getpalette() or []])
    png = io.BytesIO()
    picture.save(png, "png")
    return png.getvalue()


def as_text(png: bytes) -> str:
    """A PNG in the form that a notebook stores."""
    return base64.b64encode(png).decode()


def screen_width(png: bytes) -> int:
    """The width at which a rendered figure is shown, in CSS pixels."""
    return Image.open(io.BytesIO(png)).width * SCREEN_DOTS_PER_INCH // DOTS_PER_INCH


def alt_text(caption: str, alt: str | None) -> str:
    """The given alt text, or else the caption without its markup."""
    return " ".join((alt or html.unescape(re.sub(r"</?span[^>]*>|[$*`\\]", "", caption))).split())


def publish(
    png: bytes, caption: str, alt: str, data: dict[str, Any] | None = None, **metadata: object
) -> None:
    """Show a PNG and its caption. nbval compares the words; it skips the picture and the metadata."""
    display(
        {"image/png": as_text(png), "text/plain": alt, **(data or {})},
        metadata={"image/png": {"width": screen_width(png), "alt": alt}, **metadata},
        raw=True,
    )
    # JupyterLab drops an image's alt text, so the caption carries it, for screen readers and on hover.
    say(f'> <span title="{entities(alt)}">{" ".join(caption.split())}</span>')


def show(figure: Figure, caption: str, alt: str | None = None) -> None:
    """Show a figure above its caption, and close it.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
    caption : str
        Markdown, with maths if needed, that says what to see.
    alt : str, optional
        What the figure looks like, for a reader who cannot see it. By default, the caption.
    """
    publish(render(figure), caption, alt_text(caption, alt))
