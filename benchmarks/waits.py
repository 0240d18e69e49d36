"""What a user waits for, each timed once in a new process."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import numpy as np

from nlpca_lib import load_dataset
from nlpca_lib.paths import NOTEBOOKS

from .harness import Row, duration

# Each runs in the project's root. TMP is a scratch folder.
COMMANDS = [
    "python -c 'import nlpca_lib'",
    "python -c 'from nlpca_lib import NLPCA'",
    "nlpca --help",
    "nlpca analyse TMP/462_rows.csv --label class --out TMP/small",
    "nlpca analyse TMP/46200_rows.csv --label class --out TMP/large",
    "nlpca batch notebooks/sweeps/small.yml --out TMP/sweep",
    "nlpca course grade TMP/30_students --out TMP/graded",
    "nlpca paper --out TMP/paper",
    "make test",
]
ASSIGNMENT = "3_nlpca"


def write_inputs(folder: Path) -> None:
    """The heart table, a simulated one of a hundred jittered copies of it, and thirty solved submissions."""
    X, y = load_dataset("heart")
    rng = np.random.default_rng(0)
    X.assign(**{"class": y}).to_csv(folder / f"{len(X)}_rows.csv", index=False)
    copies = X.loc[X.index.repeat(100)]
    copies += rng.normal(0, X.std() / 2, copies.shape)
    copies.round(3).assign(**{"class": y}).to_csv(folder / f"{len(copies)}_rows.csv", index=False)
    for student in range(30):
        submission = folder / "30_students" / str(student) / ASSIGNMENT
        submission.mkdir(parents=True)
        shutil.copy(NOTEBOOKS / "assignments" / f"{ASSIGNMENT}.ipynb", submission)


def measure_waits(match: str) -> Iterator[Row]:
    """The wait for each command that contains `match`, and for each chapter of the paper."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with TemporaryDirectory() as scratch:
        write_inputs(Path(scratch))
        for command in (command for command in COMMANDS if match in command):
            words = [word.replace("TMP", scratch) for word in shlex.split(command)]
            start = time.perf_counter()
            subprocess.run(
                words, check=True, stdout=subprocess.DEVNULL, cwd=NOTEBOOKS.parent, env=environment
            )
            name = command.replace("TMP/", "")
            yield {"Command": f"`{name}`", "Wait": duration(time.perf_counter() - start)}
        for chapter in sorted(Path(scratch, "paper").glob("*.ipynb")):
            seconds = nbformat.read(chapter, 4).metadata.papermill.duration
            yield {"Command": f"chapter `{chapter.stem}`", "Wait": duration(seconds)}
