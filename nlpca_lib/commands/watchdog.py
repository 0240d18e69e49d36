"""A script that kills a kernel, and whatever the kernel started, once its standard input closes.

The system closes that pipe even when the command is killed outright. A kernel's own watch on its parent
misses a death during start-up, and cannot run while compiled code holds the interpreter.
"""

import contextlib
import os
import shutil
import signal
import sys

if __name__ == "__main__":
    kernel, folder = int(sys.argv[1]), sys.argv[2]
    sys.stdin.read()
    with contextlib.suppress(OSError):  # it has usually gone already
        if sys.platform == "win32":
            os.kill(kernel, signal.SIGTERM)
        else:
            os.killpg(kernel, signal.SIGKILL)
    shutil.rmtree(folder, ignore_errors=True)
