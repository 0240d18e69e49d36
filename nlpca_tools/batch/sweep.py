"""Read a sweep file, and check it against its notebook before anything runs."""

import glob
import itertools
import json
import math
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from nlpca_lib import paths
from nlpca_lib.parameters import Parameter, check_values, declared_parameters, unknown_name

from ..run.chapters import DEFAULT_TIMEOUT, find_chapter, read_notebook, unnumbered

MAX_RUNS = 20_000
_KEYS = {
    "notebook": (str, "a chapter's name or a path"),
    "parameters": (dict, "a mapping, as in {label: diagnosis}"),
    "grid": (dict, "a mapping of lists, as in {seed: [0, 1]}"),
    "timeout": (int | float, "a positive number of seconds"),
    "inputs": (list, "a list of files"),
    "outputs": (list, "a list of parameter names"),
}
_LAST_FIXED_NUMBER = 8  # later chapters have changed their numbers
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}
_RANGE = re.compile(r"range\(\s*(?:(\d+)\s*,\s*)?(\d+)\s*\)")


@dataclass
class Sweep:
    """A checked sweep file. docs/batch.md describes its keys."""

    path: Path
    folder: Path  # that of the file, in full
    notebook: Path
    content: dict[str, Any]  # the notebook as it was when the sweep was read
    parameters: dict[str, Any]
    grid: dict[str, list[Any]]
    timeout: float
    inputs: list[str]
    outputs: list[str]

    def points(self) -> list[dict[str, Any]]:
        """Every combination of the grid's values; the last name varies fastest."""
        return [dict(zip(self.grid, row, strict=True)) for row in itertools.product(*self.grid.values())]

    def locate(self, name: str) -> Path:
        """The path that `name` means in this sweep file."""
        return self.folder / os.path.expanduser(name)  # noqa: PTH111 - Path.expanduser raises on "~5"


class _Loader(yaml.SafeLoader):
    """YAML without its surprises: 1e-3 is a number; 007, 1_2, no, 1:30 and dates are text; no key repeats."""

    yaml_implicit_resolvers = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for key in keys:
            if keys.count(key) > 1:
                raise yaml.MarkedYAMLError(problem=f"{key!r} is given twice", problem_mark=node.start_mark)
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*(_[0-9]{3})*)",
    "float": r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+|\.inf)|\.nan",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)


def read_sweep(path: Path) -> Sweep:
    """The sweep in a YAML file; a ValueError names the first thing wrong with it."""
    try:
        return _checked(path, yaml.load(path.read_bytes(), _Loader))
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"{path}{line}: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise ValueError(f"{path}: {' '.join(str(error).split())}") from None


def _checked(path: Path, settings: Any) -> Sweep:
    given = settings if isinstance(settings, dict) else {}
    settings = {key: value for key, value in given.items() if value is not None}
    for key, value in settings.items():
        if key not in _KEYS:
            raise ValueError(unknown_name("key", str(key), list(_KEYS)))
        if not isinstance(value, _KEYS[key][0]) or (key == "timeout" and not value > 0):
            raise ValueError(f"{key} must be {_KEYS[key][1]}; got {value!r}.")
    if "notebook" not in settings:
        raise ValueError("a sweep file needs a line such as 'notebook: 08_bilgin'.")

    notebook = _find_notebook(settings["notebook"], path.parent)
    content = read_notebook(notebook)
    declared = declared_parameters(content)
    fixed = {key: _value(key, value, declared) for key, value in settings.get("parameters", {}).items()}
    axes = {key: _axis(key, values, declared) for key, values in settings.get("grid", {}).items()}
    if (count := math.prod(map(len, axes.values()))) > MAX_RUNS:
        raise ValueError(f"the grid has {count:,} runs, and the limit is {MAX_RUNS:,}: split it.")
    grid = {key: [_value(key, value, declared) for value in values] for key, values in axes.items()}
    for key, values in grid.items():
        if key in fixed:
            raise ValueError(f"{key!r} is in both parameters and grid.")
        if len({json.dumps(value) for value in values}) < len(values):
            raise ValueError(f"the grid repeats a value of {key!r}.")
    inputs, outputs = ([str(each) for each in settings.get(key, [])] for key in ("inputs", "outputs"))
    for output in outputs:
        if output not in declared:
            raise ValueError(unknown_name("parameter", output, list(declared)))
    timeout = settings.get("timeout", DEFAULT_TIMEOUT)
    return Sweep(path, path.resolve().parent, notebook, content, fixed, grid, timeout, inputs, outputs)


def _find_notebook(name: str, folder: Path) -> Path:
    """One of our notebooks by its name, or any by its path. A chapter is found whatever its number."""
    if name.endswith(".ipynb"):
        path = folder / Path(name).expanduser()
        renumbered = path.parent.glob(f"[0-9][0-9]_{glob.escape(unnumbered(path.name))}")
        return path if path.exists() else next(renumbered, path)
    if (ours := paths.NOTEBOOKS / f"sweeps/{name}.ipynb").exists():
        return ours
    if name.isdecimal() and int(name) > _LAST_FIXED_NUMBER:
        raise ValueError(f"{name} has been the number of two chapters: write a name, such as fair_test.")
    return find_chapter(name)


def _axis(name: str, values: Any, declared: dict[str, Parameter]) -> list[Any] | range:
    """The values of a swept parameter. If its default is a shipped table, "shipped" stands for them all."""
    if isinstance(values, str) and (bounds := _RANGE.fullmatch(values)):
        values = range(int(bounds[1] or 0), int(bounds[2]))
    if not isinstance(values, list | range) or not values:
        raise ValueError(f"the grid needs a list of values for {name!r}, or range(N); got {values!r}.")
    if isinstance(values, list) and "shipped" in values and name in declared:
        shipped = list(yaml.safe_load((paths.DATA / "catalogue.yml").read_bytes())["tables"])
        if declared[name].default in shipped:
            return [table for value in values for table in (shipped if value == "shipped" else [value])]
    return values


def _value(name: str, value: Any, declared: dict[str, Parameter]) -> Any:
    """A checked value. Whether yes and no are text depends on the parameter."""
    parameter = declared.get(name)
    if parameter and not parameter.accepts(value):
        if parameter.accepts(True) and str(value).lower() in _SWITCHES:
            return _SWITCHES[value.lower()]
        if isinstance(value, int | float) and parameter.accepts(""):
            raise ValueError(f"Parameter {name!r} must be {parameter.type}: if {value} is text, quote it.")
    check_values({str(name): value}, declared)
    return value
