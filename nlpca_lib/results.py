"""Hand tables from a notebook to whoever ran it, inside the executed notebook itself.

A table rides in the metadata of an empty output, which readers do not see and nbval does not compare.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # a command should start its kernel without waiting for pandas
    import pandas as pd

_KEY = "nlpca_record"
BOOK_SWITCH = "NLPCA_BOOK_FRAMES"  # when this is 1, `explore` hands over every frame of a slider too


def record(name: str, frame: "pd.DataFrame", units: Mapping[str, str] | None = None) -> None:
    """Keep `frame` in the executed notebook under `name`; a later one of the same name replaces it.

    Parameters
    ----------
    name : str
        ``nlpca batch`` gathers the table called "results".
    frame : pandas.DataFrame
        Numbers keep every digit. An index that is named, or is not of whole numbers, becomes columns.
    units : mapping, optional
        The unit of each column whose name does not say it, such as ``{"accuracy": "%"}``, for plots.
    """
    import pandas as pd
    from IPython.display import publish_display_data

    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"record takes a pandas DataFrame; got {type(frame).__name__}.")
    if any(frame.index.names) or not (frame.empty or pd.api.types.is_integer_dtype(frame.index)):
        frame = frame.reset_index()
    if frame.columns.has_duplicates:
        raise ValueError(f"The columns of {name!r} need distinct names; got {list(frame.columns)}.")
    columns = [
        [str(label), str(column.dtype) if column.dtype.kind in "biuf" else None, column.tolist()]
        for label, column in frame.items()
    ]
    # As one string, because a notebook's own JSON has no NaN.
    content = {"name": name, "columns": json.dumps(columns, default=_plain), "units": dict(units or {})}
    publish_display_data({}, {_KEY: content})


def recorded(notebook: Mapping[str, Any] | str | Path) -> dict[str, "pd.DataFrame"]:
    """The tables that an executed notebook recorded, by name. Each has its units in ``attrs["units"]``.

    Parameters
    ----------
    notebook : path or notebook node
        Executed by ``nlpca`` or by plain papermill.
    """
    import pandas as pd

    content = json.loads(Path(notebook).read_bytes()) if isinstance(notebook, str | Path) else notebook
    outputs = (output for cell in content["cells"] for output in cell.get("outputs", []))
    records = (output["metadata"][_KEY] for output in outputs if is_record(output))
    tables = {}
    for each in records:
        columns = {
            label: pd.Series(values, dtype=kind) for label, kind, values in json.loads(each["columns"])
        }
        tables[each["name"]] = pd.DataFrame(columns)
        tables[each["name"]].attrs["units"] = dict(each.get("units", {}))
    return tables


def is_record(output: Mapping[str, Any]) -> bool:
    """Whether a cell's output is a recorded table."""
    return _KEY in output.get("metadata", {})


def _plain(value: Any) -> Any:
    """A JSON value for one that JSON lacks."""
    import pandas as pd

    if hasattr(value, "tolist"):
        return value.tolist()
    return None if value is pd.NA or value is pd.NaT else str(value)
