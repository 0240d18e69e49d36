"""The options that several subcommands share."""

import argparse
from pathlib import Path


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, got {text!r}")
    return int(text)


def seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 to {2**32 - 1}, got {text!r}")
    return int(text)


def add_out(parser: argparse.ArgumentParser, default: str, holds: str) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=default,
        metavar="DIR",
        help=f"folder for {holds} (default: {default})",
    )


def add_jobs(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument("--jobs", type=count, metavar="N", help="notebooks at once (default: one per core)")
