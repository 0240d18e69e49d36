"""Grade one submission: what the student could see runs first, and the hidden tests after it.

Nothing that is printed, drawn or raised once the hidden tests begin is kept, so their inputs cannot reach a
feedback page, even through an answer that stores them for a later cell to print.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from math import isclose
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.preprocessors import LimitOutput

from ...exercises import REPORT
from .assignments import Assignment, apply, grade_id, is_marked, is_test
from .running import Limits, run
from .submission import read_submission

_BEGIN_MARKING = """\
__import__("os").environ["NBGRADER_EXECUTION"] = "autograde"
get_ipython().ast_node_interactivity = "last_expr"
"""
_MAX_CHARACTERS = 10_000


@dataclass
class Result:
    """What became of a submission, as plain data.

    Each cell has `name`, `source`, `outputs` and `answer`. A graded one also has `max_points`, `by_hand`,
    `points` (None until it is marked) and `cases`.
    """

    student: str
    assignment: str
    max_score: float
    problems: list[str]
    cells: list[dict[str, Any]] = field(default_factory=list)
    digest: str = ""  # of everything that the result depends on


def autograde(folder: Path, assignment: Assignment, limits: Limits, cancelled: Callable[[], bool]) -> Result:
    """Run the submission in `folder`, and score its test cells by nbgrader's rule."""
    notebook, problems = read_submission(folder, assignment)
    result = Result(folder.parent.name, assignment.name, assignment.max_score, problems)
    if notebook is None:
        return result
    visible = list(notebook.cells)
    tests = [_unrun(cell) for cell in assignment.source.cells if is_test(cell)]
    notebook.cells += [nbformat.v4.new_code_cell(_BEGIN_MARKING), *tests]
    executed, stops = run(notebook, [folder, assignment.support], limits, cancelled)
    executed = apply(executed, LimitOutput)
    hidden = {grade_id(cell): cell for cell in executed.cells[len(visible) + 1 :]}

    for number, (cell, ran) in enumerate(zip(visible, executed.cells, strict=False), start=1):
        name = grade_id(cell)
        if cell.cell_type != "code" and not is_marked(cell):
            continue
        entry = {
            "name": name or f"cell {number}",
            "source": cell.source,
            "outputs": _outputs(ran),
            "answer": name is None or utils.is_solution(cell),
        }
        if is_test(cell):
            entry |= _test_marks(hidden[name])
        elif is_marked(cell):
            points = None if utils.is_task(cell) else utils.determine_grade(cell)[0]
            entry |= {"points": points if cell.source.strip() else 0, "cases": []}
            entry["note"] = "Not answered." if entry["points"] == 0 else ""
        if is_marked(cell):
            entry |= {"max_points": cell.metadata.nbgrader.points, "by_hand": not is_test(cell)}
        refused = any(output.get("ename") == "MemoryError" for output in ran.get("outputs", []))
        if refused or any(case["fault"] == "raises MemoryError" for case in entry.get("cases", [])):
            stops.append(f"memory limit (request refused) in {entry['name']}")
        result.cells.append(entry)
    result.problems += dict.fromkeys(stops)
    return result


def _unrun(cell: NotebookNode) -> NotebookNode:
    return nbformat.v4.new_code_cell(
        cell.source, metadata={"nbgrader": copy.deepcopy(cell.metadata.nbgrader)}
    )


def _test_marks(cell: NotebookNode) -> dict[str, Any]:
    """The points of an executed test cell, and what the student may know about its cases."""
    reports = [output.data[REPORT] for output in cell.outputs if REPORT in output.get("data", {})]
    errors = any(output.output_type == "error" for output in cell.outputs)
    # nbgrader gives no marks to a cell that printed a warning, and full marks to one that never ran.
    cell.outputs = [output for output in cell.outputs if output.output_type != "stream"]
    points, note = 0, ""
    if "stopped" in cell.metadata:
        note = f"The hidden tests were stopped: {cell.metadata.stopped}."
    elif cell.execution_count is None or (
        reports and not errors and "execution_count" not in cell.outputs[-1]
    ):
        note = "The hidden tests did not run to the end."
    elif errors:
        note = "The hidden tests failed, or could not find your function. Does its cell run?"
    else:
        worth = cell.metadata.nbgrader.points
        if reports and not isclose(total := sum(case["points"] for case in reports[-1]["cases"]), worth):
            raise ValueError(
                f"test cell {grade_id(cell)} is worth {worth:g}, but its cases add up to {total:g}"
            )
        try:
            points = utils.determine_grade(cell)[0]
        except ValueError as error:
            raise ValueError(f"test cell {grade_id(cell)}: {error}") from None
    return {"points": points, "note": note, "cases": reports[-1]["cases"] if reports and not note else []}


def _outputs(cell: NotebookNode) -> list[dict[str, str]]:
    """A cell's outputs as text and pictures: no markup or script of a student's reaches a page."""
    shown = []
    if "stopped" in cell.metadata:
        shown.append(("error", f"Stopped: {cell.metadata.stopped}. Only this cell's definitions were kept."))
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if output.output_type == "error":
            shown.append(("error", f"{output.ename}: {output.evalue}"[:_MAX_CHARACTERS]))
        elif "image/png" in data:
            shown.append(("png", data["image/png"]))
        else:
            shown.append(("text", str(output.get("text", data.get("text/plain", "")))[:_MAX_CHARACTERS]))
    return [{"kind": kind, "content": content} for kind, content in shown]
