"""Time the grading of one class: `python -m benchmarks.course [--students 30] [--assignment 3_nlpca]`."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from nlpca_lib.commands.course.assignments import read_assignments


def main() -> None:
    assignments = read_assignments()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--assignment", choices=assignments, default="3_nlpca")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for student in range(options.students):
            folder = Path(scratch, "submitted", f"student {student}", options.assignment)
            folder.mkdir(parents=True)
            shutil.copy(assignments[options.assignment].path, folder)
        command = [Path(sys.executable).with_name("nlpca"), "course", "grade", "submitted", "--out", "graded"]
        start = time.perf_counter()
        subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
        elapsed, used = time.perf_counter() - start, os.times()
        print(pd.read_csv(Path(scratch, "graded", "grades.csv")).value_counts(["status", "auto_score"]))
    print(f"{elapsed:.0f} s elapsed, {used.children_user + used.children_system:.0f} s of processor time")


if __name__ == "__main__":
    main()
