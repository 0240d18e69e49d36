"""From the Markdown of a notebook to text that people read as it stands. Nothing here is slow to import."""

import html
import json
import re
import shlex

_MARKUP = re.compile(r"[\\`*\[\]<>$~|&@]|\b_|_\b")


def as_words(markdown: str) -> str:
    """The text that our Markdown shows. A user's own marks are entities there, and so they stay."""
    return html.unescape(re.sub(r"</?span[^>]*>|\*\*|`", "", markdown))


def as_options(message: str) -> str:
    """A message for the command line, where `drop=` is --drop and `group=["a", "b"]` is --group a b."""

    def typed(found: re.Match) -> str:
        values = json.loads(found[2] or "[]")
        return shlex.join(["--" + found[1].replace("_", "-"), *values])

    return re.sub(r'`(\w+)=(\[".*?"\])?`', typed, message)


def escaped(name: object) -> str:
    """A user's words for a Markdown file. Unlike `plain`, it leaves them easy to read and edit there."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(name).split()))
