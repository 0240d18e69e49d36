"""Perform runs on this machine. A cluster's workers call `perform` too."""

import gc
import time
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

import nbformat

from nlpca_lib.results import recorded

from ..run.digests import environment
from ..run.execute import NotebookError, execute
from ..run.parallel import Cancelled, side_by_side
from .folder import Folder, Record
from .plan import Run
from .sweep import Sweep


def perform(
    sweep: Sweep, parameters: dict[str, Any], cwd: Path, cancelled: Cancelled
) -> tuple[Record, str | None]:
    """Run the sweep's notebook once; return its record and the executed notebook, failed or not."""
    gc.collect()  # earlier runs' clients are reference cycles, which would otherwise pile up
    start = time.monotonic()
    try:
        executed = execute(
            sweep.notebook,
            None,
            parameters,
            cwd=cwd,
            timeout=sweep.timeout,
            cancelled=cancelled,
            content=sweep.content,
        )
        record: Record = {"status": "ok", "results": []}
        if (table := recorded(executed).get("results")) is not None:
            record |= {"results": table.to_dict("records"), "units": table.attrs["units"]}
    except NotebookError as error:
        if cancelled():
            raise CancelledError from None
        record, executed = failed(error), error.executed
    except Exception as error:  # whatever it is, it must not stop the other runs
        return failed(error), None
    return record | {"seconds": round(time.monotonic() - start, 2)}, nbformat.writes(executed)


def failed(error: BaseException) -> Record:
    """The record of a run that ended in `error`."""
    kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
    return {"status": "failed", "error": " ".join(f"{kind}{error}".split())}


def run_here(sweep: Sweep, runs: list[Run], folder: Folder, jobs: int | None) -> None:
    """Perform and save the runs, `jobs` at a time."""
    versions = environment()

    def run_and_save(run: Run, cancelled: Cancelled) -> None:
        record, notebook = perform(sweep, run.parameters, sweep.folder, cancelled)
        folder.save(run, record | {"versions": versions}, notebook)

    side_by_side(run_and_save, runs, jobs, "run")
