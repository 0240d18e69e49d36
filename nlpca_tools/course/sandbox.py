"""Run a kernel under bubblewrap. It sees Python, the system's programs and its own folder, and no network."""

import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib.font_manager  # makes the list of fonts, which each kernel would otherwise make again

from nlpca_lib import __path__, paths

Box = list[str]  # what goes before a kernel's command: nothing, if there is no sandbox

# With JPY_PARENT_PID a kernel would leave at once, on finding that it has another parent.
_BUBBLEWRAP = """bwrap --unshare-all --cap-drop ALL --proc /proc --remount-ro /proc --dev /dev
{tmpfs} /dev/shm --remount-ro /dev {tmpfs} /tmp --setenv HOME /tmp --unsetenv JPY_PARENT_PID"""
TMPFS_BYTES = 2**29  # such a folder lies in memory, and counts towards no process's limit
_SYSTEM = "/usr /bin /lib /lib64 /etc/alternatives /etc/fonts /etc/hosts /etc/ld.so.cache /etc/passwd"


def find_sandbox(private: list[Path]) -> Box:
    """A box that shows what Python needs and nothing `private`. Says so if there can be none."""
    private = [path.resolve() for path in private]
    shown = [*map(Path, [*_SYSTEM.split(), sys.prefix, sys.base_prefix, *__path__]), paths.DATA]
    for library in map(Path, sys.path[1:]):  # the first is only where the command started
        holds_private = any(path.is_relative_to(library) for path in private)
        if not library.is_relative_to(sys.prefix) and not holds_private:
            shown.append(library)

    # Bubblewrap has --size from version 0.7, and a box with no limit is better than none.
    tmpfs = f"--size {TMPFS_BYTES} --tmpfs" if "--size" in subprocess.getoutput("bwrap --help") else "--tmpfs"
    # A private place needs covering only if it lies in one that is shown, as a checkout in /usr/src does.
    mounts = {each: ["--ro-bind-try", each, each] for each in shown}
    for each in shown:
        for path in map(Path.resolve, [paths.NOTEBOOKS.parent, each / ".git", *private]):
            if path.exists() and path.is_relative_to(each.resolve()):
                place = each / path.relative_to(each.resolve())
                cover = tmpfs if path.is_dir() else "--ro-bind /dev/null"
                mounts[place] = [*cover.split(), place]
    box = _BUBBLEWRAP.format(tmpfs=tmpfs).split()
    box += [str(word) for place in sorted(mounts) for word in mounts[place]]
    for fonts in Path(matplotlib.get_cachedir()).glob("fontlist*.json"):
        box += ["--ro-bind", str(fonts), f"/tmp/.cache/matplotlib/{fonts.name}"]

    fault = "it needs Linux, with bubblewrap installed."
    if shutil.which("bwrap"):
        tried = subprocess.run(
            [*box, sys.executable, "-c", "import nlpca_lib"], capture_output=True, text=True
        )
        if not tried.returncode:
            return box
        fault = " ".join(tried.stderr.split())
    print(f"There is no sandbox, so the notebooks run with all your rights: {fault}")
    return []
