"""A sweep's output folder: whose it is, and what is finished."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..run.chapters import unnumbered
from ..run.digests import digest
from ..run.files import Output, write_file
from .plan import Run
from .sweep import Sweep

Record = dict[str, Any]  # how a run ended: status, seconds, error, versions, state, results, units
REPORTS = ("results.csv", "runs.csv", "index.html")


class Folder(Output):
    """The output folder, with a record of each run beside its journal."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, books=".nlpca-batch")
        self.failures: list[str] = []  # of the runs that this command has saved

    def save(self, run: Run, record: Record, notebook: str | None) -> None:
        """Keep a run that has ended. Its record goes last, so a run with a record is whole."""
        (self.books / f"run-{run.name}.json").unlink(missing_ok=True)
        if notebook is not None:
            self.write({run.notebook: notebook})
        self.note(f"run-{run.name}", record | {"state": run.state})
        if "error" in record:
            self.failures.append(message := f"Run {run.name}: {record['error']}")
            tqdm.write(message, file=sys.stderr)

    def record(self, run: Run) -> Record:
        """How the run last ended, stale or not; empty if it never did or its notebook is gone."""
        record = self.recall(f"run-{run.name}") or {}
        is_lost = record.get("status") == "ok" and not (self.path / run.notebook).exists()
        return {} if is_lost else record

    def note(self, name: str, value: Any) -> None:
        """Keep JSON data in the bookkeeping."""
        write_file(self.books / f"{name}.json", json.dumps(value))

    def recall(self, name: str) -> Any:
        """What was noted under `name`, or None."""
        try:
            return json.loads((self.books / f"{name}.json").read_bytes())
        except (FileNotFoundError, ValueError):  # a power cut can leave a file empty
            return None


@contextmanager
def claimed(out: Path, sweep: Sweep, runs: list[Run]) -> Iterator[Folder]:
    """The output folder, held for this sweep and this process alone."""
    folder = Folder(out)
    with folder.locked("nlpca batch"):
        identity = {
            "file": _route(out.resolve(), sweep.path.resolve()),
            "notebook": sweep.notebook.name,
            "runs": digest([[run.parameters, run.files] for run in runs]),
        }
        # A sweep file may be edited in place, or moved unchanged; anything else is another sweep.
        owner = (folder.written and folder.recall("sweep")) or identity
        same_notebook = unnumbered(owner["notebook"]) == unnumbered(identity["notebook"])
        if not same_notebook or (owner["file"] != identity["file"] and owner["runs"] != identity["runs"]):
            raise ValueError(
                f"{out} holds another sweep ({owner['file']}, of {owner['notebook']}): choose another --out."
            )
        folder.note("sweep", identity)
        yield folder


def _route(out: Path, file: Path) -> str:
    """The way to a file from the output folder. Windows has no relative path to another drive."""
    return Path(os.path.relpath(file, out) if file.drive == out.drive else file).as_posix()
