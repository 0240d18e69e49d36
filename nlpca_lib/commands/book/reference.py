"""The pages of the API reference, whose text Sphinx takes from the docstrings."""

import pkgutil
from pathlib import Path

import nlpca_lib

_PACKAGE = Path(nlpca_lib.__file__).parent


def write_reference(source: Path) -> list[str]:
    """Write the reference pages into `source`, and return their names in reading order."""
    studies = [f"studies.{module.name}" for module in pkgutil.iter_modules([str(_PACKAGE / "studies")])]
    pages = {
        "api": ("Methods and data", "\n" + _automodule("nlpca_lib")),
        "api-studies": ("Studies", _sections(studies)),
        "api-display": ("Chapter helpers", _sections(["display", "display.diagrams", "results"])),
    }
    for name, (title, body) in pages.items():
        (source / f"{name}.rst").write_text(f"{title}\n{'=' * len(title)}\n{body}", encoding="utf-8")
    return list(pages)


def _sections(modules: list[str]) -> str:
    return "".join(f"\n{name}\n{'-' * len(name)}\n\n{_automodule(f'nlpca_lib.{name}')}" for name in modules)


def _automodule(module: str) -> str:
    return f".. automodule:: {module}\n"
