"""Train many restarts of a network at once, by one of chapter 2's two solvers.

Training goes in heats. A plain fit has one, with every restart on every row. In a race, each heat gives more
rows and more steps to fewer runs, and the last trains the winner on every row.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from ...network.delta_rule import Network
from ...network.descent import descend
from ...network.levenberg_marquardt import levenberg_marquardt

BATCH = 10_000  # rows × runs trained in one call, which bounds the memory
LM_GRID, DESCENT_GRID = 2.0**-16, 2.0**-24  # see `snap`
DIVERGED = 1e6  # a loss this large will not come back
TIE = 9  # losses equal to this many decimals are a tie, won by the earlier run
SETTLING_ROWS = 2400  # in the winner's first heat alone, on a long table
EMPTY = np.empty(0)

# A solver takes (network, starts, x, target, penalty, steps), and gives the weights and each step's loss.
fast_solver = partial(levenberg_marquardt, tol=2e-5, grid=LM_GRID)


def delta_solver(network: Network, *problem: Any, learning_rate: float | None, **schedule: Any) -> tuple:
    """The paper's gradient descent. The largest safe rate falls with the hidden outputs' summed squares."""
    safe_rate = (4 if network.activations[0] == "sigmoid" else 1) / (4 + network.sizes[1])
    solver = partial(descend, learning_rate=learning_rate or safe_rate, grid=DESCENT_GRID)
    return solver(network, *problem, **schedule)


class Heat(NamedTuple):
    runs: int  # the best so far, on each table
    rows: int  # at most
    steps: int


def plan_race(restarts: int, rows: int, max_iter: int, hierarchical: bool = False) -> list[Heat]:
    """Three heats that drop runs, and then the winner's."""
    # Several codes take longer to show which runs are the good ones.
    percents = (12, 20, 25) if hierarchical else (5, 7, 10)
    steps = [max_iter * percent // 100 for percent in percents]
    heats = [
        Heat(restarts, 120, steps[0]),
        Heat(ceil(restarts / 3), 200, steps[1]),
        Heat(ceil(restarts / 10), 500, steps[2]),
    ]
    steps_left, sample = max_iter - sum(steps), SETTLING_ROWS
    while sample < rows / 2:  # the winner settles on a sample, which leaves little to do on more rows
        heats.append(Heat(1, sample, steps_left))
        steps_left = max(ceil(steps_left / 3), ceil(max_iter / 30))
        sample *= 6
    return [heat for heat in heats if heat.steps] + [Heat(1, rows, steps_left)]


class Training(NamedTuple):
    """How one mode, or one hierarchical network, was chosen: an entry of `NLPCA.training_`.

    Errors are mean squared distances between the network's inputs and outputs, in the data's units.
    The arrays have one entry per restart of the chosen hidden size. A mode with no network has none.

    Attributes
    ----------
    curved : bool
        False if the mode is an ordinary principal component, or a circular mode found no loop.
    gain, null_gains : float and ndarray
        With ``penalty="auto"``, the share of variance that a quick curve gained over a line, on the
        data and on straight Gaussian tables. The mode is curved if it beat them all. There are 19,
        or fewer if the answer was plain sooner.
    penalty : float
        The penalty used; infinite for a straight mode.
    hidden : int
        The hidden size kept.
    hidden_errors : dict
        For each hidden size tried, the error of its kept restart on all rows.
    training_errors, validation_errors : ndarray
        Validation errors are NaN without a validation split.
    weights, losses : ndarray
        Each restart's weights, and what it minimised. The loss is infinite for a restart that diverged or
        dropped out of the race, whose errors are those that it had then.
    rejected : ndarray of bool
        The restarts that the rejection rule threw out, and those that failed to learn.
    chosen : int
        The restart kept.
    unexplained : float
        Its error on all rows, as a share of the variance of the network's input.
    n_iter : int
        Training steps taken.
    """

    curved: bool = False
    gain: float = np.nan
    null_gains: np.ndarray = EMPTY
    penalty: float = np.inf
    hidden: int = 0
    hidden_errors: dict[int, float] = {}  # noqa: RUF012 (it is never changed)
    training_errors: np.ndarray = EMPTY
    validation_errors: np.ndarray = EMPTY
    weights: np.ndarray = EMPTY
    losses: np.ndarray = EMPTY
    rejected: np.ndarray = EMPTY
    chosen: int = 0
    unexplained: float = np.nan
    n_iter: int = 0

    @property
    def finished(self) -> np.ndarray:
        """False for each restart that diverged or dropped out of the race."""
        return np.isfinite(self.losses)

    @property
    def all_rejected(self) -> bool:
        """Whether every restart was rejected, so that the lowest validation error decided."""
        return self.hidden > 0 and bool(self.rejected.all())


@dataclass
class Trainer:
    """How to minimise Eq. (3.5), which with no penalty is Eq. (3.1)."""

    solver: Callable
    heats: list[Heat]
    penalty: float
    penalty_for: Callable[[float], float] | None = None  # revises the penalty, from a heat's best error

    def train(self, network: Network, starts: np.ndarray, tables: np.ndarray) -> list[Training]:
        """The runs on each table, from starts of shape (tables × restarts, n_weights).

        The tables have the shape (tables, splits, columns, rows), with the rows in random order. A table's
        restarts share one split, or have one each.
        """
        samples = tables.reshape(-1, *tables.shape[2:])
        runs_per_sample = len(starts) // len(samples)
        runs = np.arange(len(starts)).reshape(len(tables), -1)
        weights = starts.copy()
        losses, errors = np.full((2, len(starts)), np.inf)
        running, penalty, n_iter = runs, self.penalty, 0

        for heat in self.heats:
            if self.penalty_for and n_iter:
                penalty = self.penalty_for(errors[running].min())
            running, dropped = np.hsplit(running, [heat.runs])
            losses[dropped] = np.inf

            # Train the runs that are left, a batch at a time.
            rows, steps = samples[..., : heat.rows], 0
            n_batches = 1 + running.size * rows.shape[-1] * network.copies // BATCH
            for batch in np.array_split(running.ravel(), min(n_batches, running.size)):
                x = rows[batch // runs_per_sample].repeat(network.copies, axis=-1)
                weights[batch], history = self.solver(network, weights[batch], x, x, penalty, heat.steps)
                losses[batch] = history[-1]
                steps = max(steps, len(history) - 1)
            n_iter += steps

            # Score them, and put them in order of merit.
            diverged = running[losses[running] > DIVERGED]
            weights[diverged], losses[diverged] = 0, np.inf
            errors[running] = 2 * losses[running] - penalty * (weights[running] ** 2 @ network.penalised)
            best_first = np.argsort(losses[running].round(TIE), kind="stable")
            running = np.take_along_axis(running, best_first, axis=1)

        shared = Training(curved=True, hidden=network.sizes[1], penalty=penalty, n_iter=n_iter)
        return [
            shared._replace(weights=weights[k], losses=losses[k], training_errors=errors[k]) for k in runs
        ]
