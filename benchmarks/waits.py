"""One run each. The table is simulated: a hundred jittered copies of `heart`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from nlpca_lib import load_dataset

from .commands import run
from .harness import timed
from .report import durations

COMMANDS = {
    "`from nlpca_lib import NLPCA`": "python -c 'from nlpca_lib import NLPCA'",
    "`nlpca --help`": "nlpca --help",
    "`nlpca paper`": "nlpca paper --out OUT",
    "`nlpca analyse --group none`, 46,200 rows": (
        "nlpca analyse large.csv --label disease --group none --out OUT"
    ),
}


def write_inputs(folder: Path) -> None:
    X, y = load_dataset("heart")
    copies = X.loc[X.index.repeat(100)]
    copies += np.random.default_rng(0).normal(0, X.std() / 2, copies.shape)
    copies.round(3).assign(disease=y).to_csv(folder / "large.csv", index=False)


def figures() -> Iterator[dict[str, str]]:
    with TemporaryDirectory() as scratch:
        write_inputs(Path(scratch))
        for work, command in COMMANDS.items():
            yield {"Work": work, "Time": durations(timed(partial(run, command, Path(scratch)))[1])}
