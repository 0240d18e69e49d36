"""The two printable files: the whole book, from its single-page build, and the article."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from nbformat import NotebookNode
from pypdf import PdfReader

from ..run.files import Output
from ..run.notebook_html import cells_as_html
from ..run.pages import render_page
from .browser import print_page
from .site import ARTICLE, run_sphinx

_BOOK = "nlpca-paper.pdf"
# Pictures and notebooks lie in a scratch folder, so a PDF cannot link to them.
_LINK_TO_FILE = re.compile(r' href="(?:figures|notebooks)/[^"]*"')


def build_pdf(executed: list[Path], out: Path) -> Path:
    """Print the executed chapters to ``out/nlpca-paper.pdf``, and return its path."""
    with _scratch_in(out) as scratch:
        page = run_sphinx(executed, Path(scratch), "singlehtml") / "index.html"
        markup = _LINK_TO_FILE.sub("", page.read_text(encoding="utf-8"))
        draft = print_page(markup, page)  # it tells on which page each chapter starts
        markup = markup.replace("</head>", f"<style>{_page_numbers(draft)}</style></head>", 1)
        Output(out).write({_BOOK: print_page(markup, page).read_bytes()})
    return out / _BOOK


def build_article(executed: NotebookNode, out: Path) -> Path:
    """Print the executed article to ``out/article.pdf``, and return its path."""
    first, *cells = executed.cells
    title = first.source.partition("\n")[0].removeprefix("# ")
    markup = render_page("book/article.html", heading=title, body=cells_as_html(cells))
    with _scratch_in(out) as scratch:
        Output(out).write({ARTICLE: print_page(markup, Path(scratch, "article.html")).read_bytes()})
    return out / ARTICLE


def _page_numbers(pdf: Path) -> str:
    """Style rules that give each link to a chapter the number of its page."""
    reader = PdfReader(pdf)
    pages = {
        unquote(name[1:]): (reader.get_destination_page_number(place) or 0) + 1
        for name, place in reader.named_destinations.items()
        if name.startswith("/document-")
    }
    return "".join(f'[href="#{anchor}"] {{ --page: "{page}"; }}' for anchor, page in pages.items())


def _scratch_in(out: Path) -> TemporaryDirectory:
    """A folder for Chromium's files. A confined (snap) browser cannot read the system's /tmp."""
    out.mkdir(parents=True, exist_ok=True)
    return TemporaryDirectory(dir=out, prefix="partial-", ignore_cleanup_errors=True)
