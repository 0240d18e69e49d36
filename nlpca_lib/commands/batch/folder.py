"""A sweep's output folder: whose it is, what is finished, and which files are ours to replace."""

import json
import os
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from .plan import Run, checksum, digest
from .sweep import Sweep

Record = dict[str, Any]  # how a run ended: status, seconds, error, versions, state, results
Endings = Generator[tuple[Run, Record], None, None]
REPORTS = ("results.csv", "runs.csv", "index.html")


def notebook_name(run: Run) -> str:
    """Where a run's executed notebook is, from the output folder."""
    return f"runs/{run.name}.ipynb"


class Folder:
    """The output folder. Its bookkeeping is in a hidden folder inside it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.books = path / ".nlpca-batch"
        self.books.mkdir(parents=True, exist_ok=True)
        self._journal = self.books / "written"  # the checksum of every file that we wrote
        self._journal.touch()
        self.written = set(self._journal.read_text().split())
        self._turn = threading.Lock()

    def check_ours(self, name: str) -> None:
        """Refuse to go on if a file that must be replaced is not as we wrote it."""
        target = self.path / name
        if target.exists() and checksum(target) not in self.written:
            raise FileExistsError(
                f"{target} was written or edited by something else: move it, or choose another --out."
            )

    def write(self, name: str, fill: Callable[[Path], object]) -> None:
        """Let `fill` write a scratch file, then move it into place in one step."""
        with self._turn:
            scratch, target = self.books / "partial", self.path / name
            fill(scratch)
            self.check_ours(name)
            self.written.add(written := checksum(scratch))
            with self._journal.open("a") as journal:
                journal.write(f"\n{written}")
            target.parent.mkdir(exist_ok=True)
            scratch.replace(target)

    def save(self, run: Run, record: Record, notebook: str | None) -> None:
        """Keep a run that has ended. Its record goes last, so a run with a record is whole."""
        (self.books / f"run-{run.name}.json").unlink(missing_ok=True)
        if notebook is not None:
            self.write(notebook_name(run), lambda path: path.write_text(notebook, encoding="utf-8"))
        self.note(f"run-{run.name}", record | {"state": run.state})

    def record(self, run: Run) -> Record:
        """How the run last ended, stale or not; empty if it never did or its notebook is gone."""
        record = self.recall(f"run-{run.name}") or {}
        return (
            {} if record.get("status") == "ok" and not (self.path / notebook_name(run)).exists() else record
        )

    def note(self, name: str, value: Any) -> None:
        """Keep JSON data in the bookkeeping."""
        scratch = self.books / f"{name}.partial"
        scratch.write_text(json.dumps(value))
        scratch.replace(self.books / f"{name}.json")

    def recall(self, name: str) -> Any:
        """What was noted under `name`, or None."""
        try:
            return json.loads((self.books / f"{name}.json").read_bytes())
        except (FileNotFoundError, ValueError):  # a power cut can leave a file empty
            return None


@contextmanager
def claimed(out: Path, sweep: Sweep, runs: list[Run]) -> Iterator[Folder]:
    """The output folder, held for this sweep and this process alone."""
    try:
        lock = FileLock(out / ".nlpca-batch" / "lock").acquire(blocking=False)
    except Timeout:
        raise ValueError(f"Another nlpca batch is writing to {out}.") from None
    with lock:
        folder = Folder(out)
        identity = {
            "file": os.path.relpath(sweep.path.resolve(), out.resolve()),
            "notebook": sweep.notebook.name,
            "runs": digest([[run.parameters, run.files] for run in runs]),
        }
        # A sweep file may be edited in place, or moved unchanged; anything else is another sweep.
        owner = (folder.written and folder.recall("sweep")) or identity
        same = {key for key in identity if owner[key] == identity[key]}
        if not (same >= {"notebook", "file"} or same >= {"notebook", "runs"}):
            raise ValueError(
                f"{out} holds another sweep ({owner['file']}, of {owner['notebook']}): choose another --out."
            )
        folder.note("sweep", identity)
        yield folder
