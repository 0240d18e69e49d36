"""Run a submission with nbgrader's executor, under limits on time and memory."""

import ast
import contextlib
import copy
import re
import tempfile
import time
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

import psutil
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from nbformat.v4 import new_notebook
from nbgrader.preprocessors import Execute

from ..run.files import write_file
from ..run.kernel import PATIENCE, SILENT, running_kernel
from ..run.parallel import Cancelled
from .assignments import Cells, grade_id
from .sandbox import Box

_MAX_OUTPUTS = 200
_PASSED_ON = r"PATH|LANG|LC_\w+|LD_LIBRARY_PATH|PYTHON\w+|\w+_THREADS"  # other variables may hold secrets


class _Limited(Execute):
    """nbgrader's executor, which also knows the cell that is running and whether it must be stopped."""

    def __init__(self, cells: Cells, limits: dict[str, float], box: Box) -> None:
        super().__init__(log=SILENT, timeout=None, startup_timeout=PATIENCE, iopub_timeout=PATIENCE)
        self.shutdown_kernel = "immediate"  # an orderly exit would add a seventh to the time
        # A call to exit() then ends its own cell, and not the kernel.
        self.extra_arguments = ["--IPKernelApp.exec_lines=get_ipython().ask_exit = __import__('sys').exit"]
        self.nb, self.limits, self.box = new_notebook(), limits, box
        self.nb.cells = copy.deepcopy(cells)
        self.running: int | None = None  # the cell
        self.clocks: dict = {}  # for each cell, both clocks when it was first seen running
        self.cause = ""

    def start_new_kernel(self, cwd: Path, env: dict[str, str], **options: Any) -> None:
        if self.box:
            own, sockets = str(cwd), str(Path(self.km.connection_file).parent)
            writable = ["--bind", own, own, "--bind", sockets, sockets, "--chdir", own, "--remount-ro", "/"]
            self.km.kernel_spec.argv[:0] = self.box + writable
            env = {name: value for name, value in env.items() if re.fullmatch(_PASSED_ON, name)}
        super().start_new_kernel(cwd=cwd, env=env, **options)

    def on_cell_execute(self, cell: NotebookNode, cell_index: int) -> None:
        self.running = cell_index

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> Any:
        msg["content"].pop("transient", None)  # or a hidden test could write into an earlier, visible cell
        del cell.outputs[_MAX_OUTPUTS:-2]  # the last two are a test's report and its score
        return super().process_message(msg, cell, cell_index)

    def over_limit(self) -> bool:
        if self.running is None:
            return False
        cpu, memory = self._usage()
        cpu_start, wall_start = self.clocks.setdefault(self.running, (cpu, time.monotonic()))
        if memory > self.limits["memory_gb"] * 2**30:
            self.cause = f"memory limit ({self.limits['memory_gb']:g} GB)"
        elif cpu - cpu_start > self.limits["cpu_seconds"]:
            self.cause = f"time limit ({self.limits['cpu_seconds']:g} s; endless loop?)"
        elif time.monotonic() - wall_start > self.limits["wall_seconds"]:
            self.cause = f"time limit ({self.limits['wall_seconds']:g} s of waiting)"
        return bool(self.cause)

    def _usage(self) -> tuple[float, int]:
        """Processor seconds and resident bytes of the kernel and whatever it has started."""
        cpu, memory = 0.0, 0
        with contextlib.suppress(psutil.Error, AttributeError):  # a process can end at any moment
            kernel = psutil.Process(self.km.provisioner.pid)
            for process in (kernel, *kernel.children(recursive=True)):
                cpu += sum(process.cpu_times()[:2])
                memory += process.memory_info().rss
        return cpu, memory


def run(
    cells: Cells, files: dict[str, bytes], limits: dict[str, float], box: Box, cancelled: Cancelled
) -> tuple[Cells, list[str]]:
    """Execute copies of the cells beside `files`, in the sandbox `box` if any, and name the cells stopped.

    A cell that passes a limit or crashes takes its kernel with it. The notebook then starts again with
    only that cell's definitions, so the other cells lose nothing. The cause goes in its metadata.
    """
    cells, problems = copy.deepcopy(cells), []
    # This ends, because a cell that is stopped twice is emptied.
    while not _finishes(client := _Limited(cells, limits, box), files, cancelled):
        if client.running is None:
            raise OSError("the kernel did not start")
        cell, cause = cells[client.running], client.cause or "kernel crash"
        problems.append(f"{cause} in {grade_id(cell) or f'cell {cell.metadata.number}'}")
        # Definitions can hang too, through an import or a default value.
        cell.source = "" if "stopped" in cell.metadata else _definitions(cell.source)
        cell.metadata["stopped"] = cause
    return client.nb.cells, problems


def _finishes(client: _Limited, files: dict[str, bytes], cancelled: Cancelled) -> bool:
    with tempfile.TemporaryDirectory(prefix="nlpca-course-", ignore_cleanup_errors=True) as scratch:
        for name, content in files.items():
            write_file(Path(scratch, name), content)
        try:
            with running_kernel(client, Path(scratch), {}, lambda: cancelled() or client.over_limit()):
                client.execute(cleanup_kc=True)
        except RuntimeError:  # the kernel has died, or was killed
            if cancelled():
                raise CancelledError from None
            return False
    return True


def _definitions(source: str) -> str:
    """The imports, constants, functions and classes of a cell, without the statements that run them."""
    kept = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
    try:
        statements = ast.parse(TransformerManager().transform_cell(source)).body
    except SyntaxError:
        return ""
    return "\n".join(
        ast.unparse(node)
        for node in statements
        if isinstance(node, kept) or (isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant))
    )
