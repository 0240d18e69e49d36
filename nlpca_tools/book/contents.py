"""The book's parts, in reading order."""

import fnmatch
from collections.abc import Iterable

TITLE = "Nonlinear PCA and statistical neural networks in medicine"

# A page goes where the first pattern that fits it stands.
_PARTS = {
    "Overview": "00_*",
    "The methods": "0[1-6]_*",
    "The papers as published": "0[78]_*",
    "Do the claims hold?": "09_* 1[0-5]_*",
    "Using it": "1[67]_*",
    "More chapters": "[0-9]*",
    "Manual: commands": """docs/running docs/analyse docs/files docs/batch docs/teaching docs/platforms
        docs/writing-chapters""",
    "Manual: evidence": "docs/ledger docs/study docs/evaluation docs/open-study docs/data",
    "Manual: library": """docs/nlpca docs/curvature docs/methods docs/som docs/other-software
        docs/performance docs/* api""",
}


def parts(pages: Iterable[str]) -> dict[str, list[str]]:
    """The names of the pages in each part that has any."""
    left = sorted(pages)
    contents: dict[str, list[str]] = {}
    for part, patterns in _PARTS.items():
        for pattern in patterns.split():
            for name in fnmatch.filter(left, pattern):
                contents.setdefault(part, []).append(name)
                left.remove(name)
    return contents
