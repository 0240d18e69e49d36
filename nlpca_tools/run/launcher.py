"""A script that starts ipykernel, less some chores that take a fifth of a short run."""

import atexit
import gc
import sys

if __name__ == "__main__":
    sys.path = list(filter(None, sys.path))  # no file of the user's may shadow what the kernel imports
    # Nobody can attach a debugger, and `%run other.ipynb` checks no IRI: see nlpca_tools/__init__.py.
    sys.modules["debugpy"] = sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    gc.set_threshold(10_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # or Python would search all of its modules for cycles as it exits

    from ipykernel.kernelapp import launch_new_instance

    launch_new_instance()
