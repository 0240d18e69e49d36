"""Turn an executed notebook into a page of the book: figures become files, and explorers plain sliders."""

import base64
import json
import re
from html import escape
from itertools import count, pairwise
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from ..run.files import write_file
from ..run.notebook_html import picture_html
from ..run.stored import pictures, stored_form

_FOLDERS = re.compile(r"""(?<=["'])(?:/|[A-Za-z]:\\)[^"'\n]*[/\\]""")
_HAND_OVER = re.compile(r"^(runs|claims) = .*\n?", re.MULTILINE)  # files that only `nlpca paper` has
_SET_UP = {
    "parameters": "the parameters",
    "injected-parameters": "this run's parameters",
    "imports": "the imports",
}


def chapter_page(executed: Path, book: Path) -> NotebookNode:
    """The page of a chapter. Its pictures, and the notebook to download, are written inside `book`."""
    notebook = nbformat.read(executed, as_version=4)
    for cell in notebook.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):
            # The reader needs the values behind the results, but not the folders of whoever ran them.
            cell.source = _FOLDERS.sub("", _HAND_OVER.sub("", cell.source)).strip()
    notebook.cells = [cell for cell in notebook.cells if cell.source != "# Parameters"]
    page = nbformat.reads(stored_form(notebook), as_version=4)

    chapter, numbers = int(executed.stem.partition("_")[0]), count(1)
    for cell in (cell for cell in page.cells if cell.cell_type == "code"):
        _fold(cell)
        for output, following in pairwise([*cell.outputs, NotebookNode()]):
            if "image/png" in output.get("data", {}):
                number = f"{chapter}.{next(numbers)}"
                output.data, output.metadata = {"text/html": _figure(output, book, number)}, {}
                if following.get("data", {}).get("text/markdown", "").startswith("> "):
                    caption = following.data["text/markdown"].removeprefix("> ")
                    following.data["text/markdown"] = f"> **Figure {number}.** {caption}"

    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        output.get("metadata", {}).pop("explorer", None)
    copy = stored_form(notebook)
    write_file(book / f"notebooks/{executed.name}", copy)
    script = f"saveAs({json.dumps(executed.name)}, {json.dumps(copy)});"  # see nlpca.js
    write_file(book / f"notebooks/{executed.name}.js", script)
    link = f'<a download href="notebooks/{escape(executed.name)}">Download this chapter as a notebook</a>'
    page.cells.insert(1, new_markdown_cell(f'<p class="download">{link}</p>'))
    return page


def _fold(cell: NotebookNode) -> None:
    """Fold the set-up, and code that only draws or words a result. A check is part of the argument."""
    tags = ["imports"] if "start_chapter()" in cell.source else []
    subjects = [_SET_UP[tag] for tag in cell.metadata.get("tags", []) + tags if tag in _SET_UP]
    if subjects:
        cell.metadata["tags"] = ["hide-input", "set-up"]
        cell.metadata["mystnb"] = {
            "code_prompt_show": f"Show {subjects[0]}",
            "code_prompt_hide": f"Hide {subjects[0]}",
        }
    elif cell.source.startswith("references("):
        cell.metadata["tags"] = ["remove-input"]
    elif (pictures(cell) or cell.source.startswith("say(")) and "assert " not in cell.source:
        cell.metadata["tags"] = ["hide-input"]


def _figure(output: NotebookNode, book: Path, number: str) -> str:
    """Save an output's frames, and return the HTML that shows one of them, under a slider if it has one."""

    def picture(stem: str, png: str, remark: str = "", attributes: str = "") -> str:
        file = f"figures/{stem}.png"
        write_file(book / file, base64.b64decode(png))
        image = picture_html(output, file, remark=remark)
        return f'<a title="Open at full size" href="{file}"{attributes}>{image}</a>'

    explorer = output.metadata.get("explorer")
    if explorer is None:
        return f'<div class="picture" id="figure-{number}">{picture(number, output.data["image/png"])}</div>'
    name, labels, start = explorer["name"], explorer["labels"], explorer["start"]
    frames = [
        picture(
            f"{number}-{position}",
            png,
            f" ({name} = {label})",
            f' data-label="{escape(label)}"' + ("" if position == start else " hidden"),
        )
        for position, (label, png) in enumerate(zip(labels, explorer["frames"], strict=True))
    ]
    return (
        f'<div class="picture explorer" id="figure-{number}"><label><span>{escape(name)}</span>'
        f'<input type="range" min="0" max="{len(labels) - 1}" value="{start}" autocomplete="off">'
        f"<output>{escape(labels[start])}</output></label>{''.join(frames)}</div>"
    )
