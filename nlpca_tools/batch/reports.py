"""A sweep's two tables, its summary page and the page of each run."""

import json
import sys
from collections import Counter
from typing import Any

import pandas as pd

from nlpca_lib.display.figures import as_text, render
from nlpca_lib.studies.claims import MARGIN

from ..run.chapters import read_notebook
from ..run.notebook_html import cells_as_html
from ..run.pages import render_page
from .figures import sweep_figures
from .folder import Folder, Record
from .forests import pooled_comparisons
from .plan import Run
from .sweep import Sweep


def write_reports(sweep: Sweep, runs: list[Run], records: list[Record], folder: Folder) -> None:
    """Write the tables and the pages. A run with an empty record has not ended yet."""
    settings = _table([run.parameters for run in runs])
    settings = _beside(pd.DataFrame({"run": [run.name for run in runs]}), settings, "parameter_")
    outcomes = [_outcome(run, record, folder) for run, record in zip(runs, records, strict=True)]
    tables = [record.get("results", []) for record in records]
    repeated = settings.loc[settings.index.repeat(list(map(len, tables)))].reset_index(drop=True)
    results = _beside(repeated, _table([row for table in tables for row in table]), "result_")
    silent = [run.name for run, each in zip(runs, records, strict=True) if each.get("results") == []]
    if silent:
        print(
            f"{len(silent)} of {len(runs)} runs recorded no table: see nlpca_lib.results.record.",
            file=sys.stderr,
        )
    folder.write({"results.csv": results, "runs.csv": _beside(settings, _table(outcomes), "run_")})

    for run, record, outcome in zip(runs, records, outcomes, strict=True):
        if outcome["notebook"]:
            _write_run_page(sweep, run, record, folder)
    swept = list(settings.columns[1 : 1 + len(sweep.grid)])
    units = {name: unit for record in records for name, unit in record.get("units", {}).items()}
    answers = pooled_comparisons(results, swept)
    recorded = [] if answers else list(results.columns[settings.shape[1] :])
    figures, unchanged = sweep_figures(results, swept, recorded, units)
    page = render_page(
        "batch/summary.html",
        sweep=sweep,
        figures=[(as_text(render(figure)), caption) for figure, caption in figures],
        unchanged=unchanged,
        answers=answers,
        margin=MARGIN,
        runs=list(zip(runs, outcomes, strict=True)),
        silent=silent,
        counts=Counter(outcome["status"] for outcome in outcomes),
    )
    folder.write({"index.html": page})


def _write_run_page(sweep: Sweep, run: Run, record: Record, folder: Folder) -> None:
    """Write a run's notebook as a page for a browser, unless the page is the newer of the two."""
    name = f"runs/{run.name}.html"
    notebook, page = folder.path / run.notebook, folder.path / name
    if not page.exists() or page.stat().st_mtime <= notebook.stat().st_mtime:
        cells = cells_as_html(read_notebook(notebook)["cells"], code=True)
        folder.write({name: render_page("batch/run.html", sweep=sweep, run=run, record=record, cells=cells)})


def _outcome(run: Run, record: Record, folder: Folder) -> dict[str, Any]:
    has_notebook = "seconds" in record and (folder.path / run.notebook).exists()
    return {
        "status": record.get("status", "pending"),
        "seconds": record.get("seconds", ""),
        "error": record.get("error", ""),
        "notebook": run.notebook if has_notebook else "",
        "data_checksums": run.files,
        **record.get("versions", {}),
    }


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """A frame in which each list or mapping is written as JSON."""
    return pd.DataFrame([{name: _cell(value) for name, value in row.items()} for row in rows])


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _beside(left: pd.DataFrame, right: pd.DataFrame, prefix: str) -> pd.DataFrame:
    """Join columns. One whose name is taken is dropped if it says the same, and otherwise gets `prefix`."""
    joined = left.copy()
    for name, column in right.items():
        if name in left and left[name].tolist() == column.tolist():
            continue
        while name in joined:
            name = f"{prefix}{name}"
        joined[name] = column
    return joined
