"""Gather the book's sources in a scratch folder and run Sphinx on them."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ...paths import NOTEBOOKS
from .chapters import write_chapter
from .reference import write_reference

_CONFIGURATION = Path(__file__).parent
_MANUAL = NOTEBOOKS.parent / "docs"
_FRONT_PAGE = """\
# Nonlinear PCA and statistical neural networks in medicine

An executable paper. It derives the methods of two biomedical papers, checks each derivation with code, and
runs their experiments again:

- A. Landi, P. Piaggi and G. Pioggia, *Backpropagation-Based Non Linear PCA for Biomedical Applications*.
- G. Bilgin, B. Bolat and T. Yıldırım, *Effects of data reduction methods on the performance of statistical
  neural networks in medical applications*.

Each chapter is a Jupyter notebook, shown here with the figures and numbers that it produced. To change a
chapter and run it again, open it with `nlpca lab`.
"""


def build_book(executed_dir: Path, out: Path) -> Path:
    """Build the HTML book in ``out/html`` from the executed chapters, and return its front page.

    An earlier book is replaced once the new one is complete. A folder that holds anything else is refused.
    """
    book = Path(out) / "html"
    if book.exists() and any(book.iterdir()) and not (book / "_static" / "nlpca.js").is_file():
        raise FileExistsError(f"{book} is not a book that nlpca built. Move it, or choose another --out.")
    book.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=book.parent, prefix=".partial-") as scratch:
        built = run_sphinx(executed_dir, Path(scratch), "html")
        if book.exists():
            book.rename(Path(scratch) / "earlier")
        built.rename(book)
    return book / "index.html"


def run_sphinx(executed_dir: Path, scratch: Path, builder: str) -> Path:
    """Build the book inside `scratch`, with warnings as errors, and return the folder that holds it."""
    source, built = scratch.resolve() / "source", scratch.resolve() / "built"
    _write_sources(Path(executed_dir), source, built / "figures")
    options = ["--quiet", "--fail-on-warning", "--no-color", "--builder", builder]
    folders = ["--conf-dir", _CONFIGURATION, "--doctree-dir", source.with_name("doctrees"), source, built]
    run = subprocess.run(
        [sys.executable, "-m", "sphinx", *options, *map(str, folders)],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if run.returncode:
        raise ValueError(f"The book could not be built:\n{run.stderr.replace(str(source), '').strip()}")
    return built


def _write_sources(executed_dir: Path, source: Path, figures: Path) -> None:
    chapters = sorted(executed_dir.glob("[0-9]*.ipynb"))
    if not chapters:
        raise FileNotFoundError(f"There are no executed chapters in {executed_dir}.")
    source.mkdir()
    figures.mkdir(parents=True)
    for chapter in chapters:
        write_chapter(chapter, source / chapter.name, figures)
    if _MANUAL.is_dir():
        shutil.copytree(_MANUAL, source / "docs")
    parts = {
        "Chapters": [chapter.stem for chapter in chapters],
        "Manual": [f"docs/{page.stem}" for page in sorted(source.glob("docs/*.md"))],
        "API reference": write_reference(source),
    }
    contents = [
        "\n".join(["```{toctree}", f":caption: {caption}", ":maxdepth: 1", "", *pages, "```"])
        for caption, pages in parts.items()
        if pages
    ]
    # The single page replaces each toctree by its pages, so it needs a list of contents of its own.
    links = [f"- {{doc}}`{page}`" for pages in parts.values() for page in pages]
    printed = "\n".join(["```{only} singlehtml", "**Contents**", "", *links, "```"])
    (source / "index.md").write_text("\n\n".join([_FRONT_PAGE, printed, *contents]), encoding="utf-8")
