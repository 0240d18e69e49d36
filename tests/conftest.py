import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import matplotlib
import pytest
from filelock import FileLock

matplotlib.use("agg")  # on a machine with a screen, pyplot would open a window for each figure

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=sys.platform == "win32" and "WINEPREFIX" in os.environ)
def no_processor_clock(monkeypatch):
    """Wine gives the caller's processor time for any process, so only the wall clock limits a cell."""
    monkeypatch.setattr("psutil.Process.cpu_times", lambda process: (0.0, 0.0))


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The programs' folder of a new environment with the wheel and no extra. It needs the package index."""
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:  # the workers share one environment
        folder = folder.parent
    programs = folder / "env/bin"

    def uv(*words):
        subprocess.run([Path(sys.executable).with_name("uv"), "--quiet", *words], cwd=ROOT, check=True)

    with FileLock(folder / "env.lock"):
        if not (programs / "nlpca").exists():
            uv("build", "--wheel", "--out-dir", folder)
            uv("venv", "--python", sys.executable, programs.parent)
            wheel = next(folder.glob("*.whl"))
            uv("pip", "install", "--python", programs / "python", "--constraint", "constraints.txt", wheel)
            lend_bytecode(next(programs.parent.glob("lib/*/site-packages")))
    return programs


def lend_bytecode(packages):
    """Spare a new environment the compiling. Python ignores any copy that does not fit its source."""
    ours = Path(sysconfig.get_path("purelib"))
    for folder in [Path(folder) for folder, _, _ in os.walk(packages)]:
        if (compiled := ours / folder.relative_to(packages) / "__pycache__").is_dir():
            shutil.copytree(compiled, folder / "__pycache__", dirs_exist_ok=True)


@pytest.fixture(scope="session")
def without_manual(tmp_path_factory):
    """A context in which a book has one-line pages for the manual and the API, which take most of a build."""
    manual = tmp_path_factory.mktemp("manual")
    (manual / "running.md").write_text("# Running")

    @contextmanager
    def patched():
        with mock.patch.multiple(
            "nlpca_tools.book.site", DOCS=manual, write_reference=lambda page, _: page.write_text("API\n===")
        ):
            yield

    return patched
