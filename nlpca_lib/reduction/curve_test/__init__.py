"""The test for a curve, which chapter 10 teaches. Start at `nonlinearity`.

`NLPCA.fit` runs a quicker test of its own, in nlpca/curvature.py.
"""
