"""Nonlinear principal component analysis by a bottleneck network (Landi, section 3.4).

This file is the scikit-learn interface. `fit` turns the parameters into a recipe, and hands it to `fit_modes`
in fit.py, which is the method. Given a number as its penalty, each mode is fitted by `fit_curve` there. By
default, automatic.py stands between: `fit_winding_curve` calls `fit_tested_curve`, which asks curvature.py
whether the rows bend, and calls `fit_curve` only if they do.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import check_array, check_is_fitted

from ...network.constraints import COUNT, NOT_NEGATIVE, POSITIVE, SHARE, TRAINING
from ...numerics.checks import is_auto, new_rows, training_rows
from ...numerics.threads import one_blas_thread
from ..curve_test.independence import one_per_group
from .automatic import MODE_INPUTS, fit_tested_curve, fit_winding_curve
from .fit import Autoencoder, Recipe, fit_curve, fit_modes
from .gaps import GAP_ROWS, GapFiller, draw_gaps
from .hierarchy import HierarchicalAutoencoder, agreement
from .loops import fit_loop, fit_tested_loop, wrap
from .modes import KNOTS, Modes, nearest_along, shuffled_sample
from .trainers import Heat, delta_solver, fast_solver, plan_race

PAPER: dict[str, Any] = {
    "prefilter": 3,
    "hidden": (1, 2, 3, 4),
    "activation": "sigmoid",
    "solver": "delta",
    "momentum": 0.0,
    "penalty": 0.0,
    "validation": 0.2,
}
AUTO = StrOptions({"auto"})
MAX_ITER = {"lm": 100, "delta": 2000}
PREFILTER = 50
NUDGE = 1e-6  # the share of a score's spread over which its loadings are measured
NO_LOOP = (
    "No loop was found in these rows, so curved_[0] is False and the first score is only their angle in the "
    "plane of the first two principal components. A noisy loop in few rows can be missed."
)
UNSTABLE = (
    "These hierarchical components depend on the seed: their correlations with those of other fits fall "
    "to {}. Do not interpret a component with a low value by itself. A larger penalty may steady them."
)
REPEATS, STABLE = 2, 0.9  # further fits of a hierarchical network, and the correlation that they should reach


@dataclass(eq=False, repr=False)
class NLPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Nonlinear PCA: curves through the data, found by a network that reproduces its input.

    The network has an encoding layer, a linear bottleneck that holds the score, a decoding layer and a
    linear output. Each further mode is fitted to the residual of those before it. A score is the
    bottleneck value relabelled as distance along the curve, in the data's units. NaN marks a gap,
    and a column with no observed value is left out of the fit and rebuilt as NaN.

    Parameters
    ----------
    n_components : int, default=1
        Number of scores.
    hidden : int, sequence of int or "auto", default="auto"
        Units in the encoding layer and in the decoding layer. "auto" is 4, or ``n_components + 3`` in a
        hierarchical network. With the default penalty and training, it is 16 for a mode whose rows follow
        a thin, winding path. From a sequence, `parsimony` picks one size for all modes.
    restarts : int, default=20
        Random starts; the one with the lowest loss is kept.
    penalty : float or "auto", default="auto"
        Weight of Σ w² beside the share of variance left unexplained; 0 is a plain fit. "auto" first
        tests whether each mode bends more than it would in Gaussian data. A mode that fails is an ordinary
        principal component, and one that passes gets a penalty in proportion to its noise.
    random_state : int, optional
    hierarchical : bool, default=False
        Train all components in one network, so that each leading set reconstructs as well as it can.
    circular : bool, default=False
        Make the first mode a closed curve, whose score is an angle from -π to π. The automatic penalty
        first looks for a loop. If there is none it warns, and the score is ``atan2(PC2, PC1)``.
    prefilter : int, "auto" or None, default="auto"
        Keep only this many principal components; `inverse_transform` returns to the original columns.
        "auto" keeps 50, and with the automatic penalty shows each network only the 8 leading components
        of its own input. None keeps them all.
    activation : {"tanh", "sigmoid", "identity"}, default="tanh"
        Of the encoding and decoding layers.
    solver : {"lm", "delta"}, default="lm"
        Levenberg-Marquardt, or the paper's gradient descent.
    max_iter : int, optional
        Most training steps: by default 100 for "lm" and 2000 for "delta".
    race : bool, default=True
        Drop the worse restarts early, judged on some of the rows. Only "lm" without validation races.
    validation : float, default=0
        Share of the rows withheld from training.
    reject : bool, default=True
        With validation, reject restarts whose validation error exceeds their training error, and
        those that plainly failed to learn. If all are rejected, the lowest validation error among those
        that learnt decides.
    resplit : bool, default=False
        Draw a new validation split for each restart.
    parsimony : float, default=0.05
        Keep the smallest hidden size whose error is within this share of the lowest.
    learning_rate, decay, momentum : float, default=None, 0.001 and 0.9
        For "delta": step t has the rate ``learning_rate / (1 + decay * t)`` and repeats the share
        `momentum` of the step before. The default rate suits the activation and the hidden size.

    Attributes
    ----------
    explained_variance_ratio_ : ndarray of shape (n_components,)
        The fall in Σ ‖x - reconstruction‖² that each component brings, over Σ ‖x - mean‖². Both sums
        run over the observed cells of the training rows, in the original columns.
    curved_ : ndarray of bool, of shape (n_components,)
        False where a component is an ordinary principal component, or a circular mode found no loop.
    penalty_ : ndarray of shape (n_components,)
        The penalty used; infinite where no network was needed.
    hidden_ : int
        The largest hidden size used; 0 if no network was needed.
    stability_ : ndarray of shape (n_components,)
        For a hierarchical network with the automatic penalty, each score's lowest absolute correlation with
        that of two more fits from other random starts. Below 0.9, `fit` warns. NaN for other models.
    training_ : list of Training
        For each network, its restarts, their errors and the choices made.
    n_iter_ : int

    Examples
    --------
    >>> t = np.linspace(-1, 1, 100)
    >>> model = NLPCA(random_state=0).fit(np.column_stack([t, 2 * t**2]))
    >>> model.curved_, model.explained_variance_ratio_.round(2)
    (array([ True]), array([1.]))
    """

    n_components: int = 1
    hidden: int | Sequence[int] | str = "auto"
    restarts: int = 20
    penalty: float | str = "auto"
    random_state: int | None = None
    _: KW_ONLY
    hierarchical: bool = False
    circular: bool = False
    prefilter: int | str | None = "auto"
    activation: str = "tanh"
    solver: str = "lm"
    max_iter: int | None = None
    race: bool = True
    validation: float = 0.0
    reject: bool = True
    resplit: bool = False
    parsimony: float = 0.05
    learning_rate: float | None = None
    decay: float = 1e-3
    momentum: float = 0.9

    _parameter_constraints: ClassVar = {
        **TRAINING,
        "n_components": [COUNT],
        "hidden": [AUTO, COUNT, "array-like"],
        "restarts": [COUNT],
        "penalty": [AUTO, NOT_NEGATIVE],
        "prefilter": [AUTO, COUNT, None],
        "activation": [StrOptions({"tanh", "sigmoid", "identity"})],
        "solver": [StrOptions({"lm", "delta"})],
        "max_iter": [COUNT, None],
        "validation": [SHARE],
        "parsimony": [NOT_NEGATIVE],
        "learning_rate": [POSITIVE, None],
        **{flag: ["boolean"] for flag in ["hierarchical", "circular", "race", "reject", "resplit"]},
    }

    @classmethod
    def paper(cls, n_components: int = 2, **changes: Any) -> Self:
        """Landi's protocol, with any parameter changed by keyword.

        Three principal components go into a sigmoid network, trained by plain gradient descent with no
        penalty. A fifth of the rows is withheld for the rejection rule, and parsimony picks among one
        to four hidden units.
        """
        return cls(n_components, **(PAPER | changes))

    @one_blas_thread()
    def fit(self, X: ArrayLike, y: object = None, groups: ArrayLike | None = None) -> Self:
        """Find the modes of X; y is ignored.

        `groups` names the patient, say, that each row belongs to. Repeat visits look like structure, so only
        one random row of each group then counts as evidence of a curve. The curve is fitted to all the rows.
        """
        rows = training_rows(self, X, ensure_all_finite="allow-nan", ensure_min_samples=2)
        self._seen = ~np.isnan(rows).all(axis=0)
        if not self._seen.any():
            raise ValueError("X has no observed value: every cell is NaN.")
        rows = rows[:, self._seen]
        recipe = self._recipe(rows.shape)
        rng = np.random.default_rng(self.random_state)
        fitters = self._fitters(groups, len(rows), rng)

        def find_curve(sample: np.ndarray, positions: np.ndarray) -> Modes | None:
            sample_groups = None if groups is None else np.asarray(groups, dtype=object)[positions]
            first = self._fitters(sample_groups, len(sample), rng)[:1]
            return fit_modes(sample, first, self._recipe(sample.shape), rng).first_curve()

        complete = draw_gaps(rows, find_curve, rng) if np.isnan(rows).any() else rows
        self._modes = fit_modes(complete, fitters, recipe, rng)
        # New rows may have gaps even if these had none.
        self._filler = GapFiller(shuffled_sample(complete, GAP_ROWS, rng), self._modes.first_curve())
        self._summarise(rows)
        if self.circular and not self.curved_[0]:
            warnings.warn(NO_LOOP, stacklevel=3)

        self.stability_ = np.full(self.n_components, np.nan)
        if recipe.n_codes > 1 and self._is_tested():
            repeats = [fit_modes(complete, fitters, recipe, rng) for _ in range(REPEATS)]
            self.stability_ = agreement(self._modes, repeats, complete)
            if self.stability_.min() < STABLE:
                warnings.warn(UNSTABLE.format(self.stability_.round(2)), stacklevel=3)
        return self

    def _is_tested(self) -> bool:
        """Whether a test decides if each mode bends. A linear network has no curve to invent."""
        return self.penalty == "auto" and self.activation != "identity"

    def _recipe(self, shape: tuple[int, ...]) -> Recipe:
        """How to fit each mode of a table of this shape. The parameters are checked on the way."""
        self._validate_params()
        components = self.n_components
        n_codes = components if self.hierarchical else 1
        hidden = [n_codes + 3] if is_auto(self.hidden) else np.unique(self.hidden).tolist()
        prefilter = max(PREFILTER, components) if isinstance(self.prefilter, str) else self.prefilter
        if components > min(shape):
            raise ValueError(f"n_components={components} exceeds min(n_samples, n_features) = {min(shape)}.")
        if prefilter and components > prefilter:
            raise ValueError(f"n_components={components} exceeds prefilter={prefilter}.")
        if self.hierarchical and self.circular:
            raise ValueError("A bottleneck can be hierarchical or circular, but not both.")
        if not (hidden and isinstance(hidden[0], int) and hidden[0] >= n_codes):
            raise ValueError(
                f"hidden must be whole numbers: the bottleneck needs at least {n_codes} hidden units on each "
                f"side; got {self.hidden!r}."
            )

        max_iter = self.max_iter or MAX_ITER[self.solver]
        heats = [Heat(self.restarts, shape[0], max_iter)]
        if self.race and self.solver == "lm" and not self.validation:
            heats = plan_race(self.restarts, shape[0], max_iter, hierarchical=n_codes > 1)
        return Recipe(
            solver=self._solver(),
            heats=heats,
            penalty=0.0 if self.penalty == "auto" else float(self.penalty),  # "auto" is set by `for_noise`
            hidden=hidden,
            restarts=self.restarts,
            prefilter=prefilter,
            activation=self.activation,
            validation=self.validation,
            reject=self.reject,
            resplit=self.resplit,
            parsimony=self.parsimony,
            inputs=MODE_INPUTS + n_codes - 1 if self._is_tested() and self.prefilter == "auto" else None,
            n_codes=n_codes,
            kind=HierarchicalAutoencoder if n_codes > 1 else Autoencoder,
        )

    def _solver(self) -> Callable:
        if self.solver == "delta":
            return partial(
                delta_solver, learning_rate=self.learning_rate, decay=self.decay, momentum=self.momentum
            )
        if self.activation == "identity":  # a linear fit has one answer, which is cheap to reach
            return partial(fast_solver, tol=0.0)
        if self.penalty == 0:  # a fit with no penalty creeps on for ever
            return partial(fast_solver, tol=5e-5)
        return fast_solver

    def _fitters(self, groups: ArrayLike | None, n_rows: int, rng: np.random.Generator) -> list[Callable]:
        """The function that fits each mode."""
        independent = self._independent_rows(groups, n_rows, rng)
        later_modes = 0 if self.hierarchical else self.n_components - 1
        if not self._is_tested():
            return [fit_loop if self.circular else fit_curve] + later_modes * [fit_curve]

        # Where the network and its training are left to us, a larger one may take its place.
        left_to_us = (self.activation, self.solver, self.max_iter, self.validation) == ("tanh", "lm", None, 0)
        one_code = self.n_components == 1 or not self.hierarchical
        curve = fit_winding_curve if is_auto(self.hidden) and left_to_us and one_code else fit_tested_curve
        fitters = [fit_tested_loop if self.circular else curve] + later_modes * [curve]
        return [partial(fitter, independent=independent) for fitter in fitters]

    def _independent_rows(
        self, groups: ArrayLike | None, n_rows: int, rng: np.random.Generator
    ) -> np.ndarray:
        """The positions of one random row of each group."""
        if groups is None:
            return np.arange(n_rows)
        if self.validation:
            raise ValueError("validation withholds single rows, which would split the groups: set it to 0.")
        independent = np.sort(one_per_group(groups, n_rows, rng))
        if len(independent) < 3:
            raise ValueError(f"A curve cannot be tested on fewer than 3 groups; got {len(independent)}.")
        return independent

    def _summarise(self, rows: np.ndarray) -> None:
        """Set the public attributes."""
        self.training_ = self._modes.trainings
        self._mean = np.nanmean(rows, axis=0)
        scores = self._modes.encode(self._filler.fill(rows))
        low, high = (-np.pi, np.pi) if self.circular else (scores[:, 0].min(), scores[:, 0].max())
        self._knots = np.linspace(low, high, KNOTS)[:, None]  # scores of the points that `project` compares
        self._nudges = NUDGE * np.where(scores.any(axis=0), scores.std(axis=0), 1)
        errors = [np.nansum((rows - self._mean) ** 2)]
        for k in range(1, self.n_components + 1):
            errors.append(np.nansum((rows - self._modes.decode(scores[:, :k])) ** 2))
        self.explained_variance_ratio_ = -np.diff(errors) / (errors[0] or 1)  # Eq. (3.2), mode by mode

        scores_each = self.n_components // len(self.training_)
        self.curved_ = np.repeat([training.curved for training in self.training_], scores_each)
        self.penalty_ = np.repeat([training.penalty for training in self.training_], scores_each)
        self.hidden_ = max(training.hidden for training in self.training_)
        self.n_iter_ = max(1, *(training.n_iter for training in self.training_))
        self._n_features_out = self.n_components

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Scores of shape (n_rows, n_components). Gaps are first filled as `impute` fills them."""
        rows = self._rows(X)[:, self._seen]
        return self._modes.encode(self._filler.fill(rows))

    def inverse_transform(self, X: ArrayLike) -> np.ndarray:
        """The rows that the scores X stand for. Give only the leading columns to use only those modes."""
        scores = self._scores(X)
        return self._in_all_columns(self._modes.decode(scores))

    def loadings(self, scores: ArrayLike) -> np.ndarray:
        """The slope of the reconstruction in each score, of shape (n_points, n_scores, n_features).

        A straight mode has the same loadings everywhere, which are PCA's. A curve's are its direction at
        that point. As in `inverse_transform`, the scores may be only the leading ones.
        """
        scores = self._scores(scores)
        return self._in_all_columns(self._modes.slopes(scores, self._nudges[: scores.shape[1]]))

    def project(self, X: ArrayLike) -> np.ndarray:
        """The score of the point of the first curve that is nearest to each row, of shape (n_rows,).

        `transform` gives the encoder's score, which is close to this one for rows near the curve.
        Gaps are first filled as `impute` fills them.
        """
        rows = self._filler.fill(self._rows(X)[:, self._seen])
        scores = nearest_along(rows, self._modes.decode(self._knots), self._knots)[:, 0]
        return wrap(scores) if self.circular else scores

    def distance(self, X: ArrayLike) -> np.ndarray:
        """How far each row lies from the first curve, over its observed cells and in the data's units."""
        nearest = self.inverse_transform(self.project(X)[:, None])
        return np.sqrt(np.nansum((self._rows(X) - nearest) ** 2, axis=1))

    def impute(self, X: ArrayLike) -> np.ndarray:
        """A copy of X with each NaN replaced by its expected value, given the row's other cells.

        A column that was wholly empty in training is left as it is.
        """
        rows = self._rows(X).copy()
        rows[:, self._seen] = self._filler.fill(rows[:, self._seen])
        return rows

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Validation by hidden cells (Scholz, 2012): how well `impute` predicts each cell of X from the rest.

        The score is 1 - Σ (cell - prediction)² / Σ (cell - its column's training mean)², so higher is
        better. A curve that wanders lies near every new row, but it predicts their hidden cells badly. On
        held-out rows, as in `GridSearchCV`, the score can therefore choose `hidden` and `penalty`.
        """
        rows = self._rows(X)[:, self._seen]
        error, total = (
            np.nansum((rows - guess) ** 2) for guess in (self._filler.hide_and_fill(rows), self._mean)
        )
        return float(1 - error / total) if total else 0.0

    def _rows(self, X: ArrayLike) -> np.ndarray:
        return new_rows(self, X, ensure_all_finite="allow-nan")

    def _scores(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        scores = check_array(X, dtype=float)
        if scores.shape[1] > self._n_features_out:
            raise ValueError(
                f"Expected at most {self._n_features_out} scores per row; got {scores.shape[1]}."
            )
        return scores

    def _in_all_columns(self, values: np.ndarray) -> np.ndarray:
        """Put the empty columns back, as NaN."""
        whole = np.full((*values.shape[:-1], len(self._seen)), np.nan)
        whole[..., self._seen] = values
        return whole

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
