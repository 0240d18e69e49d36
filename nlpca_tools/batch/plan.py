"""The runs of a sweep, and everything whose change makes one stale."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import isdir, isfile
from pathlib import Path
from typing import Any

from nlpca_lib import paths
from nlpca_lib.parameters import declared_parameters

from ..run.chapters import chapters, read_notebook
from ..run.digests import checksum, digest, environment, source_digest
from .sweep import Sweep

_HIDDEN = re.compile(r"(^|/)(\.|__pycache__)")
_IMPORT_PATH = re.compile(r"(?P<module>\w{1,60})([.:]\w+)+")  # as mine.Reducer, which mine.py may hold


@dataclass(frozen=True)
class Run:
    """One point of the grid.

    Attributes
    ----------
    name : str
        Names its notebook; it depends on the swept values alone.
    parameters : dict
        The swept values, then the fixed ones.
    files : dict
        The checksum of each file that it reads, by the path that the sweep gives.
    state : dict
        A checksum or version for each thing that its results depend on.
    """

    name: str
    parameters: dict[str, Any]
    files: dict[str, str]
    state: dict[str, str]

    @property
    def notebook(self) -> str:
        """Where its executed notebook is, from the output folder."""
        return f"runs/{self.name}.ipynb"


def plan(sweep: Sweep, out: Path) -> list[Run]:
    """Every run of the sweep, in the grid's order."""

    @functools.cache
    def checksums(name: str) -> dict[str, str]:
        return {file: checksum(sweep.locate(file)) for file in _files(name, sweep, out.resolve())}

    for name in sweep.inputs:
        if not checksums(name):
            raise ValueError(f"{sweep.path}: the input {name!r} names no file beside the sweep file.")
    defaults = {name: each.default for name, each in declared_parameters(sweep.content).items()}
    shared = {"the notebook": digest(_sources(sweep.content)), **environment()}
    if "gather_claims(" in str(_sources(sweep.content)):  # it runs other chapters
        shared["a chapter"] = digest([_sources(read_notebook(chapter)) for chapter in chapters()])
        study = [paths.DATA / "recorded" / name for name in ("study.csv", "reruns.csv")]
        shared["the recorded study"] = source_digest(paths.DATA, study)
    runs = []
    for point in sweep.points():
        parameters = point | sweep.parameters
        values = [value for name, value in (defaults | parameters).items() if name not in sweep.outputs]
        files = {
            file: sha for name in _texts([values, sweep.inputs]) for file, sha in checksums(name).items()
        }
        state = shared | {"a parameter": digest(parameters)} | {f"file {name}": files[name] for name in files}
        runs.append(Run(_name(point), parameters, files, state))
    return runs


def _sources(notebook: dict[str, Any]) -> list[tuple[str, list[str]]]:
    return [("".join(cell["source"]), cell["metadata"].get("tags", [])) for cell in notebook["cells"]]


def _texts(value: Any) -> Iterator[str]:
    """Every string in a parameter's value: any of them may name a file."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _files(name: str, sweep: Sweep, out: Path) -> list[str]:
    """The file called `name`, those in the folder so called, or the local code that it would import."""
    path = sweep.locate(name)
    if isfile(path):  # noqa: PTH113 - Path.is_file raises on a long sentence
        return [name]
    if isdir(path):  # noqa: PTH112
        # "" and "/" are text far more often than data, and a folder that holds the results changes with them.
        if any(each.is_relative_to(path.resolve()) for each in (sweep.folder, out)):
            return []
        inside = (file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file())
        return [(name / file).as_posix() for file in inside if not _HIDDEN.search(file.as_posix())]
    if imported := _IMPORT_PATH.fullmatch(name):
        module = sweep.folder / imported["module"]
        code = [module.with_suffix(".py"), *sorted(module.rglob("*.py"))]
        return [file.relative_to(sweep.folder).as_posix() for file in code if file.is_file()]
    return []


def _name(point: dict[str, Any]) -> str:
    """Readable, safe as a file name, and unique even where the readable part is not."""
    words = "_".join(f"{name}-{point[name]}" for name in sorted(point))
    readable = re.sub(r"[^A-Za-z0-9_.-]+", "-", words)[:60].strip("-") or "defaults"
    return f"{readable}_{digest(point)[:10]}"
