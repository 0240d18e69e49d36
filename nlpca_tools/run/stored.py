"""The form in which a chapter is stored: the same bytes for the same results, on any machine."""

import copy
from collections import Counter

import nbformat
from nbformat import NotebookNode

from nlpca_lib.results import is_record

from .digests import checksum

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def stored_form(executed: NotebookNode) -> str:
    """An executed notebook without timings, versions, random ids, recorded tables or warnings."""
    cells = copy.deepcopy(executed.cells)
    repeats: Counter[str] = Counter()
    for cell in cells:
        repeats[cell.source] += 1
        cell.id = checksum(f"{repeats[cell.source]} {cell.source}".encode())[:12]
        cell.metadata = {
            key: value
            for key, value in cell.metadata.items()
            if value and key not in ("papermill", "execution")
        }
        if cell.cell_type == "code":
            cell.outputs = _steady_outputs(cell.outputs)
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata=_METADATA)) + "\n"


def pictures(cell: NotebookNode) -> list[str]:
    """Each picture that a cell shows, in base 64."""
    return [output.data["image/png"] for output in cell.outputs if "image/png" in output.get("data", {})]


def warnings_in(executed: NotebookNode) -> list[str]:
    """What the cells wrote to standard error, which names this machine's files and so is never stored."""
    return [
        f"cell [{cell.execution_count}]: {output.text.strip()}"
        for cell in executed.cells
        for output in cell.get("outputs", [])
        if output.get("name") == "stderr"
    ]


def _steady_outputs(outputs: list[NotebookNode]) -> list[NotebookNode]:
    kept: list[NotebookNode] = []
    for output in outputs:
        if is_record(output) or output.get("name") == "stderr":
            continue
        output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)  # needs a live kernel
        if kept and output.output_type == kept[-1].output_type == "stream":
            kept[-1].text += output.text  # where a kernel splits printed text depends on timing
        else:
            kept.append(output)
    return kept
