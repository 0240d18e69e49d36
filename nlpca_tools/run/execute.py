"""The one function that runs a notebook."""

import json
import os
import time
from pathlib import Path
from typing import Any

import nbformat
from nbclient.output_widget import OutputWidget
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import NotebookExecutionManager
from papermill.exceptions import PapermillExecutionError
from papermill.execute import raise_for_execution_errors, remove_error_markers
from papermill.iorw import load_notebook_node
from papermill.parameterize import parameterize_notebook
from papermill.translators import translate_parameters
from tqdm import tqdm

from nlpca_lib.parameters import check_values, declared_parameters
from nlpca_lib.progress import KEY as PROGRESS_KEY

from .chapters import DEFAULT_TIMEOUT, read_notebook
from .files import write_file
from .kernel import PATIENCE, SILENT, running_kernel
from .parallel import Cancelled

# Cells differ too much to predict the time left.
_BAR = {"bar_format": "{l_bar}{bar}| {n}/{total} cells [{elapsed}{postfix}]", "mininterval": 1, "miniters": 0}


class NotebookError(ValueError):
    """A notebook stopped early. The message names the notebook, the cell and the cause.

    Attributes
    ----------
    ename, evalue : str
        The kind of exception, and its message.
    executed : NotebookNode
        The notebook as far as it ran.
    """

    def __init__(self, message: str, executed: NotebookNode, ename: str, evalue: str) -> None:
        super().__init__(f"{message}: {ename}: {' '.join(evalue.split())}".removesuffix(": "))
        self.executed, self.ename, self.evalue = executed, ename, evalue


class _QuietOutput(OutputWidget):
    """Keeps what an Output widget shows. nbclient's own tells the kernel, which now and then stalls a run."""

    def sync_state(self) -> None:
        self.executor.widget_state[self.comm_id]["outputs"] = self.outputs


class _Client(PapermillNotebookClient):
    """Shows on the progress bar what a long cell announces."""

    def process_message(self, msg: dict[str, Any], *args: Any) -> NotebookNode | None:
        if self.nb_man.pbar:
            text = msg["content"].get("metadata", {}).get(PROGRESS_KEY, "")
            self.nb_man.pbar.set_postfix_str(text, refresh=bool(text))
        return super().process_message(msg, *args)


def execute(
    notebook: Path,
    output: Path | None,
    parameters: dict[str, Any] | None = None,
    *,
    cwd: Path | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    env: dict[str, str] | None = None,
    progress: bool = False,
    cancelled: Cancelled = lambda: False,
    content: dict[str, Any] | None = None,
    abrupt: bool = False,
) -> NotebookNode:
    """Run a notebook through papermill in a fresh kernel of this Python, on one BLAS thread.

    Several threads may call this at once.

    Parameters
    ----------
    notebook : Path
    output : Path or None
        Where the executed notebook is written, whole and once, whether or not it succeeds.
    parameters : dict, optional
        Checked against the parameters cell before the kernel starts. Paths arrive as text.
    cwd : Path, optional
        The kernel's working directory.
    timeout : float
        Seconds allowed for the whole notebook.
    env : dict, optional
        Environment variables to add.
    progress : bool
        Show a bar over the cells.
    cancelled : callable
        Polled while the notebook runs; the kernel is killed once it returns true.
    content : dict, optional
        The notebook's JSON, if it was read earlier or on another machine.
    abrupt : bool
        Kill the kernel at the end. One that has started processes takes seconds to exit by itself.

    Returns
    -------
    NotebookNode
        The executed notebook.

    Raises
    ------
    NotebookError
        If a cell fails, the kernel dies or the time runs out.
    """
    executed = _prepare(notebook, content or read_notebook(notebook), parameters or {})
    manager = NotebookExecutionManager(executed, progress_bar=False, autosave_cell_every=0)
    client = _Client(
        manager, log=SILENT, startup_timeout=PATIENCE, iopub_timeout=PATIENCE, record_timing=False
    )
    client.shutdown_kernel = "immediate" if abrupt else "graceful"
    client.widget_registry["@jupyter-widgets/output"]["OutputModel"] = _QuietOutput
    deadline = time.monotonic() + timeout

    def must_end() -> bool:
        if manager.pbar:
            manager.pbar.update(0)  # keeps the clock running through a long cell
        return cancelled() or time.monotonic() > deadline

    try:
        manager.notebook_start()
        try:
            with running_kernel(client, cwd, env or {}, must_end):
                if progress:
                    manager.pbar = tqdm(desc=notebook.stem, total=len(executed.cells), leave=False, **_BAR)
                client.execute(cleanup_kc=True)
        finally:
            manager.notebook_complete()
            _hide_folders(executed, cwd or Path())
        raise_for_execution_errors(executed, None)
        return executed
    except PapermillExecutionError as error:
        count, source, cause = error.exec_count, error.source, (error.ename, error.evalue)
    except (RuntimeError, TimeoutError) as error:  # the kernel has died, or was killed
        started = [cell.source for cell in executed.cells if cell.metadata.papermill["start_time"]]
        count, source = client.code_cells_executed, "".join(started[-1:])
        cause = (type(error).__name__, str(error))
        if time.monotonic() > deadline:
            cause = ("TimeoutError", f"the time limit of {timeout:g} s ran out")
    finally:
        if output:
            write_file(output, nbformat.writes(executed) + "\n")
    first_line = source.strip().partition("\n")[0][:60]
    place = f"in cell [{count}] ({first_line})" if count else "before its first cell"
    raise NotebookError(f"{notebook.name} failed {place}", executed, *cause)


def _prepare(notebook: Path, content: dict[str, Any], parameters: dict[str, Any]) -> NotebookNode:
    """The notebook with its checked parameters injected."""
    executed = remove_error_markers(load_notebook_node(nbformat.v4.to_notebook(content)))
    executed.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    # papermill writes any type that JSON lacks as a string, so tuples and NumPy values are converted first.
    values = json.loads(json.dumps(parameters, default=_plain))
    try:
        check_values(values, declared_parameters(executed))
    except ValueError as error:
        raise ValueError(f"{notebook.name}: {error}") from None
    return parameterize_notebook(executed, values) if values else executed


def _hide_folders(executed: NotebookNode, cwd: Path) -> None:
    """If a cell is tagged "hide-folders", keep only the name of each file: a folder can name a person."""
    tagged = {tag: cell for cell in executed.cells for tag in cell.metadata.get("tags", [])}
    if {"hide-folders", "injected-parameters"} <= tagged.keys():
        values = executed.metadata.papermill["parameters"]
        for name, value in values.items():
            # pathlib's own forms of these calls raise on text that cannot be a path.
            if isinstance(value, str) and os.path.exists(cwd / os.path.expanduser(value)):  # noqa: PTH110, PTH111
                values[name] = Path(value).name
        tagged["injected-parameters"].source = translate_parameters("python3", "python", values)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)
