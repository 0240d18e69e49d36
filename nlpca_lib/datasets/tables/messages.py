"""The reader's options, and the wording that its notes and errors share."""

import json
from collections.abc import Sequence

import numpy as np

MAX_LISTED = 12
Names = list[str]


def as_list(given: object) -> Names:
    """An option's values, of which one may be given alone."""
    return list(map(str, np.array(given, object).flat))


def option(name: str, values: Names) -> str:
    """A parameter and its values, to be typed as they stand."""
    return f"`{name}={json.dumps(values, ensure_ascii=False)}`"


def listed(items: Sequence) -> str:
    """The first few items, and the number of the rest."""
    rest = f" and {len(items) - MAX_LISTED:,} more" if len(items) > MAX_LISTED else ""
    return ", ".join(map(repr, items[:MAX_LISTED])) + rest


def counted(count: int, noun: str) -> str:
    """A count and its noun: "1 row", or "1,200 rows"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def rows_named(numbers: np.ndarray) -> str:
    """Rows by their numbers: "row 4", or "rows 4, 7"."""
    return ("row " if len(numbers) == 1 else "rows ") + listed(numbers.tolist())


def refuse(problems: list) -> None:
    """Raise one error with a line for each problem, if there is any."""
    if problems:
        raise ValueError("\n".join(problems))
