"""The command line of ``nlpca paper``."""

import argparse

from ..run.options import add_jobs, add_out, seed


def add_command(commands: "argparse._SubParsersAction") -> None:
    paper = commands.add_parser("paper", help="run the chapters and build the book")
    paper.add_argument("names", nargs="*", metavar="NAME", help="chapters, as 08_bilgin or 08 (default: all)")
    add_out(paper, "build", "the executed notebooks, claims.csv and the book")
    paper.add_argument("--seed", type=seed, metavar="N", help="the seed of every chapter")
    add_jobs(paper)
    only = paper.add_mutually_exclusive_group()
    only.add_argument("--pdf", action="store_true", help="print the book to one PDF; needs Chrome or Edge")
    only.add_argument("--article", action="store_true", help="write article.pdf, from the recorded results")
    only.add_argument("--refresh", action="store_true", help="rewrite the outputs stored in a checkout")
    paper.set_defaults(run="nlpca_tools.book.paper:paper")
