"""Writing results so that a spreadsheet shows text as text, and no file is ever half written."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files replace those in `folder` only once the block has succeeded."""
    folder.mkdir(parents=True, exist_ok=True)
    # Inside the target, so that each move is one atomic rename on one file system.
    with TemporaryDirectory(dir=folder, prefix=".partial-") as scratch:
        yield Path(scratch)
        for file in sorted(Path(scratch).iterdir()):
            file.replace(folder / file.name)


def write_text(text: str, path: Path) -> None:
    """Write UTF-8 text, replacing any earlier file in one step."""
    with staged(path.parent) as scratch:
        (scratch / path.name).write_text(text, encoding="utf-8", newline="")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a frame without its index, with an apostrophe before text that a spreadsheet would run."""
    guarded = frame.copy()
    for position, (_, column) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(column):
            guarded.isetitem(position, column.map(_as_text))
    # With CRLF line ends, a cell that holds either character is quoted.
    write_text(guarded.rename(columns=_as_text).to_csv(index=False, lineterminator="\r\n"), path)


def _as_text(cell: object) -> object:
    runs = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell
