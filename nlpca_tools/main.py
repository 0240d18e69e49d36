"""The ``nlpca`` command.

A subcommand names its function by an import path, so that help and mistakes answer at once. Its options are
that function's arguments.
"""

import argparse
import io
import signal
import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from nlpca_lib import paths

from .analyse.arguments import add_command as add_analyse
from .batch.arguments import add_command as add_batch
from .book.arguments import add_command as add_paper
from .course.arguments import add_command as add_course
from .run.lab import add_command as add_lab

_EXTRAS = {"distributed": "cluster", "nbgrader": "course", "nh3": "course"}


def main(argv: list[str] | None = None) -> int:
    """Run a subcommand and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows' code page lacks most letters of most names
        sys.stdout.reconfigure(errors="backslashreplace")
    options = _parse(sys.argv[1:] if argv is None else argv)
    # Both signals clean up as Ctrl-C does. A script's background job starts with SIGINT ignored.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        if options["out"].resolve().is_relative_to(Path(paths.__file__).resolve().parent):
            raise ValueError(f"{options['out']} is inside the nlpca_lib package: choose another folder.")
        resolve_name(options.pop("run"))(**options)
    except (ValueError, OSError) as error:
        return _fail(error)
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        extra = _EXTRAS[error.name]
        return _fail(f"This needs {error.name}: install nlpca-paper with its extra, as in '.[{extra}]'.")
    except KeyboardInterrupt:
        return _fail("Interrupted.", status=130)
    return 0


def _parse(words: list[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser(
        prog="nlpca", description="An executable paper on nonlinear PCA and statistical neural networks."
    )
    commands = parser.add_subparsers(required=True)
    for add_command in (add_paper, add_lab, add_analyse, add_batch, add_course):
        add_command(commands)
    if words[:1] != ["lab"]:
        return vars(parser.parse_args(words))
    known, unknown = parser.parse_known_args(words)
    if unknown and parser.parse_args(words[: words.index(unknown[0])]).out != known.out:
        parser.error("give DIR before JupyterLab's options, as in: nlpca lab notebooks --port 9000")
    return vars(known) | {"jupyter_options": unknown}


def _fail(message: object, status: int = 1) -> int:
    print(f"nlpca: {message}", file=sys.stderr)
    return status
