"""The plain fit of chapter 3, in this order: the network, restarts, validation, parsimony, residual modes.

The network works on `x`, of shape (columns, rows): the principal components of the rows, scaled together to
a total variance of one. Errors are therefore shares of the variance, whatever the data's units.
A *code* is a value at the bottleneck, and a *run* is one restart. `weights` has a row for each run.

`fit_modes`, at the end, calls `fit_curve` for each mode, whose `search` takes the steps in turn.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...network.delta_rule import Network
from ..linear import NEGLIGIBLE
from .modes import Curve, Frame, Line, Mode, Modes
from .trainers import TIE, Trainer, Training

ENCODER, DECODER = slice(2), slice(2, None)  # layers of the network
NEGLIGIBLE_ERROR = 1e-4  # a share of the variance too small to choose by


class Autoencoder(Network):
    """Eq. (3.3): the input, an encoding layer, a linear bottleneck, a decoding layer and a linear output."""

    bottleneck, units_per_code = "identity", 1
    mode: Callable[..., Mode] = Curve  # turns the bottleneck's values into scores

    def __init__(self, columns: int, hidden: int, activation: str = "tanh", n_codes: int = 1) -> None:
        sizes = [columns, hidden, n_codes * self.units_per_code, hidden, columns]
        super().__init__(sizes, [activation, self.bottleneck, activation, "identity"])

    def encode(self, weights: np.ndarray, x: np.ndarray) -> np.ndarray:
        """What reaches the bottleneck."""
        return self.forward(weights, x, ENCODER)[-1].sigma

    def decode(self, weights: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """The reconstruction from these values at the bottleneck."""
        return self.predict(weights, codes, DECODER)

    def errors(self, weights: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Eq. (3.1): each run's mean squared error."""
        x = x.repeat(self.copies, axis=-1)  # one copy of each row, except in a hierarchical network
        return 2 * self.loss(weights, self.predict(weights, x) - x)


@dataclass(kw_only=True)
class Recipe(Trainer):
    """How to fit a mode, and to train its runs. `NLPCA` documents the fields that have no comment."""

    hidden: Sequence[int]
    restarts: int
    prefilter: int | None = None
    activation: str = "tanh"
    validation: float = 0.0
    reject: bool = True
    resplit: bool = False
    parsimony: float = 0.05
    inputs: int | None = None  # principal components of its residual that a mode is shown
    n_codes: int = 1  # scores from one network
    kind: type[Autoencoder] = Autoencoder  # `loops` and `hierarchy` have other kinds
    start: Callable = Network.random_weights  # `loops` and `winding` know better places to start

    def network(self, columns: int, hidden: int) -> Autoencoder:
        return self.kind(columns, hidden, self.activation, self.n_codes)


def run_restarts(
    network: Autoencoder, tables: np.ndarray, recipe: Recipe, rng: np.random.Generator
) -> list[Training]:
    """The error has local minima, so train on each table from several random starts."""
    starts = recipe.start(network, rng, len(tables) * recipe.restarts)
    return recipe.train(network, starts, tables)


