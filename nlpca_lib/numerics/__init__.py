"""Distances, kernels and solvers: every trick for speed in the kernel methods and the map. Also processes.

`python -m benchmarks tricks` times each trick of arithmetic beside the plain way.
"""
