"""`nlpca analyse`: run the report's notebook on a user's table, and write it as a page beside its files."""

import json
import re
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..run.execute import NotebookError, execute
from ..run.files import Output
from ..run.notebook_html import cells_as_html
from ..run.pages import render_page
from ..run.stored import stored_form
from .markup import as_options, as_words

TEMPLATE = Path(__file__).with_name("templates") / "report.ipynb"
OUTPUTS = ("report.html", "report.ipynb", "results.csv", "scores.csv", "loadings.csv", "methods.md")
OCCASIONAL = ("private_key.csv", "new_scores.csv", "validation.csv")


def analyse(out: Path, **options: Any) -> None:
    """Write the report and print its answer. A refusal names the options as they are typed."""
    try:
        answer = write_report(out, progress=True, **options)
    except ValueError as error:
        raise ValueError(as_options(str(error))) from None
    print(as_words(as_options(answer)))
    print(f"\nReport: {out / 'report.html'}")


def write_report(out: Path, progress: bool = False, **options: Any) -> str:
    """Write the report to `out`, and return its answer. Earlier files are replaced only once all are ready.

    `options` are the parameters of chapter 17.
    """
    output = Output(out.expanduser())
    parameters = {name: value for name, value in options.items() if value is not None}
    earlier = {*OUTPUTS, *OCCASIONAL, *(name for name in output.latest if name.startswith("figures/"))}
    existing = [output.path / name for name in earlier if (output.path / name).exists()]
    for name in parameters.keys() & {"data", "new"}:
        given = parameters[name] = Path(parameters[name]).expanduser().absolute()
        if given.exists() and any(map(given.samefile, existing)):
            raise ValueError(f"The report would overwrite {given}. Choose another folder with `out=`.")

    files, answer = _run_template(parameters, progress)
    output.write(files)
    output.remove(earlier - files.keys())  # they describe another fit
    return answer


def _run_template(parameters: dict[str, Any], progress: bool) -> tuple[dict[str, Any], str]:
    """Every file of the report by its name, and the answer."""
    with TemporaryDirectory(prefix="nlpca-") as scratch:
        try:
            notebook = execute(TEMPLATE, None, parameters | {"out": scratch}, progress=progress, abrupt=True)
        except NotebookError as error:
            raise ValueError(error.evalue) if error.ename == "ValueError" else error from None
        files: dict[str, Any] = {
            name: Path(scratch, name).read_bytes() for name in Output(Path(scratch)).latest
        }

    tagged = {tag: cell for cell in notebook.cells for tag in cell.metadata.get("tags", [])}
    injected = tagged["injected-parameters"]
    injected.source = re.sub(r"(?m)^(out|jobs) = .*\n", "", injected.source)  # neither changes a result
    # A text introduces the code cell after it. If that showed nothing, the text does not apply to this run.
    for cell, following in list(pairwise(notebook.cells)):
        if cell.cell_type == "markdown" and not following.outputs:
            notebook.cells.remove(cell)
    files["report.ipynb"] = stored_form(notebook)
    body = cells_as_html(json.loads(files["report.ipynb"])["cells"])  # as stored: no warning, so no path
    body = re.sub(r"(?<=<code>)\w+=(?=</code>)", lambda name: as_options(f"`{name[0]}`"), body)
    files["report.html"] = render_page(
        "analyse/templates/report.html", name=parameters["data"].name, body=body
    )
    return files, tagged["answer"].outputs[-1].data["text/markdown"]
