"""Reading a table from a file as people save it."""

from .new import NewRows
from .table import Table, inspect_table, read_table

__all__ = ["NewRows", "Table", "inspect_table", "read_table"]
