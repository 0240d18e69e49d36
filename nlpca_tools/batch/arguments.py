"""The command line of ``nlpca batch``."""

import argparse
from pathlib import Path

from ..run.chapters import DEFAULT_TIMEOUT
from ..run.options import add_jobs, add_out


def add_command(commands: "argparse._SubParsersAction") -> None:
    batch = commands.add_parser("batch", help="run a notebook over a grid of parameters")
    batch.add_argument(
        "sweep_file", type=Path, metavar="SWEEP.yml", help="names a notebook, parameters and a grid"
    )
    add_out(batch, "build/batch", "the runs, their tables and the summary page")
    batch.add_argument(
        "--timeout",
        type=seconds,
        metavar="SECONDS",
        help=f"limit for one run (default: {DEFAULT_TIMEOUT:g})",
    )
    where = batch.add_mutually_exclusive_group()
    add_jobs(where)
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")
    batch.set_defaults(run="nlpca_tools.batch.command:batch")


def seconds(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"expected a positive number of seconds, got {text!r}")
    return float(text)
