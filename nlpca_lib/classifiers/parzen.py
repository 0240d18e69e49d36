"""What the PNN and the GRNN share: a mean of targets under Gaussian windows, and the choice of their width.

Chapter 5 derives it. A PNN is this mean for one-hot targets, Eq. (5.9).
"""

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.checks import is_auto, new_rows
from ..numerics.samples import Examples, search_rows
from ..numerics.windows import window_sums
from .widths import GaussianNetwork, Sigma, as_widths, held_out_groups, length_scales

N_CANDIDATES = 20


class WindowedMean(GaussianNetwork):
    """Base of the networks that output Σ u_i β_i(x) y_i / Σ u_i β_i(x), with the windows β of Eq. (5.1).

    Row i counts for u_i rows, its *sample weight*. That is 1, as in Eq. (5.6), unless the priors differ from
    the table's: then a row of class c weighs n P_c / n_c.
    """

    def _train(self, examples: Examples, groups: ArrayLike | None) -> None:
        """Keep the rows and settle the width, which is all the training there is."""
        X, targets, u = examples
        self.X_ = X.copy()
        self._heights = np.column_stack([u[:, None] * targets, u])  # for the top and the bottom sum
        if is_auto(self.sigma):
            spacing, radius = length_scales(X)
            self.sigmas_ = np.geomspace(2 * radius, min(spacing / 4, radius / 20), N_CANDIDATES)
        else:
            self.sigmas_ = as_widths(self.sigma)

        self.errors_ = np.zeros(len(self.sigmas_))
        if self._searches() and (group := held_out_groups(X, groups)).any():
            rows = search_rows(len(X))  # each is predicted from the rows outside its own group
            outputs = self._means(X[rows], self.sigmas_, (group[rows], group))
            self.errors_ = examples.take(rows).error(outputs)  # Eq. (5.10)
        self._take_best_width()

    def _means(self, queries: np.ndarray, sigmas: np.ndarray, groups: tuple | None = None) -> np.ndarray:
        """The outputs at each width. Dividing last is the same as taking the shares α of Eq. (5.5) first."""
        sums = window_sums(queries, self.X_, self._heights, sigmas, groups)  # Σ_i β_i(x) heights_i
        return sums[..., :-1] / sums[..., -1:]  # Eq. (5.6), and for one-hot targets Eq. (5.9)

    def _outputs(self, queries: np.ndarray) -> np.ndarray:
        return self._means(queries, np.array([self.sigma_]))[0]

    def predict_widths(self, X: ArrayLike, sigmas: Sigma) -> np.ndarray:
        """What ``predict`` would give at each of several widths, stacked along a new first axis."""
        return self._decide(self._means(new_rows(self, X), as_widths(sigmas)))
