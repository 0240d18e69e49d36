"""Lists of references, made from the one bibliography in data/references.yml."""

from functools import cache

import yaml

from ..parameters import unknown_name
from ..paths import DATA
from .text import say

_FORMS = {  # of the fields that an entry may have, in their order
    "authors": "{authors}",
    "year": " ({year})",
    "title": ', "{title}"',
    "venue": ", *{venue}*",
    "doi": ", [doi:{doi}](<https://doi.org/{doi}>)",
}


def references(*keys: str, **noted: str) -> None:
    """Show a list of works from the bibliography, in the order of their keys.

    Parameters
    ----------
    *keys : str
        Keys of ``data/references.yml``.
    **noted : str
        More keys, each with a note that follows its entry, such as ``landi="Section 3.4."``.
    """
    notes = dict.fromkeys(keys, "") | noted
    say("\n".join(f"- {reference(key)} {notes[key]}".rstrip() for key in sorted(notes)))


def reference(key: str) -> str:
    """One work of the bibliography, as a line of Markdown."""
    if key not in _works():
        raise ValueError(unknown_name("reference", key, list(_works())))
    work = _works()[key]
    parts = [form.format(**work) for field, form in _FORMS.items() if field in work]
    return "".join(parts) + "."


@cache
def _works() -> dict[str, dict]:
    return yaml.safe_load((DATA / "references.yml").read_bytes())
