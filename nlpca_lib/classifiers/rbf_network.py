"""The RBF network: Gaussian units, then a linear layer (Bilgin et al., eq. 1-2; chapter 5)."""

import warnings
from copy import copy
from dataclasses import dataclass
from itertools import islice
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_scalar

from ..numerics.checks import check_not_negative, is_auto, new_rows, require_memory
from ..numerics.gram import solve_centred_kernel
from ..numerics.kernels import gaussian
from ..numerics.landmarks import Landmarks, held_out_outputs
from ..numerics.samples import Examples, search_rows
from ..numerics.threads import one_blas_thread
from .rbf_centres import forward_selection, kmeans_centres
from .targets import ClassTargets, NumericTargets, Priors
from .widths import GaussianNetwork, Sigma, as_widths, held_out_groups, length_scales

CENTRES = ("auto", "exact", "kmeans", "forward")
DEFAULT_CENTRES = 100
AUTO_CENTRES = (500, 1000)  # between these limits, one for every ROWS_PER_CENTRE rows
ROWS_PER_CENTRE = 5
RIDGES = np.logspace(2, -8, 21)
MAX_CANDIDATES = 9


@dataclass(repr=False, eq=False)
class _RBFLayers(GaussianNetwork):
    """What the classifier and the regressor share: the outputs of Eq. (5.7), and their training."""

    centres: str = "auto"
    n_centres: int | None = None
    ridge: float | str = "auto"
    goal: float | None = None
    random_state: int | None = 0

    def _outputs(self, X: np.ndarray) -> np.ndarray:
        return gaussian(self.sigma_).product(X, self.centres_, self.weights_) + self.bias_  # Eq. (5.7)

    def _solve(self, examples: Examples) -> None:
        """Find the heights w and the bias b."""
        kernel = gaussian(self.sigma_)
        if self._exact is None:  # Eq. (5.11)
            self.weights_, self.bias_ = Landmarks(self.centres_, kernel).least_squares(examples, self.ridge_)
        else:  # Eq. (5.8)
            self.weights_, self.bias_, _ = solve_centred_kernel(examples, kernel, self.ridge_)

    @one_blas_thread()
    def _train(self, examples: Examples, groups: ArrayLike | None) -> None:
        """Place the centres, choose the width and the ridge, and solve for the heights."""
        self._check_parameters()
        X, ridges = examples.X, self._ridges()
        searches = self._searches() or len(ridges) > 1
        count = self.n_centres or DEFAULT_CENTRES
        if self.centres == "auto" and not self.n_centres:
            count = int(np.clip(len(X) // ROWS_PER_CENTRE, *AUTO_CENTRES))

        way_out = 'Use fewer centres: centres="kmeans", n_centres=500.'
        self._n_rows, self._exact = len(X), None  # the training rows are kept only if each has a unit
        if self.centres == "exact" or (self.centres == "auto" and len(X) <= count):
            require_memory(len(X), 1, way_out)
            self.centres_ = X.copy()
            self._exact = examples._replace(X=self.centres_)
        else:
            require_memory(min(count, len(X)), 7, way_out)
            if searches or self.centres != "forward":  # in a search, these stand in for the rows to be chosen
                self.centres_ = kmeans_centres(X, count, self.random_state)

        self.sigmas_ = self._widths(X)
        errors = np.zeros((len(self.sigmas_), len(ridges)))
        if searches:
            errors = self._held_out_errors(examples, ridges, groups)
        self.errors_ = errors.min(axis=1)
        best = self._take_best_width()
        self.ridge_ = float(ridges[errors[best].argmin()])

        if self.centres == "forward":
            self._grow(examples, count)
        else:
            self._fit_output_layer(examples)
        if self.goal is not None and self.training_error_ > self.goal:
            warnings.warn(
                f"The goal of {self.goal:.3g} was missed: {self.n_centres_} units reach a mean squared error "
                f"of {self.training_error_:.3g}. Allow more centres, a narrower width or a smaller ridge.",
                ConvergenceWarning,
                stacklevel=4,
            )

    def _fit_output_layer(self, examples: Examples) -> None:
        self._solve(examples)
        self.n_centres_, n_outputs = self.weights_.shape
        self.training_error_ = float(examples.error(self._outputs(examples.X))) / n_outputs

    def _grow(self, examples: Examples, count: int) -> None:
        """Add centres by forward selection, until there are `count` or the fitted network meets the goal."""
        sample = examples.take(search_rows(len(examples.X)))
        chosen = []
        for row, error in islice(forward_selection(sample, gaussian(self.sigma_)), count):
            chosen.append(row)
            # That error ignores the ridge and may come from a sample, so a real fit must confirm it.
            if self.goal is not None and error <= self.goal:
                self.centres_ = sample.X[chosen]
                self._fit_output_layer(examples)
                if self.training_error_ <= self.goal:
                    return
        self.centres_ = sample.X[chosen or [0]]
        self._fit_output_layer(examples)

    @one_blas_thread()
    def predict_widths(
        self, X: ArrayLike, sigmas: Sigma, training: tuple[ArrayLike, ArrayLike] | None = None
    ) -> np.ndarray:
        """Predictions at each width, along a new first axis, with these centres and this ridge.

        The output layer is fitted afresh to ``training``, the pair (X, y). An exact network holds its own.
        """
        queries, network, examples = new_rows(self, X), copy(self), self._exact
        if examples is None:
            if training is None:
                raise ValueError("Only an exact network keeps its training rows: pass training=(X, y).")
            examples = network._examples(new_rows(self, training[0]), training[1])
        outputs = []
        for sigma in as_widths(sigmas):
            network.sigma_ = sigma
            network._solve(examples)
            outputs.append(network._outputs(queries))
        return network._decide(np.array(outputs))

    def _check_parameters(self) -> None:
        if self.centres not in CENTRES:
            raise ValueError(f"centres must be one of {CENTRES}; got {self.centres!r}.")
        if self.n_centres is not None:
            check_scalar(self.n_centres, "n_centres", Integral, min_val=1)
        if self.goal is not None:
            check_not_negative("goal", self.goal)

    def _ridges(self) -> np.ndarray:
        if is_auto(self.ridge):
            return RIDGES if self.goal is None else np.zeros(1)  # a ridge would work against the goal
        check_not_negative('ridge, unless it is "auto",', self.ridge)
        return np.array([self.ridge])

    def _widths(self, X: np.ndarray) -> np.ndarray:
        if not is_auto(self.sigma):
            return as_widths(self.sigma)
        spacing, radius = length_scales(self.centres_ if len(self.centres_) > 1 else X)
        widest, narrowest = 4 * radius, min(spacing, radius / 2)
        return np.geomspace(widest, narrowest, min(round(np.log2(widest / narrowest)) + 1, MAX_CANDIDATES))

    def _held_out_errors(
        self, examples: Examples, ridges: np.ndarray, groups: ArrayLike | None
    ) -> np.ndarray:
        """The leave-one-out squared error, as in Eq. (5.10), of each width with each ridge."""
        rows = search_rows(len(examples.X))
        sample, group = examples.take(rows), held_out_groups(examples.X, groups)[rows]
        centres = self.centres_ if self._exact is None else sample.X
        errors = []
        for sigma in self.sigmas_:
            features = Landmarks(centres, gaussian(sigma)).features(sample.X)
            errors.append(sample.error(self._bounded(held_out_outputs(features, sample, ridges, group))))
        return np.array(errors)

    def _bounded(self, outputs: np.ndarray) -> np.ndarray:
        return outputs


@dataclass(repr=False, eq=False)
class RBFNetwork(ClassTargets, _RBFLayers):
    """Gaussian units and a linear layer with a bias, fitted by least squares to one output for each class.

    For a numeric target, use :class:`RBFRegressor`.

    Parameters
    ----------
    sigma : float, list of float or "auto", default="auto"
        The units' width, as in :class:`PNN`. A search minimises the leave-one-out squared error.
    centres : {"auto", "exact", "kmeans", "forward"}, default="auto"
        "exact" puts a unit on every row, and is refused if that cannot fit in memory. "kmeans" takes
        cluster centres. "forward" adds rows one at a time, each the one that lowers the error most.
        "auto" is "exact" up to ``n_centres`` rows and "kmeans" beyond.
    n_centres : int or None, default=None
        The cap on units, unless centres are "exact". None is 100, or for "auto" a fifth of the rows, but
        at least 500 and at most 1,000.
    ridge : float or "auto", default="auto"
        The penalty on wᵀKw, where K holds the units' values at the centres. At zero an exact network
        passes through every training row. "auto" is chosen with the width, or is zero if there is a goal.
    goal : float or None, default=None
        A mean squared training error at which forward selection stops. Missing it gives a warning.
    random_state : int or None, default=0
        Seeds k-means.
    priors : "empirical", "uniform", list or dict, default="empirical"
        As in :class:`PNN`. In the squared error, each class's rows together weigh as much as its prior.

    Attributes
    ----------
    centres_ : ndarray of shape (n_centres_, n_features)
    weights_ : ndarray of shape (n_centres_, n_outputs)
    bias_ : ndarray of shape (n_outputs,)
    n_centres_ : int
    ridge_, training_error_ : float
        The ridge in use, and the mean squared error of the outputs on the training rows.
    classes_, priors_, sigma_, sigmas_, errors_
        As in :class:`PNN`.

    References
    ----------
    Broomhead and Lowe (1988), Multivariable functional interpolation and adaptive networks.
    Chen, Cowan and Grant (1991), Orthogonal least squares learning algorithm for radial basis function
    networks.

    Examples
    --------
    >>> corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> network = RBFNetwork(sigma=1, ridge=0).fit(corners, ["even", "odd", "odd", "even"])
    >>> network.predict([[0.1, 0.9]]).tolist()
    ['odd']
    """

    priors: Priors = "empirical"

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The outputs, with negative ones raised to zero, rescaled to sum to one.

        So that no class is ever ruled out, the weight of one training row is spread evenly over them all.
        """
        shares = self._bounded(self._outputs(new_rows(self, X)))
        return (self._n_rows * shares + 1 / len(self.classes_)) / (self._n_rows + 1)

    def _bounded(self, outputs: np.ndarray) -> np.ndarray:
        positive = np.maximum(outputs, np.finfo(float).tiny)
        return positive / positive.sum(axis=-1, keepdims=True)


class RBFRegressor(NumericTargets, _RBFLayers):
    """An :class:`RBFNetwork` for numeric targets, with the same parameters but for the priors.

    Examples
    --------
    >>> RBFRegressor(sigma=1, ridge=0).fit([[0], [1], [2]], [1, 5, 2]).predict([[1]]).round(2)
    array([5.])
    """
