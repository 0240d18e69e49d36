"""Gather the book's sources in a scratch folder and run Sphinx on them."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat.v4 import new_markdown_cell

from nlpca_lib.paths import DOCS

from ..run.chapters import OVERVIEW
from ..run.files import Output, write_file
from .chapters import chapter_page
from .contents import TITLE, parts
from .reference import write_reference

_CONFIGURATION = Path(__file__).parent
ARTICLE = "article.pdf"


def build_book(executed: list[Path], out: Path) -> Path:
    """Build the HTML book in ``out/html`` from the executed chapters, and return its front page.

    An earlier book is replaced once the new one is complete, and any file edited in it is set aside.
    """
    output = Output(out)
    with TemporaryDirectory(prefix="nlpca-") as scratch:
        built = run_sphinx(executed, Path(scratch), "html")
        paths = (path for path in built.rglob("*") if path.is_file())
        files = {f"html/{path.relative_to(built).as_posix()}": path.read_bytes() for path in paths}
    earlier = {name for name in output.latest if name.startswith("html/")}
    output.remove(earlier - files.keys())
    output.write(files)
    return out / "html/index.html"


def run_sphinx(executed: list[Path], scratch: Path, builder: str) -> Path:
    """Build the book inside `scratch`, with warnings as errors, and return the folder that holds it."""
    source, built = scratch.resolve() / "source", scratch.resolve() / "built"
    _write_sources(executed, source, built, single=builder == "singlehtml")
    options = ["--quiet", "--fail-on-warning", "--no-color", "--jobs", "auto", "--builder", builder]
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


def _write_sources(executed: list[Path], source: Path, built: Path, single: bool) -> None:
    pages = {path.stem: chapter_page(path, built) for path in executed}
    front = None if single else pages.pop(OVERVIEW, None)
    shutil.copytree(DOCS, source / "docs")
    write_reference(source / "api.rst", DOCS)
    contents = parts([*pages, *(f"docs/{page.stem}" for page in DOCS.glob("*.md")), "api"])

    if front:  # the margin has the contents
        if (article := executed[0].with_name(ARTICLE)).exists():
            shutil.copy(article, built)
            link = f'<a type="application/pdf" href="{ARTICLE}">Read the findings as an article (PDF)</a>'
            front.cells.insert(1, new_markdown_cell(f'<p class="download">{link}</p>'))
        front.cells.insert(1, new_markdown_cell(_toctrees(contents, ":hidden:")))
        pages["index"] = front
    else:
        blocks = [f"# {TITLE}", _printed(contents) if single else "", _toctrees(contents, ":maxdepth: 1")]
        write_file(source / "index.md", "\n\n".join(blocks))
    for name, page in pages.items():
        nbformat.write(page, source / f"{name}.ipynb")


def _toctrees(contents: dict[str, list[str]], option: str) -> str:
    return "\n\n".join(
        "\n".join(["```{toctree}", f":caption: {part}", option, "", *names, "```"])
        for part, names in contents.items()
    )


def _printed(contents: dict[str, list[str]]) -> str:
    """The single page replaces each toctree by its pages, so it needs a list of contents of its own."""
    lists = [
        "\n".join([f"**{part}**", "", *(f"- {{doc}}`{name}`" for name in names), ""])
        for part, names in contents.items()
    ]
    return "\n".join(["```{container} printed-contents", *lists, "```"])