def split_rows(tables: np.ndarray, recipe: Recipe, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Shuffle the rows and withhold a share: (training, validation), each (tables, splits, columns, rows)."""
    rows, share = tables.shape[-1], recipe.validation
    withheld = max(1, round(share * rows)) if share else 0
    if rows - withheld < 2:
        raise ValueError(f"validation={share} leaves {rows - withheld} of {rows} rows to train on.")
    splits = recipe.restarts if withheld and recipe.resplit else 1
    shuffled = np.array([[x[:, rng.permutation(rows)] for _ in range(splits)] for x in tables])
    return shuffled[..., withheld:], shuffled[..., :withheld]


def choose_run(
    network: Autoencoder, runs: Training, training: np.ndarray, validation: np.ndarray, reject: bool
) -> Training:
    """Reject the runs that do worse on the validation rows than on their own; keep the best that is left."""
    n_training, n_validation = training.shape[-1], validation.shape[-1]
    errors, merit = runs.training_errors, runs.losses
    validation_errors, rejected = np.full(len(errors), np.nan), np.full(len(errors), False)
    if n_validation:
        validation_errors = network.errors(runs.weights, validation)
        validation_errors[np.isinf(errors)] = np.inf  # these runs diverged
        errors = (n_training * errors + n_validation * validation_errors) / (n_training + n_validation)
    if n_validation and reject:
        first_component = np.concatenate([training[0, 0], validation[0, 0]])
        failed = failed_to_learn(errors, line_share=first_component.var())
        rejected = (validation_errors > runs.training_errors) | failed
        merit = np.where(rejected, np.inf, runs.losses)
        if rejected.all():  # which the paper does not foresee
            merit = np.where(failed, np.inf, validation_errors)
    chosen = int(merit.round(TIE).argmin())
    return runs._replace(
        validation_errors=validation_errors, rejected=rejected, chosen=chosen, unexplained=errors[chosen]
    )


def failed_to_learn(errors: np.ndarray, line_share: float) -> np.ndarray:
    """Runs that leave twice the best one's error, or that trail it and explain clearly less than a line.

    A network that learns nothing cannot overfit, so the rejection rule alone would often keep only that one.
    """
    best = errors.min()
    worse_than_a_line = max(best, 1 - 0.8 * line_share)
    return errors > min(2 * best, worse_than_a_line) + NEGLIGIBLE_ERROR


def choose_size(sizes: Sequence[Training], parsimony: float) -> Training:
    """Parsimony: the smallest network whose error is near enough the lowest."""
    errors = {size.hidden: size.unexplained for size in sizes}
    good_enough = (1 + parsimony) * min(errors.values()) + NEGLIGIBLE_ERROR
    kept = next(size for size in sizes if size.unexplained <= good_enough)
    return kept._replace(hidden_errors=errors)


def search(tables: np.ndarray, recipe: Recipe, rng: np.random.Generator) -> list[Training]:
    """Those steps in turn, for each x of a stack. A fit has one table, and the test for a curve many."""
    training, validation = split_rows(tables, recipe, rng)
    by_size = []
    for hidden in recipe.hidden:
        network = recipe.network(tables.shape[1], hidden)
        runs = run_restarts(network, training, recipe, rng)
        by_table = zip(runs, training, validation, strict=True)
        by_size.append([choose_run(network, *table, recipe.reject) for table in by_table])
    return [choose_size(sizes, recipe.parsimony) for sizes in zip(*by_size, strict=True)]


def fit_curve(
    rows: np.ndarray, frame: Frame, recipe: Recipe, rng: np.random.Generator
) -> tuple[Mode, Training]:
    """One mode through the rows' principal components, and the record of its choice in the data's units."""
    x = frame.enter(rows)
    (kept,) = search(x[None], recipe, rng)
    if not np.isfinite(kept.unexplained):
        raise ValueError("Every restart diverged: lower learning_rate.")
    network, weights = recipe.network(len(x), kept.hidden), kept.weights[kept.chosen]
    mode = network.mode(frame, partial(network.encode, weights), partial(network.decode, weights), x)

    variance = frame.scale**2
    return mode, kept._replace(
        hidden_errors={hidden: float(variance * error) for hidden, error in kept.hidden_errors.items()},
        training_errors=variance * kept.training_errors,
        validation_errors=variance * kept.validation_errors,
    )


def fit_modes(X: np.ndarray, fitters: Sequence[Callable], recipe: Recipe, rng: np.random.Generator) -> Modes:
    """Eq. (3.4): filter the rows by PCA, then fit each mode to the residual of those before it.

    Each mode has a fitter. It is `fit_curve`, or a wrapper of it that first asks whether the rows bend.
    """
    whole = Frame.of(X, recipe.prefilter)
    prefilter = Line(whole.axes, whole.centre)
    residual = prefilter.encode(X)
    modes, trainings = [], []
    for fit_mode in fitters:
        frame = Frame.of(residual, recipe.inputs)
        mode, training = frame.line(recipe.n_codes), Training()
        if residual.var(axis=0).sum() <= NEGLIGIBLE * whole.scale**2:  # only rounding error is left
            mode = Line(0 * mode.axes, 0 * mode.centre)
        elif len(frame.axes) > 1:  # there is room to bend
            mode, training = fit_mode(residual, frame, recipe, rng)
        residual = residual - mode.decode(mode.encode(residual))
        modes.append(mode)
        trainings.append(training)
        if training.hidden in recipe.hidden:  # the size that parsimony kept serves the later modes
            recipe = replace(recipe, hidden=[training.hidden])
    return Modes(prefilter, modes, trainings)
