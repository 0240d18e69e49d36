"""Is there a loop? Look for a plane in which the rows go round a hole.

Least squares cannot tell. A closed curve gains on any cloud, and on a short series it gains most by
treating two cycles as one. So the loop is first sought as a ring in the leading principal components.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from .curvature import whiten

MAX_ROWS = 300
MAX_AXES, ROWS_PER_AXIS = 4, 6  # principal components searched
MIN_SHARE = 0.25  # of their variance, that a ring must hold: the minor components of any smooth path circle
N_NULL, LEVEL = 199, 0.05
FEW_ROWS = 30  # fewer cannot tell a ring from a filled disc, so a Gaussian cloud takes its place
MUCH = 3
STEPS, RATE = 20, 0.3  # of the descent that tilts a plane
GAP_LIMITS = np.radians([55, 75])


class Ring(NamedTuple):
    """A plane, and the centre about which angles in it are measured."""

    plane: np.ndarray  # (2, n_axes)
    centre: np.ndarray  # (2, 1)

    def angles(self, x: np.ndarray) -> np.ndarray:
        across, up = self.plane @ x - self.centre
        return np.arctan2(up, across)

    def upright(self) -> "Ring":
        """Turned so that the angle is zero towards the first principal axis, and grows towards the second."""
        Q, R = np.linalg.qr(self.plane)
        turn = (Q * np.where(R.diagonal() < 0, -1, 1)).T
        return Ring(turn @ self.plane, turn @ self.centre)


def find_ring(x: np.ndarray, rng: np.random.Generator) -> Ring | None:
    """A ring among the principal components x (n_axes, rows), or None if there is none.

    The first two components are the plane to beat. A drift can tilt the loop out of it, so other planes are
    searched too, and one of them wins if its ring is much thinner.
    """
    spread, x = x.std(axis=1), x[:, rng.permutation(x.shape[1])[:MAX_ROWS]]
    axes = min(len(x), MAX_AXES, x.shape[1] // ROWS_PER_AXIS)
    ring, thickness = _widest_ring(x, spread[:2], rng)
    tilted, tilted_thickness = _widest_ring(x, spread[:axes], rng) if axes > 2 else (None, np.inf)
    if ring is None or tilted is None:
        return ring or tilted
    # Tilted towards its second harmonic, any loop looks like a thin ring off centre.
    return tilted if tilted_thickness < thickness / MUCH and not tilted.centre.any() else ring


def _widest_ring(x: np.ndarray, spread: np.ndarray, rng: np.random.Generator) -> tuple[Ring | None, float]:
    """The ring with the most variance in the leading components, which have this spread, and its thickness.

    A ring must be thinner than 95% of those that the same search finds in a filled disc, the most ring-like
    cloud that has no hole. Its centre must be empty, and its rows must go round.
    """
    axes, rows = len(spread), x.shape[1]
    z = x[:axes] / spread[:, None]
    planes, centres, thickness = _thinnest_rings(z)
    null = _thinnest_rings(_null_tables(axes, rows, rng))[2].min(axis=-1)
    pvalues = (1 + np.sum(null <= thickness[:, None], axis=1)) / (1 + N_NULL)
    shares = np.sum((planes * spread) ** 2, axis=(1, 2)) / np.sum(spread**2)
    for k in np.argsort(-shares.round(9), kind="stable"):
        if pvalues[k] > LEVEL or shares[k] < MIN_SHARE:
            continue
        radius = np.sqrt(2) * np.linalg.norm(planes[k] * spread, 2)
        for centre in _likely_centres(planes[k] @ z, centres[k]):
            ring = Ring(np.pad(planes[k] / spread, [(0, 0), (0, len(x) - axes)]), centre)
            if _is_hollow(planes[k] @ z - centre) and _goes_round(x[:axes] / radius, ring.angles(x)):
                return ring.upright(), thickness[k]
    return None, np.inf


def _thinnest_rings(z: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From each pair of the axes of z (..., axes, rows), tilt the plane until its ring is thinnest.

    The axes are uncorrelated, with variance one, so every ellipse is a circle. Returns the planes, the
    centres, and the thickness: the variance of the squared radius over its squared mean.
    """
    axes, rows = z.shape[-2:]
    z, planes = z[..., None, :, :], np.eye(axes)[list(combinations(range(axes), 2))]
    for steps_left in reversed(range(STEPS if axes > 2 else 1)):
        y = planes @ z
        # The centre that leaves the squared radius the least variance.
        centres = np.mean(y * np.sum(y**2, axis=-2, keepdims=True), axis=-1, keepdims=True) / 2
        squares = np.sum((y - centres) ** 2, axis=-2, keepdims=True)
        if steps_left:
            misfit = squares - squares.mean(axis=-1, keepdims=True)
            slope = (misfit * (y - centres)) @ z.mT / rows / np.maximum(1, misfit.var(axis=-1, keepdims=True))
            planes = np.linalg.qr((planes - RATE * slope).mT).Q.mT
    return planes, centres, (squares.var(axis=-1) / squares.mean(axis=-1) ** 2)[..., 0]


def _null_tables(axes: int, rows: int, rng: np.random.Generator) -> np.ndarray:
    """A uniform disc beside uniform columns, or a Gaussian cloud, made uncorrelated with variance one."""
    if axes == 2 and rows < FEW_ROWS:
        return whiten(rng.standard_normal((N_NULL, rows, axes)))
    tables = rng.uniform(-1, 1, (N_NULL, rows, axes))
    radius, angle = np.sqrt(np.abs(tables[..., 0])), np.pi * tables[..., 1]
    tables[..., 0], tables[..., 1] = radius * np.cos(angle), radius * np.sin(angle)
    return whiten(tables)


def _likely_centres(y: np.ndarray, fitted: np.ndarray) -> list[np.ndarray]:
    """The mean is the steadier centre. The fitted one comes first if the rows crowd to one side of it."""
    mean = np.zeros_like(fitted)
    about_mean, about_fitted = (np.sum((y - centre) ** 2, axis=0).var() for centre in (mean, fitted))
    return [fitted, mean] if about_fitted < about_mean / MUCH else [mean]


def _is_hollow(y: np.ndarray) -> bool:
    """Whether at most 2% of the rows lie in a central patch that holds 5% of a filled disc's."""
    squares = np.sum(y**2, axis=0)
    return np.mean(squares < 0.1 * squares.mean()) <= 0.02


def _goes_round(x: np.ndarray, angles: np.ndarray) -> bool:
    """Whether short steps from row to row lead one and a half times round a ring of radius one.

    They do on a closed loop, and on cycles that drift. They do not on an arc or on one turn of a helix. The
    longest step is the gap that rows drawn evenly round a circle leave one time in a hundred.
    """
    rows = len(angles)
    gap = np.clip(2 * np.pi * (1 - (0.01 / rows) ** (1 / (rows - 1))), *GAP_LIMITS)
    unwound = np.concatenate([angles + 2 * np.pi * turn for turn in range(3)])
    near = np.tile(squareform(pdist(x.T)) <= 2 * np.sin(gap / 2), (3, 3))
    count, walks = connected_components(near & (np.abs(unwound - unwound[:, None]) <= gap))
    return any(np.ptp(unwound[walks == walk]) >= 3 * np.pi for walk in range(count))
