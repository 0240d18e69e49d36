"""``nlpca paper``: run the chapters, then build the book or store their outputs."""

import base64
import sys
import time
from collections.abc import Callable
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from tqdm import tqdm

from nlpca_lib import paths
from nlpca_lib.results import BOOK_SWITCH, recorded

from ..run.chapters import OVERVIEW, chapters, find_chapter, read_notebook
from ..run.execute import NotebookError, execute
from ..run.files import Output, write_file
from ..run.parallel import Cancelled, side_by_side
from ..run.stored import pictures, stored_form, warnings_in
from .browser import find_chromium
from .ledger import claim_chapters, store_claims
from .pdf import build_article, build_pdf
from .site import build_book

LEDGER = "15_what_held_up"  # the overview shows its claims
CLAIMS = "claims.csv"


def paper(
    names: list[str], out: Path, seed: int | None, jobs: int | None, pdf: bool, article: bool, refresh: bool
) -> None:
    """Do what the command's options say, and print the path of the book or PDF."""
    if (article or refresh) and seed is not None:
        raise ValueError("--article and --refresh stand for the default run: leave out --seed.")
    if article and names:
        raise ValueError("--article reports the recorded results and runs no chapter: give it only --out.")
    if article or pdf:
        find_chromium()  # fail before the notebooks run, not after
    selected = set(map(find_chapter, names) if names else chapters())
    if refresh:
        _refresh(selected, jobs)
    elif article:
        print(build_article(execute(paths.NOTEBOOKS / "article.ipynb", None, progress=True), out).resolve())
        if (out / "html").is_dir() and (out / f"{OVERVIEW}.ipynb").exists():
            build_book(_executed_in(out), out)  # so that the front page links to it
    else:
        _run_into(out, selected, seed, jobs)
        print("Building the book", file=sys.stderr)
        build = build_pdf if pdf else build_book
        print(build(_executed_in(out), out).resolve())


def _executed_in(out: Path) -> list[Path]:
    return [out / chapter.name for chapter in chapters() if (out / chapter.name).exists()]


def _run_into(out: Path, selected: set[Path], seed: int | None, jobs: int | None) -> None:
    """Execute these chapters into `out`, with whatever the ledger needs if it is among them."""
    has_ledger = any(chapter.stem == LEDGER for chapter in selected)
    if has_ledger:  # it must come from this very run
        selected = selected.union(claim_chapters())
    for target in (out / chapter.name for chapter in selected):
        if target.exists() and "papermill" not in read_notebook(target)["metadata"]:
            raise ValueError(f"{target} is not the output of a run and would be lost: choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    output = Output(out)

    def run(chapter: Path, cancelled: Cancelled) -> NotebookNode:
        parameters: dict[str, object] = {} if seed is None else {"seed": seed}
        if chapter.stem == LEDGER:
            parameters["runs"] = "."  # relative to `out`, so that the book names no folder
        if chapter.stem == OVERVIEW and has_ledger:
            parameters["claims"] = CLAIMS
        try:
            executed = execute(
                chapter, None, parameters, cwd=out, env={BOOK_SWITCH: "1"}, cancelled=cancelled
            )
        except NotebookError as error:
            output.write({chapter.name: nbformat.writes(error.executed)})  # it holds the traceback
            raise
        output.write({chapter.name: nbformat.writes(executed)})
        if chapter.stem == LEDGER:
            output.write({CLAIMS: recorded(executed)["claims"]})
        return executed

    _run_all(selected, run, jobs)


def _refresh(selected: set[Path], jobs: int | None) -> None:
    """Rewrite the outputs stored in these chapters, and the files made from them."""
    if paths.NOTEBOOKS.is_relative_to(Path(paths.__file__).parent):
        raise ValueError("--refresh rewrites the chapters of a checkout, and this is an installed package.")

    def run(chapter: Path, cancelled: Cancelled) -> NotebookNode:
        before = chapter.read_bytes()
        stills = {BOOK_SWITCH: "0"}
        executed = execute(chapter, None, cwd=chapter.parent, env=stills, cancelled=cancelled)
        if chapter.read_bytes() != before:
            raise ValueError(f"{chapter.name} was edited while it ran, so it is left as it is.")
        write_file(chapter, stored_form(executed))
        if chapter in claim_chapters():
            store_claims(executed, chapter.name)
        if chapter.stem == LEDGER:
            write_file(paths.DATA / "recorded" / CLAIMS, recorded(executed)["claims"])
        for cell in executed.cells:
            if "key-figure" in cell.metadata.get("tags", []):  # the README shows it
                write_file(paths.DOCS / "key-figure.png", base64.b64decode(pictures(cell)[0]))
        return executed

    _run_all(selected, run, jobs)


def _run_all(selected: set[Path], run: Callable[[Path, Cancelled], NotebookNode], jobs: int | None) -> None:
    """Run chapters side by side, each after those that it draws on; the first failure stops them all."""
    claimants = {chapter.stem for chapter in claim_chapters()}
    needs = {LEDGER: claimants, OVERVIEW: {*claimants, LEDGER}}
    unfinished = {chapter.stem for chapter in selected}

    def run_in_turn(chapter: Path, cancelled: Cancelled) -> None:
        while unfinished.intersection(needs.get(chapter.stem, [])):
            if cancelled():
                return
            time.sleep(0.1)
        for warning in warnings_in(run(chapter, cancelled)):
            tqdm.write(f"{chapter.name}, {warning}", file=sys.stderr)
        unfinished.remove(chapter.stem)

    # The claims come first, for the ledger. The rest go backwards, since the experiments take longest.
    order = sorted(selected, key=lambda chapter: (chapter.stem in claimants, chapter), reverse=True)
    side_by_side(run_in_turn, order, jobs, "chapter")
