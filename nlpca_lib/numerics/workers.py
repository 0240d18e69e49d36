"""Share calls between this process and others, which all use one BLAS thread.

A process takes as long to load the library as a small table takes to fit. So this one works too, which in
joblib it would not, and the others stay to serve later callers.
"""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from loky import cpu_count, get_reusable_executor

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_IDLE_SECONDS = 60
_BACKLOG = 2  # calls for each other process: one to work on, and one for when this process is busy


class Workers:
    """This process and ``n_jobs - 1`` others; -1 means one for each core."""

    def __init__(self, n_jobs: int) -> None:
        if n_jobs < 1 and n_jobs != -1:
            raise ValueError(f"The number of jobs must be at least 1, or -1 for every core; got {n_jobs}.")
        self._others = (cpu_count() if n_jobs == -1 else n_jobs) - 1
        self._handed_over: list[Future] = []

    def submit(self, function: Callable, *arguments: Any) -> Future:
        """Hand a call to another process or, if they all have enough to do, make it here and now."""
        self._handed_over = [future for future in self._handed_over if not future.done()]
        if len(self._handed_over) < _BACKLOG * self._others:
            future = self._pool().submit(function, *arguments)
            self._handed_over.append(future)
        else:
            future = Future()
            future.set_result(function(*arguments))
        return future

    def preload(self, module: str) -> None:
        """Have the other processes import a module, and do not wait for them."""
        for _ in range(self._others):
            self.submit(exec, f"import {module}")

    def close(self) -> None:
        """End the other processes now, and not after a minute with nothing to do."""
        if self._others:
            self._pool().shutdown(kill_workers=True)

    def _pool(self) -> Any:
        return get_reusable_executor(self._others, timeout=_IDLE_SECONDS, env=ONE_THREAD)
