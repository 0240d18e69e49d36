"""The command line of ``nlpca analyse``."""

import argparse
from pathlib import Path

from ..run.options import add_out, count, seed


def add_command(commands: "argparse._SubParsersAction") -> None:
    analyse = commands.add_parser("analyse", help="report on your own table")
    option = analyse.add_argument
    option("data", type=Path, metavar="FILE", help="a text, Excel, Stata, SPSS or ARFF table")
    option("--label", metavar="COLUMN", help="the class to predict (default: none)")
    option(
        "--new", type=Path, metavar="FILE", help="a second table to predict, and to score if it has the label"
    )
    for name, meaning in [
        ("--drop", "leave a column out; repeatable"),
        ("--keep", "use a column that was taken for an identifier or a date; repeatable"),
    ]:
        option(name, action="append", metavar="COLUMN", help=meaning)
    for name, metavar, meaning in [
        (
            "--group",
            "COLUMN",
            "who a row belongs to: the columns that together name a patient, a part of a code (file:2 is its "
            "second part, sample:-1 all but its last character), or none if each row is a different person",
        ),
        ("--missing", "CODE", "your codes for a missing value, as -1 or smoker=9"),
        ("--adjust", "COLUMN", "covariates to take out of the measurements, as age sex"),
        ("--same-units", "COLUMN", "confirm that a column which has moved far in --new has kept its units"),
    ]:
        option(name, nargs="+", action="extend", metavar=metavar, help=meaning)
    option("--sheet", metavar="NAME", help="the sheet of an Excel file")
    option("--new-sheet", metavar="NAME", help="the sheet of the second table, if it differs")
    option("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, '.' or ','")
    option("--encoding", metavar="NAME", help="the file's text encoding (default: recognised)")
    add_out(analyse, "report", "the report and its tables")
    option("--seed", type=seed, default=0, metavar="N", help="the random seed (default: 0)")
    option("--jobs", type=count, metavar="N", help="cores to use (default: all, up to 4)")
    analyse.set_defaults(run="nlpca_tools.analyse.command:analyse")
