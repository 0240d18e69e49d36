"""Grade one submission: it runs as the student saw it, for the feedback, and again with the hidden tests.

Nothing that is printed, drawn or raised in a hidden test is kept, nor anything after one, so the hidden
inputs cannot reach a feedback page, even through an answer that stores them for a later cell to print.
"""

from math import isclose

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from nbgrader.utils import determine_grade, is_solution

from nlpca_lib.exercises import REPORT

from ..run.parallel import Cancelled
from .assignments import Assignment, Cells, Course, grade_id, is_marked, is_test
from .downloads import Submission
from .results import LOOK_ELSEWHERE, Cell, Result
from .running import run
from .sandbox import Box
from .submission import read_work

_BEGIN_MARKING = """\
%env NBGRADER_EXECUTION=autograde
%config InteractiveShell.ast_node_interactivity = "last_expr"
"""
_MAX_CHARACTERS = 10_000


def autograde(submission: Submission, course: Course, box: Box, cancelled: Cancelled) -> Result:
    """Run a submission, and score its test cells by nbgrader's rule."""
    assignment = course[submission.assignment]
    work = read_work(submission.files, assignment, course)
    problems = [*filter(None, [submission.remark]), *work.problems]
    result = Result(submission.student, assignment.name, assignment.max_score, problems, writing=work.writing)
    if not work.cells:
        return result

    given = assignment.support if box else assignment.support | assignment.held_back
    files = given | {name: path.read_bytes() for name, path in work.files.items()}
    # As in nbgrader, a given file replaces the student's, unless it is a stub that they were to finish.
    restored = {
        name: given[name]
        for name in given
        if files[name] != given[name] and b"NotImplementedError" not in given[name]
    }

    # A right answer fails if it lies in such a file, or below its test. So the tests also run after the
    # notebook as the student saw it, and the marker is asked wherever they then give more.
    first = work.cells + _with_hidden_tests(list(filter(is_test, work.cells)), assignment, _BEGIN_MARKING)
    second = _with_hidden_tests(work.cells, assignment, f"%reset -f\n{_BEGIN_MARKING}")
    runs = [(first, files), (second, files | restored)]
    if not given and "exercises.score(" in second[-1].source:  # no state but names, so one kernel will do
        runs = [(first + second, files)]
    executed = []
    for cells, beside in runs:
        done, stopped = run(cells, beside, assignment.limits, box, cancelled)
        executed += done
        problems += stopped
    at_the_end = {grade_id(cell): cell for cell in executed[: len(first)]}
    in_place = {grade_id(cell): cell for cell in executed}
    cause = f"answer in a replaced file ({', '.join(restored)})" if restored else "answer below its test"

    for cell, ran in zip(work.cells, executed, strict=False):
        if cell.cell_type != "code" and not is_marked(cell):
            continue
        name = grade_id(cell) or f"cell {cell.metadata.number}"
        entry = {
            "name": name,
            "source": cell.source,
            "outputs": _outputs(ran),
            "answer": not grade_id(cell) or is_solution(cell),
        }
        if is_marked(cell):
            entry |= {
                "max_points": cell.metadata.nbgrader.points,
                "by_hand": not is_test(cell),
                "note": "",
                "cases": [],
            }
        if is_test(cell):
            entry |= _test_marks(in_place[name])
            if (points := _test_marks(at_the_end[name])["points"]) > entry["points"]:
                entry["doubt"] = f"{cause}, worth {points:g}"
        elif is_marked(cell):
            entry |= {"points": None, "markdown": cell.metadata.get("markdown", "")}
            if cell.metadata.get("blank"):  # it scores 0 only if nothing else could be its answer
                entry |= LOOK_ELSEWHERE if work.writing else {"points": 0, "note": "Not answered."}
        if "doubt" in entry:
            problems.append(f"{entry['doubt']}: {name}")
        if "MemoryError" in str([entry["outputs"], entry.get("cases")]):
            problems.append(f"memory limit (request refused) in {name}")
        result.cells.append(entry)
    result.problems = list(dict.fromkeys(problems))
    return result


def points_lost(name: str, course: Course, box: Box) -> set[str]:
    """The tests in which a source notebook's own solutions lose points."""
    files = {each.path.name: each.path for each in (course[name], *course.values())}  # it may run the others
    graded = autograde(Submission("", name, files), course, box, lambda: False).graded
    return {cell["name"] for cell in graded if not cell["by_hand"] and cell["points"] < cell["max_points"]}


def _with_hidden_tests(cells: Cells, assignment: Assignment, opening: str) -> Cells:
    """The code up to the last test, with each test whole and in its place, as nbgrader runs it."""
    tests = {grade_id(cell): cell.source for cell in assignment.source.cells if is_test(cell)}
    last = max((at for at, cell in enumerate(cells) if is_test(cell)), default=-1)
    return [new_code_cell(opening, metadata={"number": 0})] + [
        new_code_cell(tests.get(grade_id(cell), cell.source), metadata=cell.metadata)
        for cell in cells[: last + 1]
        if cell.cell_type == "code"
    ]


def _test_marks(cell: NotebookNode) -> Cell:
    """The points of an executed test cell, and what the student may know about its cases."""
    reports = [output.data[REPORT]["cases"] for output in cell.outputs if REPORT in output.get("data", {})]
    kinds = {output.output_type for output in cell.outputs}
    if "stopped" in cell.metadata:
        return {"points": 0, "note": f"The hidden tests were stopped: {cell.metadata.stopped}."}
    if "error" in kinds:
        return {"points": 0, "note": "The hidden tests failed, or could not find your function. Does it run?"}
    if cell.execution_count is None or (reports and "execute_result" not in kinds):  # nbgrader would pass it
        return {"points": 0, "note": "The hidden tests did not run to the end."}

    quiet = NotebookNode(cell, outputs=[output for output in cell.outputs if output.get("name") != "stderr"])
    points, worth = determine_grade(quiet)
    if reports:
        if not isclose(total := sum(case["points"] for case in reports[-1]), worth):
            raise ValueError(f"{grade_id(cell)} is worth {worth:g}, but its cases add up to {total:g}")
        return {"points": points, "cases": reports[-1]}
    # nbgrader takes anything on stderr for a failure. That may be a log, but also a report of unittest's.
    if determine_grade(cell)[0] < points:
        return {"points": 0, "doubt": f"warning or log during a test, otherwise worth {points:g}"}
    return {"points": points}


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
