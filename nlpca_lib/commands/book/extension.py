"""A Sphinx extension that reads links and maths as JupyterLab does, and keeps the reference to our code."""

import posixpath
import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger

# Code is matched first, so that only a bar or a trailing underscore outside it is captured.
_MARKUP = re.compile(r"^\s*(?:>>>|\.\.\.) .*|``.*?``|`.*?`|\\.|(\||(?<=[^\W_])_\b)")


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _read_page)
    app.connect("doctree-resolved", _resolve_links)
    app.connect("autodoc-skip-member", _skip_scikit_learn)
    app.connect("autodoc-process-docstring", _escape_prose, priority=600)  # after napoleon


def _read_page(app: Sphinx, page: nodes.document) -> None:
    for equation in page.findall(nodes.math_block):
        # Sphinx would wrap several lines in a `split` environment, where \tag is an error.
        equation.children = [nodes.Text(rf"\[{equation.astext()}\]")]
        equation["no-wrap"] = equation["nowrap"] = True
    # Chapters are at the top of the book, but their links are written from inside notebooks/.
    folder = posixpath.dirname(app.env.docname) or "notebooks"
    for link in page.findall(nodes.reference):
        address = urlsplit(link.get("refuri", ""))
        if not address.scheme and (address.path or address.fragment):
            path = posixpath.normpath(posixpath.join(folder, unquote(address.path)))
            target = posixpath.splitext(path.removeprefix("notebooks/"))[0]
            link["page"] = target if address.path else app.env.docname
            link["heading"] = unquote(address.fragment)


def _resolve_links(app: Sphinx, page: nodes.document, docname: str) -> None:
    for link in [link for link in page.findall(nodes.reference) if "page" in link]:
        target = link["page"]
        if target not in app.env.found_docs:  # a file of the project that is no part of this book
            link.parent.replace(link, list(link.children))
            continue
        anchors = {
            _letters(entry.astext()): entry["anchorname"]
            for entry in app.env.tocs[target].findall(nodes.reference)
        }
        if link["heading"] and _letters(link["heading"]) not in anchors:
            name = PurePosixPath(target).name
            getLogger(__name__).warning(f"{name} has no heading {link['heading']!r}", location=link)
        # In the single page for printing, many chapters share a heading, so links go to the chapter.
        anchor = anchors.get(_letters(link["heading"]), "") if app.builder.name == "html" else ""
        link["refuri"] = app.builder.get_relative_uri(docname, target) + anchor or "#"
        link["internal"] = True


def _letters(heading: str) -> str:
    """What JupyterLab's and GitHub's anchors for a heading have in common."""
    return "".join(filter(str.isalnum, heading.lower()))


def _skip_scikit_learn(app: Sphinx, kind: str, name: str, member: Any, *_: object) -> bool | None:
    return True if (getattr(member, "__module__", None) or "").startswith("sklearn") else None


def _escape_prose(app: Sphinx, kind: str, name: str, member: Any, options: Any, lines: list[str]) -> None:
    """In our docstrings |x| is a length and sigma_ a name, not a substitution and a link."""
    lines[:] = [_MARKUP.sub(lambda found: "\\" + found[1] if found[1] else found[0], line) for line in lines]
