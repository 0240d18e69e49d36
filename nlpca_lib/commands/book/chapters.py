"""Turn an executed notebook into a page of the book: figures become files, and explorers plain sliders."""

import base64
import re
from html import escape
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ...results import is_record

_FOLDERS = re.compile(r"""(?<=["'])(?:/|[A-Za-z]:\\)[^"'\n]*[/\\]""")


def write_chapter(executed: Path, page: Path, figures: Path) -> None:
    """Copy a notebook to `page`, and its pictures into `figures`."""
    notebook = nbformat.read(executed, as_version=4)
    notebook.metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
    for position, cell in enumerate(notebook.cells):
        if cell.cell_type != "code":
            continue
        if "injected-parameters" in cell.metadata.get("tags", []):
            # The reader needs the values behind the results, but not the folders of whoever ran them.
            cell.source = _FOLDERS.sub("", cell.source)
        cell.outputs = [output for output in cell.outputs if not is_record(output)]
        if _only_presents(cell):
            cell.metadata["tags"] = ["hide-input"]
        for number, output in enumerate(cell.outputs):
            if "image/png" in output.get("data", {}):
                output.data = {"text/html": _figure(output, figures / f"{page.stem}-{position}-{number}")}
                output.metadata = {}
    nbformat.write(notebook, page)


def _only_presents(cell: NotebookNode) -> bool:
    """Drawing a figure or wording a sentence is plumbing, but a check is part of the argument."""
    draws = any("image/png" in output.get("data", {}) for output in cell.outputs)
    return (draws or cell.source.startswith("say(")) and "assert " not in cell.source


def _figure(output: NotebookNode, stem: Path) -> str:
    """Save an output's frames, and return the HTML that shows one of them, under a slider if it has one."""
    image, explorer = output.metadata.get("image/png", {}), output.metadata.get("explorer")
    alt = image.get("alt") or output.data.get("text/plain", "Figure")
    width = f' width="{int(image["width"])}"' if "width" in image else ""

    def picture(number: int, png: str, alt: str, attributes: str = "") -> str:
        file = stem.with_name(f"{stem.name}-{number}.png")
        file.write_bytes(base64.b64decode(png))
        return f'<img src="figures/{escape(file.name)}" alt="{escape(alt)}"{width}{attributes}>'

    if explorer is None:
        return f'<div class="picture">{picture(0, output.data["image/png"], alt)}</div>'
    name, labels, start = explorer["name"], explorer["labels"], explorer["start"]
    frames = [
        picture(
            number,
            png,
            f"{alt} ({name} = {label})",
            f' data-label="{escape(label)}"' + ("" if number == start else " hidden"),
        )
        for number, (label, png) in enumerate(zip(labels, explorer["frames"], strict=True))
    ]
    return (
        f'<div class="picture explorer"><label><span>{escape(name)}</span>'
        f'<input type="range" min="0" max="{len(labels) - 1}" value="{start}" autocomplete="off">'
        f"<output>{escape(labels[start])}</output></label>{''.join(frames)}</div>"
    )
