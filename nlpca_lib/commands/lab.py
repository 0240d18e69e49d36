"""``nlpca lab``: open a copy of the chapters in JupyterLab."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from .. import paths
from .chapters import chapters


def copy_chapters(folder: Path) -> list[Path]:
    """Copy the chapters and example sweeps that `folder` lacks, and return the copies."""
    copies = []
    for source in [*chapters(), *sorted(paths.NOTEBOOKS.glob("sweeps/*.yml"))]:
        target = folder / source.relative_to(paths.NOTEBOOKS)
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
            copies.append(target)
    return copies


def lab(folder: Path, options: Sequence[str] = (), start: bool = True) -> None:
    """Copy the chapters to `folder`, keeping what is there, and become JupyterLab with the given options."""
    copies = copy_chapters(folder)
    print(f"Copied {len(copies)} files to {folder}; files already there are unchanged.", flush=True)
    if start:
        os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # or a user's own "python3" kernel could be chosen
        command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder.resolve()}", *options]
        os.execv(sys.executable, command)
