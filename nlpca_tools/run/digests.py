"""Checksums, by which a command knows that a file was edited or that a stored result is stale."""

import hashlib
import json
import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nlpca_lib import __version__, paths

_PACKAGES = ("numpy", "scipy", "scikit-learn", "pandas", "papermill")


def checksum(content: Path | bytes) -> str:
    """The SHA-256 of a file, or of bytes."""
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: Any) -> str:
    """A short checksum of JSON data."""
    return checksum(json.dumps(value, sort_keys=True).encode())[:16]


def source_digest(root: Path, files: Iterable[Path]) -> str:
    """One checksum for text files under `root`, whichever line ends a clone has given them."""
    return digest({file.relative_to(root).as_posix(): file.read_text("latin-1") for file in files})


def environment() -> dict[str, str]:
    """The versions of Python and the numerical packages, and checksums of this library and its tables."""
    package, recorded = Path(paths.__file__).parent, paths.DATA / "recorded"
    report = Path(__file__).parents[1] / "analyse"  # the chapter on your own data imports it
    code = [*package.rglob("*.py"), *report.glob("*.*"), *report.glob("templates/*")]
    # Recorded results are what sweeps produce, so a sweep that reads one lists it under `inputs`.
    tables = (file for file in paths.DATA.rglob("*.csv") if not file.is_relative_to(recorded))
    return {
        "python": platform.python_version(),
        "nlpca-paper": __version__,
        **{name: version(name) for name in _PACKAGES},
        "nlpca_lib": source_digest(package.parent, code),  # the version alone misses an edit in a checkout
        "shipped data": source_digest(paths.DATA, [*tables, paths.DATA / "catalogue.yml"]),
    }
