"""Start a notebook's kernel in this Python, and make sure that it ends."""

import logging
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.utils import ensure_event_loop
from nbclient import NotebookClient

from nlpca_lib.numerics.workers import ONE_THREAD

from . import watchdog
from .parallel import Cancelled

_POLL_SECONDS = 0.1
# It is passed as text, because a sandbox does not show this package.
_LAUNCHER = Path(__file__).with_name("launcher.py").read_text(encoding="utf-8")
PATIENCE = 300  # seconds for a kernel to start, or to deliver a cell's output, on a busy machine
SILENT = logging.Logger(__name__, logging.CRITICAL)  # failures are raised or reported, and so not logged


@contextmanager
def running_kernel(
    client: NotebookClient, cwd: Path | None, env: dict[str, str], must_end: Cancelled
) -> Iterator[None]:
    """Give `client` a kernel, which is killed when `must_end()` turns true or this process dies."""
    environment = os.environ | ONE_THREAD | env
    environment.pop("MPLBACKEND", None)  # a backend chosen for scripts would hide every figure
    ensure_event_loop(prefer_selector_loop=True)  # ZeroMQ warns about the default loop of Windows
    with tempfile.TemporaryDirectory(prefix="nlpca-", ignore_cleanup_errors=True) as folder:
        manager = client.km = _manager(folder)
        # What the kernel prints reaches the notebook as well; its own notices would break the progress bar.
        client.start_new_kernel(
            cwd=cwd, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        pid = manager.provisioner.pid  # type: ignore[union-attr]
        command = [sys.executable, "-I", watchdog.__file__, str(pid), folder]
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as guard:
            finished = threading.Event()

            def watch() -> None:
                while not finished.wait(_POLL_SECONDS) and not must_end():
                    pass
                guard.communicate()

            watcher = threading.Thread(target=watch, daemon=True)
            watcher.start()
            try:
                yield
            finally:
                finished.set()
                watcher.join()


def _manager(folder: str) -> AsyncKernelManager:
    """A manager that ignores installed kernels, so that the notebook runs in the caller's environment."""
    manager = AsyncKernelManager(
        kernel_name="python3",
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
        connection_file=f"{folder}/kernel.json",
    )
    manager.kernel_spec.argv = [sys.executable, "-c", _LAUNCHER, "-f", "{connection_file}"]  # type: ignore[union-attr]
    # Kernels that start together can pick the same TCP port; sockets in a private folder cannot clash.
    if sys.platform != "win32":
        manager.transport, manager.ip = "ipc", f"{folder}/k"
    return manager
