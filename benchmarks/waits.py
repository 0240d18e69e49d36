"""What a user waits for, each timed once in a new process."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from .harness import Row, duration

# Each runs in the project's root. The first word is a program of this environment; OUT is an empty folder.
COMMANDS = [
    ["python", "-c", "import nlpca_lib"],
    ["python", "-c", "from nlpca_lib import NLPCA"],
    ["nlpca", "--help"],
    ["nlpca", "batch", "notebooks/sweeps/small.yml", "--out", "OUT"],
    ["nlpca", "paper", "--out", "OUT"],
]


def wait_for(command: list[str]) -> Row:
    program, *arguments = command
    with TemporaryDirectory() as out:
        words = [str(Path(sys.executable).with_name(program)), *(w.replace("OUT", out) for w in arguments)]
        start = time.perf_counter()
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL, cwd=Path(__file__).parents[1])
        seconds = time.perf_counter() - start
    return {"Command": f"`{subprocess.list2cmdline(command)}`", "Wait": duration(seconds)}
