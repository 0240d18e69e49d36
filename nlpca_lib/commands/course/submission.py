"""Find a student's notebook, and repair a copy of it so that it can be graded."""

import copy
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils

from ..chapters import read_notebook
from .assignments import OWN_SOURCE, Assignment, grade_id

_NEW_CELL = {"code": nbformat.v4.new_code_cell, "markdown": nbformat.v4.new_markdown_cell}
Cell = tuple[str | None, str, str]  # grade id, cell type, source


def files_in(folder: Path) -> list[Path]:
    """The files in a folder, without links, caches, and hidden files such as Jupyter's checkpoints."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not path.is_symlink()
        and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
    ]


def read_submission(folder: Path, assignment: Assignment) -> tuple[NotebookNode | None, list[str]]:
    """The repaired notebook, or None if there is nothing to grade, and the problems met on the way."""
    files = files_in(folder)
    paths = [path for path in files if path.suffix.lower() == ".ipynb"]
    if not paths:
        return None, [f"no notebook: found {', '.join(path.name for path in files[:3]) or 'an empty folder'}"]
    stubs = {grade_id(cell): cell.source for cell in assignment.released.cells if utils.is_solution(cell)}
    problems, candidates = [], {}
    for path in paths:
        try:
            submitted = nbformat.v4.to_notebook(read_notebook(path))
            cells = _read_cells(submitted, assignment)
            needs_source = OWN_SOURCE in submitted.metadata and OWN_SOURCE not in assignment.released.metadata
        except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
            problems.append(f"corrupt file: {path.name}")
            continue
        if needs_source:
            problems.append(f"released with --source, but graded without it: {path.name}")
        if any(name in stubs for name, _, _ in cells):
            candidates[path] = cells
        else:
            problems.append(f"wrong notebook: {path.name} has none of this assignment's answer cells")
    if not candidates:
        return None, problems

    def preference(path: Path) -> tuple[int, bool]:
        answered = {name for name, _, text in candidates[path] if name in stubs and text != stubs[name]}
        return len(answered), path.name == assignment.path.name

    chosen = max(candidates, key=preference)
    if len(candidates) > 1:
        problems.append(f"several notebooks: graded {chosen.relative_to(folder).as_posix()}")
    elif chosen.name != assignment.path.name:
        problems.append(f"renamed file: graded {chosen.name}")
    notebook, repairs = _repair(candidates[chosen], assignment)
    return notebook, problems + repairs


def _read_cells(submitted: NotebookNode, assignment: Assignment) -> list[Cell]:
    """Only the text of each cell is taken from a student: points, locks and outputs are not."""
    # Some editors drop a cell's metadata but keep its id.
    known = {cell.get("id"): grade_id(cell) for cell in assignment.released.cells if "id" in cell}
    names = {grade_id(cell) for cell in assignment.released.cells}
    prose = [cell for cell in assignment.released.cells if cell.cell_type == "markdown"]
    written, given = {grade_id(cell) for cell in prose if utils.is_solution(cell)}, {c.source for c in prose}
    cells: list[Cell] = []
    for cell in submitted.cells:
        name = grade_id(cell) or known.get(cell.get("id"))
        text = cell.source.encode(errors="replace").decode()
        added = name is None and cell.get("id") not in known and text not in given
        if added and cell.cell_type != "code" and cells and cells[-1][0] in written:
            # A written answer often goes on, or only begins, in a new cell below the one provided.
            name, kind, start = cells.pop()
            cells.append((name, kind, f"{start}\n\n{text}" if text.strip() else start))
        else:
            cells.append((name if name in names else None, cell.cell_type, text))
    return cells


def _repair(submitted: list[Cell], assignment: Assignment) -> tuple[NotebookNode, list[str]]:
    """The student's cells in their order, with each of the assignment's own cells present exactly once."""
    originals = {name: cell for cell in assignment.released.cells if (name := grade_id(cell))}
    sources = {grade_id(cell): cell.source for cell in assignment.source.cells}
    placed: dict[str, NotebookNode] = {}
    cells, problems = [], []
    for name, kind, text in submitted:
        if name is None:
            cells.append(_NEW_CELL.get(kind, nbformat.v4.new_raw_cell)(text))
            continue
        original = originals[name]
        if kind != original.cell_type:
            problems.append(f"cell made {'code' if kind == 'code' else 'text'}: {name}")
        if name not in placed:
            cells.append(placed.setdefault(name, copy.deepcopy(original)))
            if utils.is_solution(original):
                placed[name].source = text
            elif text.split() not in (original.source.split(), sources[name].split()):
                problems.append(f"read-only cell differs from the release: {name}")
            continue
        problems.append(f"copied cell: {name}")
        if text in (original.source, placed[name].source):
            continue
        if utils.is_solution(original) and placed[name].source == original.source:
            placed[name].source = text
        elif original.cell_type == "code":
            cells.append(_NEW_CELL.get(kind, nbformat.v4.new_raw_cell)(text))
        elif utils.is_solution(original):
            placed[name].source += f"\n\n{text}"

    position = 0
    for name, original in originals.items():
        if name not in placed:
            problems.append(f"deleted cell: {name}")
            cells.insert(position, placed.setdefault(name, copy.deepcopy(original)))
        position = cells.index(placed[name]) + 1
    notebook = nbformat.v4.new_notebook()
    notebook.cells = cells
    return notebook, list(dict.fromkeys(problems))
