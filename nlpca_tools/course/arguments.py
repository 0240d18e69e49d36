"""The command line of ``nlpca course``."""

import argparse
from pathlib import Path

from ..run.options import add_jobs, add_out


def add_command(commands: "argparse._SubParsersAction") -> None:
    course = commands.add_parser("course", help="release and grade the assignments")
    steps = course.add_subparsers(required=True)
    release = steps.add_parser("release", help="write the student copies")
    add_out(release, "release", "the student copies")
    release.add_argument("--unchecked", dest="check", action="store_false", help="do not run the solutions")
    release.set_defaults(run="nlpca_tools.course.release:release")
    grade = steps.add_parser("grade", help="grade a class's submissions")
    grade.add_argument(
        "submissions",
        type=Path,
        metavar="SUBMISSIONS",
        help="a download from Canvas, Moodle or Blackboard, or a folder of <student>/<assignment>/",
    )
    add_out(grade, "graded", "grades.csv and the feedback")
    add_jobs(grade)
    grade.add_argument(
        "--gradebook",
        dest="gradebooks",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="the platform's gradebook or grading worksheet, to copy with the marks filled in; repeatable",
    )
    grade.add_argument("--column", metavar="HEADING", help="the gradebook's column for this assignment")
    grade.set_defaults(run="nlpca_tools.course.gradebook:grade")
    for step in (release, grade):
        step.add_argument("--source", type=Path, metavar="DIR", help="your own edited assignments")
        step.add_argument("--no-sandbox", dest="sandbox", action="store_false", help="run with your rights")
