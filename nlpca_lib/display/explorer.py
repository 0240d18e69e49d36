"""One slider over one figure: live in JupyterLab, a still when stored, frames in the book."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from IPython.display import display
from matplotlib.figure import Figure

from ..parameters import has_reader
from ..results import BOOK_SWITCH
from .figures import alt_text, as_text, publish, render, screen_width

# A widget ends with its kernel, and JupyterLab then shows an error in its place, not the picture saved with
# it. This style follows the caption, and paints the picture over the output two before it if that has none.
_STILL = """<style>
.jp-OutputArea-child:has(+ * + * .still-{key}) > .jp-OutputArea-output:not(:has(img)) {{
  content: url(data:image/png;base64,{png}); width: {width}px; max-width: 100%; height: auto; flex: none;
}}</style><span class="still-{key}"></span>"""


def explore(
    draw: Callable[[Any], Figure],
    caption: str,
    *,
    alt: str | None = None,
    start: object = None,
    **slider: Iterable[Any],
) -> None:
    """Show a figure with a slider that runs over the given values.

    In JupyterLab the slider is an ipywidget. A run with no reader draws only a still, unless the
    environment variable ``NLPCA_BOOK_FRAMES`` is 1: then it also stores every frame, for the book's slider.

    Parameters
    ----------
    draw : callable
        Takes one value and returns a new figure.
    caption : str
        Markdown that says what to see.
    alt : str, optional
        What the figure looks like. By default, the caption.
    start : optional
        The value shown first, and in the still. By default, the middle one.
    **slider : iterable
        Exactly one keyword: the slider's name and its values.

    Examples
    --------
    >>> explore(plot_grnn, "A wider kernel smooths more.", sigma=[0.1, 0.3, 1])  # doctest: +SKIP
    """
    if len(slider) != 1:
        raise ValueError(f"explore takes exactly one slider, as name=values; got {sorted(slider)}.")
    [(name, given)] = slider.items()
    values = list(given)
    if not values:
        raise ValueError(f"The slider {name} has no values.")
    if start is not None and start not in values:
        raise ValueError(f"start={start!r} is not one of the values of {name}.")
    first = len(values) // 2 if start is None else values.index(start)
    alt = alt_text(caption, alt)

    live = has_reader()
    if not live and os.environ.get(BOOK_SWITCH) != "1":
        publish(render(draw(values[first])), caption, alt)
        return

    # Drawn now, not when the slider moves: by then a later cell may have rebound a name that `draw` reads.
    frames = [render(draw(value)) for value in values]
    name = name.replace("_", " ")
    labels = [f"{value:.4g}" if isinstance(value, float | np.floating) else str(value) for value in values]
    if live:
        widget = slider_widget(name, labels, frames, first)
        view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
        publish(frames[first], caption, alt, {"application/vnd.jupyter.widget-view+json": view})
        still = _STILL.format(
            key=widget.model_id, png=as_text(frames[first]), width=screen_width(frames[first])
        )
        display({"text/html": still, "text/plain": ""}, raw=True)
    else:
        stored = {"name": name, "labels": labels, "start": first, "frames": [as_text(png) for png in frames]}
        publish(frames[first], caption, alt, explorer=stored)


def slider_widget(name: str, labels: list[str], frames: list[bytes], first: int) -> Any:
    """A slider above an image that shows the chosen frame."""
    import ipywidgets  # only a reader needs it, and every kernel would wait for it

    slider = ipywidgets.SelectionSlider(
        options=[(label, position) for position, label in enumerate(labels)],
        value=first,
        description=name,
        style={"description_width": "initial"},
        layout={"width": "32em", "max_width": "95%"},
    )
    image = ipywidgets.Image(width=screen_width(frames[first]))
    ipywidgets.dlink((slider, "value"), (image, "value"), frames.__getitem__)
    return ipywidgets.VBox([slider, image])
