"""``nlpca lab``: open a copy of the chapters in JupyterLab."""

import argparse
import os
from pathlib import Path

from nlpca_lib import paths

from .chapters import OVERVIEW, chapters


def add_command(commands: "argparse._SubParsersAction") -> None:
    parser = commands.add_parser(
        "lab", help="open the chapters in JupyterLab", epilog="Other options, after DIR, go to JupyterLab."
    )
    parser.add_argument(
        "out",
        nargs="?",
        type=Path,
        default="notebooks",
        metavar="DIR",
        help="folder for your copy of the chapters; edits there are kept (default: notebooks)",
    )
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    parser.set_defaults(run="nlpca_tools.run.lab:lab")


def lab(out: Path, copy_only: bool, jupyter_options: list[str]) -> None:
    """Copy the chapters to `out`, keeping what is there, and run JupyterLab there with these options."""
    root, overview, hidden = out.resolve(), f"{OVERVIEW}.ipynb", []
    if root == paths.NOTEBOOKS.resolve():  # a checkout, whose manual lies beside the chapters
        root, overview = root.parent, f"{root.name}/{overview}"
        hidden = ["assignments", "__pycache__"]  # the assignments' sources hold their solutions
    else:
        _copy_chapters(out)
    if copy_only:
        return
    from jupyterlab.labapp import LabApp

    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # or a user's own "python3" kernel could be chosen
    ours = [f"--ServerApp.root_dir={root}", f"--LabApp.default_url=/lab/tree/{overview}"]
    ours += [f"--ContentsManager.hide_globs={name}" for name in hidden]
    given = {option.partition("=")[0] for option in jupyter_options}
    LabApp.launch_instance([each for each in ours if each.partition("=")[0] not in given] + jupyter_options)


def _copy_chapters(out: Path) -> None:
    """Copy the chapters, the example sweeps and the manual that `out` lacks."""
    folders = {paths.NOTEBOOKS: out, paths.NOTEBOOKS / "sweeps": out / "sweeps", paths.DOCS: out / "docs"}
    copied = 0
    for source in [*chapters(), *paths.NOTEBOOKS.glob("sweeps/*.*"), *paths.DOCS.glob("*.*")]:
        target = folders[source.parent] / source.name
        if not target.exists():
            # JupyterLab opens nothing outside its folder, so the manual moves into it.
            content = source.read_bytes().replace(b"../docs/", b"docs/").replace(b"](../notebooks/", b"](../")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
            copied += 1
    print(f"Copied {copied} files to {out}; files already there are unchanged.", flush=True)
