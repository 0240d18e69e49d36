"""autograded/: one stored result for each student and assignment, made again only when something changes."""

import json
from functools import cache
from pathlib import Path

from ..run.digests import checksum, digest, environment, source_digest
from ..run.files import write_file
from ..run.parallel import Cancelled, side_by_side
from .assignments import Course
from .autograde import autograde, points_lost
from .downloads import Submission
from .results import Result
from .sandbox import Box


def update_store(
    store: Path, submissions: list[Submission], course: Course, box: Box, jobs: int | None
) -> list[Result]:
    """Grade each submission whose stored result no longer holds, and return all of the term's results."""
    code = Path(__file__).parent
    grader = [environment(), source_digest(code, code.glob("*.py")), bool(box)]
    given = {}
    for name, each in course.items():
        files = each.support | each.held_back
        given[name] = [checksum(each.path), *files, *map(checksum, files.values())]

    @cache
    def check_sandbox(name: str) -> None:
        lost = points_lost(name, course, box)
        if lost and lost - points_lost(name, course, []):
            raise ValueError(
                f"The solutions of {name} lose points in the sandbox, and so would every student. It has no "
                "network, and only the files that students get. Add what they need, or use --no-sandbox."
            )
        if lost:
            print(f"Check the marks of {name}: its own solutions lose points in {', '.join(sorted(lost))}.")

    def update(submission: Submission, cancelled: Cancelled) -> None:
        student, name = submission.student, submission.assignment
        path = store / student / f"{name}.json"
        stored = _load(path) if path.exists() else Result(student, name, 0, [])
        # Canvas's own name for a file is in it, so that an old version counts if it is uploaded again.
        upload = digest(sorted((own, file.name, checksum(file)) for own, file in submission.files.items()))
        state = digest([grader, given[name], upload, submission.remark])
        if stored.digest == state:
            return
        if submission.platform and upload in stored.uploads[:-1]:
            print(f"{student!r}, {name}: a later upload counts. To go back to this one, delete {path}")
            return
        if box and not course[name].is_built_in:
            check_sandbox(name)
        try:
            result = autograde(submission, course, box, cancelled)
            result.digest = state
        except (OSError, ValueError) as error:  # with no digest, it is tried again next time
            result = Result(student, name, course[name].max_score, [f"not graded: {error}"])
        result.uploads = list(dict.fromkeys([*stored.uploads, upload]))
        if stored.uploads[-1:] == [upload]:  # the same files hold the same answers, however we read them
            versions = {cell["name"]: stored.version(cell) for cell in stored.graded}
            for cell in result.graded:
                cell["version"] = versions.get(cell["name"])
        # A platform gives only the last attempt. If that has no notebook, the one before it stands.
        if submission.platform and stored.cells and result.digest and not result.cells:
            stored.add_unusable(result)
            result = stored
        write_file(path, json.dumps(vars(result)))

    side_by_side(update, submissions, jobs, "submission")
    return [_load(path) for path in sorted(store.glob("*/*.json"))]


def _load(path: Path) -> Result:
    return Result(**json.loads(path.read_bytes()))
