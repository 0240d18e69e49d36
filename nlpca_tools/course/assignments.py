"""Read the source notebooks, and make the student copies with nbgrader's preprocessors."""

import copy
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.nbgraderformat.common import SchemaMismatchError, ValidationError

from nlpca_lib import paths

from ..run.chapters import read_notebook
from ..run.kernel import SILENT
from .archives import files_in, text_of

OWN_SOURCE = "released_with_source"  # in the metadata of copies made from an instructor's own notebooks
MARKERS = re.compile(r".*(?:BEGIN|END) (?:SOLUTION|HIDDEN TESTS|MARK SCHEME).*")
_BUILT_IN = paths.NOTEBOOKS / "assignments"
_STUB = {"# YOUR CODE HERE", "raise NotImplementedError()", "YOUR ANSWER HERE", ""}
_MIN_SECRET_LETTERS = 16  # a shorter solution, such as "return x", is in many an innocent file
_MAX_SEARCHED_BYTES = 20 * 2**20  # a larger file is data
_RELEASE = (
    preprocessors.ClearOutput,
    preprocessors.CheckCellMetadata,
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
)
# What one cell may use. The first is nbgrader's limit, but in processor time: a busy machine costs no marks.
LIMITS = {"cpu_seconds": 30, "wall_seconds": 120, "memory_gb": 2}


@dataclass
class Assignment:
    """A source notebook, with its solutions and hidden tests, and the copy that students get."""

    name: str
    path: Path
    source: NotebookNode
    released: NotebookNode
    limits: dict[str, float]
    max_score: float
    is_built_in: bool
    support: dict[str, bytes]  # the files that go beside the notebook, by their names there
    held_back: dict[str, bytes]  # those that would, if they held no solution


Course = dict[str, Assignment]  # by name
Cells = list[NotebookNode]


def read_assignments(source: Path | None = None) -> Course:
    """Every notebook with marks in a folder of sources, by name."""
    folder = source or _BUILT_IN
    notebooks = [_read_assignment(path) for path in sorted(folder.glob("*.ipynb"))]
    if not notebooks:
        raise ValueError(f"There is no notebook in {folder}. Each assignment is one file, NAME.ipynb.")
    marked = [each for each in notebooks if any(map(is_marked, each.source.cells))]
    assignments = {each.name: each for each in marked or notebooks}

    # As in nbgrader, what lies beside the notebooks goes with them, but not a release or a class's work.
    files = files_in(folder)
    private = {name.split("/")[0] for name in files if name.endswith((".ipynb", "/marks.csv"))}
    private |= assignments.keys()
    shared = {name: path.read_bytes() for name, path in files.items() if name.split("/")[0] not in private}
    for each in notebooks:
        if each.name not in assignments:
            shared[each.path.name] = nbformat.writes(each.released).encode()

    secrets = {secret for each in notebooks for secret in _secrets(each)}
    for each in assignments.values():
        own = {name: path.read_bytes() for name, path in files_in(folder / each.name).items()}
        for name, content in (shared | own).items():
            text = _letters(text_of(name, content[:_MAX_SEARCHED_BYTES]))
            is_secret = any(secret in text for secret in secrets)
            (each.held_back if is_secret else each.support)[name] = content
    return assignments


def grade_id(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def is_marked(cell: NotebookNode) -> bool:
    return utils.is_grade(cell) or utils.is_task(cell)


def is_test(cell: NotebookNode) -> bool:
    return utils.is_grade(cell) and not utils.is_solution(cell)


def lines_of(text: str) -> set[str]:
    """The lines that say something, whatever their spacing."""
    return {" ".join(line.split()) for line in text.splitlines()} - _STUB


def without(text: str, given: str) -> str:
    """A text without the lines that it shares with another."""
    known = lines_of(given)
    return "\n".join(line for line in text.splitlines() if not lines_of(line) & known)


def whole_text(cells: Cells) -> str:
    return "\n".join(cell.source for cell in cells)


def _read_assignment(path: Path) -> Assignment:
    source = nbformat.v4.to_notebook(read_notebook(path))
    text = whole_text(source.cells)
    if any("checksum" in cell.metadata.get("nbgrader", {}) for cell in source.cells) and not MARKERS.search(
        text
    ):
        raise ValueError(f"{path} is a student copy. Give the source notebook, which holds the tests.")
    if re.search(r"(?m)^\s*#+ *(HASHED )?AUTOTEST", text):
        raise ValueError(f"{path} uses AUTOTEST. Give the copy that nbgrader writes to source_with_tests.")
    if (language := source.metadata.get("kernelspec", {}).get("language", "python")).lower() != "python":
        raise ValueError(f"{path} is in {language}, and only Python can be graded.")
    limits = LIMITS | source.metadata.get("limits", {})
    if len(limits) > len(LIMITS) or not all(type(n) in (int, float) and n > 0 for n in limits.values()):
        raise ValueError(f"{path}: the limits are positive numbers called {', '.join(LIMITS)}.")

    released = copy.deepcopy(source)
    try:
        for step in _RELEASE:
            released, _ = step(log=SILENT).preprocess(released, {})
    except (RuntimeError, ValidationError, SchemaMismatchError) as error:
        cause = " ".join(str(error.__context__ or error).split())[:200]
        raise ValueError(f"{path} cannot be released: {cause}") from None
    released.metadata.pop("widgets", None)  # saved widgets can hold the solutions' output
    is_built_in = path.parent.samefile(_BUILT_IN)
    if not is_built_in:
        released.metadata[OWN_SOURCE] = True
    max_score = sum(cell.metadata.nbgrader.points for cell in source.cells if is_marked(cell))
    return Assignment(path.stem, path, source, released, limits, max_score, is_built_in, {}, {})


def _secrets(assignment: Assignment) -> set[str]:
    """The letters of whatever gives a solution away: nbgrader's markers, and what the release takes out."""
    given = _letters(whole_text(assignment.released.cells))
    found = set()
    for cell, released in zip(assignment.source.cells, assignment.released.cells, strict=True):
        solved = MARKERS.sub("", cell.source)
        found |= {_letters(solved), _letters(without(solved, released.source))}
    found = {each for each in found if len(each) >= _MIN_SECRET_LETTERS and each not in given}
    return found | {"BEGINSOLUTION", "BEGINHIDDENTESTS", "BEGINMARKSCHEME"}


def _letters(text: str) -> str:
    """What is left of a text in any export of it."""
    return re.sub(r"[\W_]+", "", text)
