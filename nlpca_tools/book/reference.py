"""The API reference: its page, and a Sphinx extension that tidies the docstrings for it."""

import inspect
import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

import nlpca_lib

_IMPORT = re.compile(r"^from (nlpca_lib\.[\w.]+) import ([\w, ]+)$", re.MULTILINE)
# Code is matched first, so that only a bar or a trailing underscore outside it is captured.
_MARKUP = re.compile(r"^\s*(?:>>>|\.\.\.) .*|``.*?``|`.*?`|\\.|(\||(?<=[^\W_])_\b)")


def write_reference(page: Path, manual: Path) -> None:
    """Write the page of the public names: those of `nlpca_lib`, and those that the manual imports."""
    modules = {"nlpca_lib": set(nlpca_lib.__all__)}  # type: ignore[attr-defined]
    for text in (each.read_text(encoding="utf-8") for each in manual.glob("*.md")):
        for module, names in _IMPORT.findall(text):
            modules.setdefault(module, set()).update(set(re.findall(r"\w+", names)) - modules["nlpca_lib"])
    sections = [
        f"{module}\n{'-' * len(module)}\n\n.. automodule:: {module}\n   :members: {', '.join(sorted(names))}"
        for module, names in sorted(modules.items())
        if names
    ]
    page.write_text("\n\n".join(["API reference\n=============", *sections]) + "\n", encoding="utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("autodoc-skip-member", _skip_filler)
    app.connect("autodoc-process-docstring", _escape_prose, priority=600)  # after napoleon
    app.connect("doctree-read", _index_parameters)
    return {"parallel_read_safe": True}


def _index_parameters(app: Sphinx, page: nodes.document) -> None:
    """Give each parameter an anchor and an entry in the search, which then leads to its definition."""
    for name in page.findall(addnodes.literal_strong):
        owner = name.parent
        while not isinstance(owner, addnodes.desc):
            owner = owner.parent
        anchor = f"{owner[0]['ids'][0]}.{name.astext()}"
        name.parent["ids"].append(anchor)
        app.env.domains.python_domain.note_object(anchor, "parameter", anchor)


def _skip_filler(app: Sphinx, kind: str, name: str, member: Any, *_: object) -> bool | None:
    """Leave out scikit-learn's plumbing, and the fields of a named tuple."""
    inherited = (getattr(member, "__module__", None) or "").startswith("sklearn")
    return True if inherited or (inspect.getdoc(member) or "").startswith("Alias for field") else None


def _escape_prose(app: Sphinx, kind: str, name: str, member: Any, options: Any, lines: list[str]) -> None:
    """In our docstrings |x| is a length and sigma_ a name, not a substitution and a link."""
    lines[:] = [_MARKUP.sub(lambda found: "\\" + found[1] if found[1] else found[0], line) for line in lines]
