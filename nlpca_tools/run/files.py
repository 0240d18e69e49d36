"""Writing results: no file is half written, no edited file is lost, and text stays text."""

import re
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, TypeAlias
from uuid import uuid4

from filelock import FileLock, Timeout

from .digests import checksum

if TYPE_CHECKING:
    import pandas as pd

Content: TypeAlias = "str | bytes | pd.DataFrame"

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


class Output:
    """A command's folder, in which it replaces only files that are exactly as it wrote them.

    Any other file that is in the way moves to a new folder, kept-1 or the next.
    A journal in the hidden folder `books` has the checksum and the name of every file written.
    """

    def __init__(self, path: Path, books: str = ".nlpca") -> None:
        self.path, self.books = path, path / books
        self._journal = self.books / "written"
        self._turn = threading.Lock()
        self._kept: Path | None = None
        self._read_journal()

    @contextmanager
    def locked(self, command: str) -> Iterator[None]:
        """Hold the folder for this process alone."""
        self.books.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.books / "lock").acquire(blocking=False)
        except Timeout:
            raise ValueError(f"Another {command} is writing to {self.path}.") from None
        with lock:
            self._read_journal()
            yield

    def is_edited(self, name: str) -> bool:
        """Whether the name is taken by anything but a file as we wrote it."""
        target = self.path / name
        return target.exists() and (target.is_dir() or checksum(target) not in self.written)

    def write(self, files: Mapping[str, Content]) -> None:
        """Write these files, after setting aside any that was edited."""
        contents = {name: as_bytes(content) for name, content in files.items()}
        with self._turn:
            checksums = {name: checksum(data) for name, data in contents.items()}
            self.latest |= checksums
            self.written.update(checksums.values())  # a file that says the same already is not in the way
            self._set_aside(list(filter(self.is_edited, contents)))
            self.books.mkdir(parents=True, exist_ok=True)
            # The journal goes first, so that a crash cannot leave a file of ours that it does not list.
            with self._journal.open("a", encoding="utf-8") as journal:
                journal.writelines(f"\n{sha} {name}" for name, sha in checksums.items())
            for name, data in contents.items():
                write_file(self.path / name, data)

    def is_current(self, name: str, content: Content) -> bool:
        """Whether we last wrote this very content here. The file may have been edited since."""
        return self.latest.get(name) == checksum(as_bytes(content)) and (self.path / name).exists()

    def remove(self, names: Iterable[str]) -> None:
        """Delete those of these files that are as we wrote them."""
        for name in names:
            if not self.is_edited(name):
                (self.path / name).unlink(missing_ok=True)

    def _set_aside(self, edited: list[str]) -> None:
        """Move these files to a new folder, and say where."""
        for name in edited:
            if self._kept is None or (self._kept / name).exists():
                folders = (self.path / f"kept-{number}" for number in count(1))
                self._kept = next(folder for folder in folders if not folder.exists())
            (self._kept / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).replace(self._kept / name)
        if edited:
            print(
                f"Kept in {self._kept}, in case of edits: {shorten(', '.join(edited), 200)}", file=sys.stderr
            )

    def _read_journal(self) -> None:
        lines = self._journal.read_text(encoding="utf-8").split("\n") if self._journal.exists() else []
        entries = [line.partition(" ") for line in lines if line]
        self.written = {sha for sha, _, _ in entries}
        self.latest = {name: sha for sha, _, name in entries if name}


def write_file(path: Path, content: Content) -> None:
    """Write a file whole, replacing any earlier one in a single step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, so that the move is one atomic rename on one file system.
    partial = path.with_name(f".partial-{uuid4().hex[:12]}")
    try:
        partial.write_bytes(as_bytes(content))
        partial.replace(path)
    except PermissionError:  # on Windows, a file that is open in Excel cannot be replaced
        raise PermissionError(
            f"Cannot write {path}: close it if it is open, or check the folder's rights."
        ) from None
    finally:
        partial.unlink(missing_ok=True)


def as_bytes(content: Content, separator: str = ",") -> bytes:
    """Text as UTF-8, and a frame as a CSV for spreadsheets, without its index."""
    if isinstance(content, bytes):
        return content
    if isinstance(content, str):
        return content.encode()
    guarded = content.copy()
    for position, (_, column) in enumerate(content.items()):
        if column.dtype.kind not in "biuf":
            guarded.isetitem(position, column.map(as_cell))
    # With CRLF line ends, a cell that holds either character is quoted. Excel needs the byte-order mark.
    text = guarded.rename(columns=as_cell).to_csv(index=False, sep=separator, lineterminator="\r\n")
    return text.encode("utf-8-sig")


def as_cell(value: object) -> object:
    """A value for a spreadsheet, with an apostrophe before text that it would run as a formula."""
    runs = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if runs else value
