"""From a file of any format to numbered rows of text."""

import csv
import io
import re
import string
import unicodedata
from codecs import lookup
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from urllib.parse import quote, unquote

import pandas as pd
import pyreadstat
from bs4 import UnicodeDammit
from pandas.io.common import get_handle  # pandas has no public way to open a file of any compression
from python_calamine import SheetMetadata, SheetVisibleEnum, load_workbook

from .messages import counted, listed
from .numbers import NO_ANSWER, first_ambiguous

MAX_TEXT_BYTES = 100_000_000
MAX_WORKBOOK_BYTES = 20_000_000
MAX_ROWS = 250_000
MAX_COLUMNS = 65_000  # room for every human gene
MAX_CELLS = 5_000_000
TOP_ROWS = 60  # rows searched for the separator and the header
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # NFKC would also turn 10² into 102
_OFF_SCALE = f"(?i)missing|no answer|{NO_ANSWER}"

Row = list[str]
Rows = dict[int, Row]  # by row number, as a spreadsheet counts them


def tidy(text: str) -> str:
    """Text with composed accents, ordinary-width letters, single spaces inside and none around."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_FULL_WIDTH)
    return " ".join(text.replace("\0", "").split())


def names_label(label: str, row: Iterable) -> bool:
    """Whether a row holds the label's name, in any letter case."""
    return tidy(label).casefold() in map(str.casefold, filter(None, row))


def numbered(grid: Iterable) -> Rows:
    """The rows that are not empty, as text."""
    rows = (list(map(_text, row)) for row in grid)
    return {number: row for number, row in enumerate(rows, 1) if any(row)}


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return tidy(cell)
    if isinstance(cell, bytes):  # from an ARFF file
        return tidy(unquote(cell))
    text = "" if pd.isna(cell) else str(cell).removesuffix(".0")
    return f"{text}0" if first_ambiguous(text) else text  # a stored 1.234 is no grouped thousand


def read_rows(path: Path, label: str, sheet: str, encoding: str, notes: list[str]) -> tuple[Rows, str]:
    """The rows, and the separator if the file has one. Assumptions go to `notes`."""
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path}.")
    try:
        with get_handle(path.resolve(), "rb", compression="infer", is_text=False) as opened:
            content = opened.handle.read(MAX_TEXT_BYTES + 1)
        is_workbook = content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
        if len(content) > (limit := MAX_WORKBOOK_BYTES if is_workbook else MAX_TEXT_BYTES):
            raise ValueError(f"It has more than the limit of {limit:,} bytes. Take a sample of it.")
        if is_workbook:
            return _read_sheet(content, label, sheet, notes), ""
        if sheet:
            raise ValueError(f"It is not a workbook, so it has no sheet {sheet!r}.")
        if suffix := re.search(r"\.(dta|z?sav)\b", path.name.lower()):
            return _read_labelled(content, suffix[1] == "dta"), ""
        if not content:
            raise ValueError("It is empty.")
        expected = lookup(encoding or "utf-8").name
        decoded = UnicodeDammit(content, user_encodings=[expected, "windows-1252"])
        if not re.match(f"utf|{expected}", found := str(decoded.original_encoding)):
            notes.append(f"The text was read as {found}. If it looks wrong, set `encoding=`.")
        text = str(decoded.unicode_markup)
        return (_read_arff(text), "") if ".arff" in path.name.lower() else _split(text)
    except Exception as error:  # each archive and each format has errors of its own
        raise ValueError(f"Cannot read {path.name}. {tidy(str(error))}") from None


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table that is past the limits."""
    if rows > MAX_ROWS + 1 or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise ValueError(
            f"It has {rows:,} rows of {columns:,} columns, and the limits are {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Take a sample of it."
        )


def _split(text: str) -> tuple[Rows, str]:
    """The rows of a delimited text, and its separator."""
    lines = io.StringIO(text, newline=None).readlines()
    ends = lines[:TOP_ROWS] + lines[-TOP_ROWS:]
    # A comma may be a decimal mark and a space may part words, so they come last and lose a tie.
    separator = max("\t;|, ", key=lambda candidate: _lines_that_agree(ends, candidate))
    if separator == " ":
        lines = [" ".join(line.split()) + "\n" for line in lines]
    check_shape(len(lines), max(line.count(separator) for line in ends))

    # pandas would pad a short row unnoticed, so its own tokeniser, csv, is used directly.
    grid = []
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            for cell in row:
                if "\n" in cell and cell.count(separator) == cell.count("\n") * (len(row) - 1) > 1:
                    raise csv.Error("one joins several rows into a cell")
            grid.append(row)
    except csv.Error as error:
        raise ValueError(
            f"Row {len(grid) + 1} cannot be split; check its quotation marks ({error})."
        ) from None
    return numbered(grid), separator


def _lines_that_agree(lines: list, separator: str) -> float:
    pattern = r"(?<=[^\s,;|])\s+(?=[^\s,;|])" if separator == " " else f"[{separator}]"
    widths = Counter(len(re.findall(pattern, re.sub(r'"[^"]*"', "x", line))) for line in lines)
    del widths[0]
    return max(widths.values(), default=0)


def _read_sheet(content: bytes, label: str, wanted: str, notes: list[str]) -> Rows:
    book = load_workbook(io.BytesIO(content))
    is_excel = b"opendocument" not in content[:100]  # calamine reports merged cells for Excel's formats only
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=is_excel) for name in book.sheet_names}
    if wanted and wanted not in sheets:
        raise ValueError(f"There is no sheet {wanted!r}. The sheets are {listed(book.sheet_names)}.")

    def promise(about: SheetMetadata) -> tuple:
        sheet = sheets[about.name]
        size, top = sheet.height * sheet.width, map(_text, chain(*sheet.to_python(nrows=TOP_ROWS)))
        return about.visible == SheetVisibleEnum.Visible and size > 0, names_label(label, top), size

    sheet = sheets[wanted or max(book.sheets_metadata, key=promise).name]
    if not wanted and (others := len(sheets) - 1):
        notes.append(
            f"The sheet {sheet.name!r} was read, and not the {counted(others, 'other')}; see `sheet=`."
        )
    check_shape(sheet.height, sheet.width)
    grid = sheet.to_python(skip_empty_area=False)
    for (first, left), (last, _) in sheet.merged_cell_ranges if is_excel else []:
        for row in grid[first + 1 : last + 1]:
            row[left : left + 1] = grid[first][left : left + 1]
    return numbered(grid)


def _read_labelled(content: bytes, is_stata: bool) -> Rows:
    """Value labels replace a column's codes if all have one. Otherwise it is a scale, with labelled ends."""
    read = pyreadstat.read_dta if is_stata else pyreadstat.read_sav
    frame, about = read(io.BytesIO(content))
    for name, labels in about.variable_value_labels.items():
        if not frame[name].dropna().isin(labels).all():
            labels = {code: word for code, word in labels.items() if re.fullmatch(_OFF_SCALE, word)}
        frame[name] = frame[name].astype(object).replace(labels)
    return numbered([frame.columns, *frame.to_numpy(object)])


def _read_arff(text: str) -> Rows:
    from scipy.io.arff import loadarff  # slow to import, and seldom needed

    escaped = quote(text, safe=string.printable)  # SciPy takes ASCII only
    records, about = loadarff(io.StringIO(escaped, newline=None))
    return numbered([map(unquote, about.names()), *records])
