"""``nlpca batch`` beside a shell loop over papermill, on short runs where start-up is most of the cost."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from nlpca_lib.results import recorded

from .harness import Comparison, Growth

RUNS = 20
CELLS = [
    """\
import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from nlpca_lib.display import explore, start_chapter
from nlpca_lib.results import record
start_chapter()
values = np.random.default_rng(seed).normal(size=100)""",
    """\
def draw(bins):
    figure, ax = plt.subplots()
    ax.hist(values, bins)
    return figure

explore(draw, "A sample.", bins=[5, 10, 20])""",
    "ipywidgets.VBox([ipywidgets.IntSlider(seed), ipywidgets.Image()])",
    'record("results", pd.DataFrame({"mean": [values.mean()]}))',
]


def write_sweep(folder: Path, runs: int) -> None:
    """A short notebook with a figure and widgets, and a sweep over its seed."""
    cells = [new_code_cell("seed = 0", metadata={"tags": ["parameters"]}), *map(new_code_cell, CELLS)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "short.ipynb")
    (folder / "short.yml").write_text(f"notebook: short.ipynb\ngrid: {{seed: range({runs})}}\n")


def in_shell(line: str, folder: str) -> Path:
    """Run a line with this environment's programs; return the new folder that it knows as $OUT."""
    out = mkdtemp(dir=folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"OUT": out, "PATH": path}
    subprocess.run(line, shell=True, check=True, capture_output=True, cwd=folder, env=environment)
    return Path(out)


def comparisons() -> Iterator[Comparison]:
    loop = f'for seed in $(seq 0 {RUNS - 1}); do papermill short.ipynb "$OUT/$seed.ipynb" -p seed $seed; done'
    with TemporaryDirectory() as folder:
        write_sweep(Path(folder), RUNS)
        yield Comparison(
            work=f"nlpca batch, {RUNS} short runs, two jobs",
            ours=lambda: in_shell('nlpca batch short.yml --out "$OUT" --jobs 2', folder),
            peer="a shell loop over papermill",
            theirs=lambda: in_shell(loop, folder),
            measure="sum of the runs' results, the same",
            quality=lambda out: sum(recorded(run)["results"]["mean"].sum() for run in out.rglob("*.ipynb")),
            equal=lambda ours, theirs: abs(ours - theirs) < 1e-12,
            target=1.7,
        )


def growth() -> Iterator[Growth]:
    yield from ()  # a sweep's time is its number of runs
