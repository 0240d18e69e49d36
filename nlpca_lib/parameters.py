"""Read a notebook's parameters cell, and check given values against its names, types and ranges.

papermill only warns of a misspelt name and checks no type, so a mistake would run on the defaults unnoticed.
"""

import ast
import difflib
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

INJECTED_HEADER = "# Parameters\n"  # how papermill starts the cell that it adds
_PAPERMILL_ADVICE = (
    " papermill's -p guesses each type: use -r NAME VALUE for text, True or False for a switch, "
    "and -y 'NAME: [1, 2]' for a list."
)
_RANGE = re.compile(r"\((?:at least (?P<least>-?[\d.,]+)|(?P<low>-?[\d.,]+) to (?P<high>-?[\d.,]+))\)$")
_SEED = f"(0 to {2**32 - 1:,})"  # what NumPy and scikit-learn both take
_ACCEPTED: dict[str, tuple[type, ...]] = {
    "bool": (bool,),
    "int": (int,),
    "float": (int, float),
    "str": (str,),
    "list": (list, tuple),
    "tuple": (list, tuple),  # neither YAML nor papermill has tuples
    "dict": (dict,),
}


@dataclass(frozen=True)
class Parameter:
    """One assignment of a parameters cell.

    Attributes
    ----------
    default : object
        The value assigned, or None if it is not a literal.
    type : str
        Its annotation, or else the type of the default, as Python source.
    description : str
        The comment beside it. It may end with a range, as ``(0 to 0.5)`` or ``(at least 2)``.
    """

    default: Any
    type: str
    description: str

    def accepts(self, value: Any) -> bool:
        """Whether `value` has this parameter's type, or is None as its default is."""
        if value is None and self.default is None:  # papermill cannot read `str | None`, so `str` implies it
            return True
        return _matches(value, ast.parse(self.type, mode="eval").body)


def parse_cell(source: str) -> dict[str, Parameter]:
    """The parameters that the source of a cell assigns, by name."""
    lines = ["" if line.startswith(("%", "!")) else line for line in source.split("\n")]  # IPython's magics
    try:
        statements = ast.parse("\n".join(lines)).body
    except SyntaxError as error:
        raise ValueError(f"Line {error.lineno} of the parameters cell is not Python: {error.msg}.") from None
    parameters = {}
    for statement in statements:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                annotation = None
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                annotation = ast.unparse(statement.annotation)
            case _:
                continue
        try:
            default = ast.literal_eval(value)
        except ValueError:
            default = None
        rest = lines[(statement.end_lineno or 1) - 1].encode()[statement.end_col_offset :].decode()
        parameters[name] = Parameter(default, annotation or _type_of(default), rest.partition("#")[2].strip())
    return parameters


def declared_parameters(notebook: Mapping[str, Any]) -> dict[str, Parameter]:
    """The parameters of a notebook (its parsed JSON); none if no cell is tagged ``parameters``."""
    for cell in notebook["cells"]:
        if "parameters" in cell["metadata"].get("tags", []):
            return parse_cell("".join(cell["source"]))
    return {}


def check_values(values: Mapping[str, Any], declared: Mapping[str, Parameter], advice: str = "") -> None:
    """Raise ValueError for the first name that is not declared, or value of the wrong type or size.

    The `advice` follows the message about a type.
    """
    for name, value in values.items():
        if not declared:
            raise ValueError(f"Cannot set {name!r}: no cell tagged 'parameters' declares any parameter.")
        if name not in declared:
            raise ValueError(unknown_name("parameter", name, list(declared)))
        if not declared[name].accepts(value):
            raise ValueError(
                f"Parameter {name!r} must be {declared[name].type}; got {value!r} ({type(value).__name__})."
                + advice
            )
        _check_range(name, value, declared[name].description)


