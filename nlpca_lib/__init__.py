"""Nonlinear PCA, kernel reductions, statistical networks and Kohonen maps, from their equations."""

import lazy_loader

__version__ = "0.3.1"

# The public names are listed in __init__.pyi and load on first use, so that `nlpca --help` starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
