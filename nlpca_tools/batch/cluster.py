"""Perform runs on a Dask cluster. The notebook and the data go with each task, and results come back."""

import sys
import tempfile
import warnings
from copy import copy
from pathlib import Path
from typing import Any

from distributed import Client, as_completed, get_worker
from tqdm import tqdm

from ..run.digests import environment
from ..run.files import write_file
from .folder import Folder, Record
from .local import failed, perform
from .plan import Run
from .sweep import Sweep

_CONNECT_SECONDS = 10


def run_on_cluster(sweep: Sweep, runs: list[Run], folder: Folder, address: str) -> None:
    """Perform and save the runs. Dask reruns those of a worker that dies."""
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise OSError(f"No Dask scheduler answered at {address} within {_CONNECT_SECONDS} s.") from None
    with client, warnings.catch_warnings():
        if not client.nthreads():
            print("The cluster has no worker yet: waiting for one.", file=sys.stderr)
        # Each file is a task, sent once: data that is scattered instead is lost with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        names = {name for run in runs for name in run.files}
        data = {name: client.submit(bytes, sweep.locate(name).read_bytes()) for name in names}
        shared = client.submit(copy, sweep, pure=False)
        tasks = {
            client.submit(_work, shared, run, {name: data[name] for name in run.files}, pure=False): run
            for run in runs
        }
        for task in tqdm(as_completed(tasks, loop=client.loop), total=len(runs), unit="run"):
            run = tasks.pop(task)
            try:
                record, notebook = task.result()
            except Exception as error:
                record, notebook = failed(error), None
            folder.save(run, record, notebook)
            task.release()


def _work(sweep: Sweep, run: Run, files: dict[str, bytes]) -> tuple[Record, str | None]:
    """On a worker: lay out the run's files in a scratch folder, and perform it there."""
    worker = get_worker()
    key = worker.get_current_task()
    versions = environment()
    for part in ("nlpca_lib", "shipped data"):
        if versions[part] != run.state[part]:
            raise ValueError(
                f"The worker's {part} differs from this machine's: install the same nlpca-paper."
            )

    def cancelled() -> bool:  # the command has gone, so nobody wants the result
        task = worker.state.tasks.get(key)
        return task is None or task.state == "cancelled"

    # Dask clears a worker's own folder after a crash, so no copy of the data is left behind.
    with tempfile.TemporaryDirectory(dir=worker.local_directory) as scratch:
        # Deep enough that a path such as ../data/a.csv stays inside the scratch folder.
        depth = max((Path(name).parts.count("..") for name in files), default=0)
        cwd = Path(scratch).joinpath(*["sweep"] * (depth + 1))
        cwd.mkdir(parents=True)
        for name, content in files.items():
            write_file(cwd / _relative(name), content)
        record, notebook = perform(sweep, _moved(run.parameters, files), cwd, cancelled)
    return record | {"versions": versions}, notebook


def _relative(name: str) -> str:
    """A relative path as it is, and an absolute one moved under the working directory."""
    path = Path(name)
    if path.anchor or name.startswith("~"):
        return str("absolute" / path.relative_to(path.anchor))
    return name


def _moved(value: Any, files: dict[str, bytes]) -> Any:
    """A parameter's value, with any path to files that were sent pointing at the worker's copies."""
    if isinstance(value, list):
        return [_moved(item, files) for item in value]
    if isinstance(value, dict):
        return {key: _moved(item, files) for key, item in value.items()}
    is_path = isinstance(value, str) and value.strip("/")
    if is_path and any(Path(name).is_relative_to(value) for name in files):
        return _relative(value)
    return value