def _check_range(name: str, value: Any, description: str) -> None:
    """Raise ValueError if the description ends with a range, and a number or a list's item is outside it."""
    stated = _RANGE.search(description)
    if stated is None or value is None:
        return
    least, most = stated["least"] or stated["low"], stated["high"]
    low = float(least.replace(",", ""))
    high = float(most.replace(",", "")) if most else sys.float_info.max
    numbers = value if isinstance(value, list | tuple) else [value]
    if not numbers or not all(isinstance(each, Real) and low <= float(each) <= high for each in numbers):
        allowed = f"from {least} to {most}" if most else f"at least {least}"
        raise ValueError(f"Parameter {name!r} must be {allowed}; got {value!r}.")


def unknown_name(kind: str, name: str, known: list[str]) -> str:
    """The message for a name that is not among those `known`, with the nearest one if it is near."""
    near = difflib.get_close_matches(name.lower(), known, n=1)
    suggestion = f" Did you mean {near[0]!r}?" if near else ""
    return f"Unknown {kind} {name!r}.{suggestion} Choose from: {', '.join(known)}."


def has_reader() -> bool:
    """Whether someone is at the keyboard: papermill, nbconvert and nbval declare that no one can type."""
    kernel = _kernel()
    return kernel is not None and kernel.get_parent()["content"].get("allow_stdin", False)


def _kernel() -> Any:
    from IPython import get_ipython

    return getattr(get_ipython(), "kernel", None)


def check_parameters() -> None:
    """Inside a kernel, check the parameters: those that papermill injected, and those typed by hand."""
    if _kernel() is None:
        return
    values = _kernel().shell.user_ns
    earlier = values["In"][1:-1]
    try:
        if not has_reader():
            _check_injected(earlier, values)
        _check_ranges(earlier, values)
    except ValueError as error:
        sentence = f"ValueError: {error}"
        error._render_traceback_ = lambda: [sentence]  # type: ignore[attr-defined]  # all that IPython shows
        raise


def _check_ranges(sources: list[str], values: Mapping[str, Any]) -> None:
    """Check each value against the comment beside its latest assignment, other than papermill's."""
    latest: dict = {}
    for source in sources:
        if not source.startswith(INJECTED_HEADER):
            with suppress(ValueError):  # a cell that was mistyped
                latest |= parse_cell(source)
    for name, parameter in latest.items():
        _check_range(name, values.get(name), parameter.description)
    _check_range("seed", values.get("seed"), _SEED)


def _check_injected(earlier: list[str], namespace: Mapping[str, Any]) -> None:
    """Check the cell that papermill injected, if it did, against the parameters cell before it."""
    for position, source in enumerate(earlier):
        if source.startswith(INJECTED_HEADER):
            values = {name: namespace[name] for name in parse_cell(source)}
            if position > 0:
                check_values(values, parse_cell(earlier[position - 1]), _PAPERMILL_ADVICE)
            elif len(earlier) > 1 and values.keys() & parse_cell(earlier[1]):
                check_values(values, {})  # with no tagged cell papermill injects on top, and the defaults win


def _type_of(default: Any) -> str:
    """The annotation that a default implies."""
    name = type(default).__name__
    if isinstance(default, list | tuple) and default:
        return f"list[{' | '.join(sorted({_type_of(item) for item in default}))}]"
    return name if name in _ACCEPTED else "object"


def _matches(value: Any, annotation: ast.expr) -> bool:
    """Whether `value` fits an annotation; one that is not understood accepts anything."""
    match annotation:
        case ast.BinOp(left=left, right=right):
            return _matches(value, left) or _matches(value, right)
        case ast.BoolOp(values=options):  # papermill can read `str or list`, and not `str | list`
            return any(_matches(value, option) for option in options)
        case ast.Constant(value=None):
            return value is None
        case ast.Name(id=name) if name in _ACCEPTED:
            return type(value) in _ACCEPTED[name]
        case ast.Subscript(value=ast.Name(id="list"), slice=item):
            return type(value) in _ACCEPTED["list"] and all(_matches(each, item) for each in value)
        case ast.Subscript(value=container):
            return _matches(value, container)
    return True
