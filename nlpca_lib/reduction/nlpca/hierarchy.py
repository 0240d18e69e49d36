"""Several components from one network, ordered as principal components are (Scholz and Vigário, 2002)."""

from collections.abc import Callable

import numpy as np
from sklearn.preprocessing import scale

from .fit import Autoencoder
from .modes import TINY, Frame, Modes, rising_signs


class Hierarchy:
    """A network whose bottleneck units are ordered components.

    As in PCA, each score is given mean zero and the variance of what it adds to the reconstruction.
    """

    def __init__(self, frame: Frame, encoder: Callable, decoder: Callable, x: np.ndarray) -> None:
        self.frame, self.encoder, self.decoder = frame, encoder, decoder
        codes = encoder(x)
        fits = [decoder(codes * given[:, None]) for given in np.tri(len(codes))]
        added = np.diff(fits, axis=0, prepend=0)
        spread = frame.scale * np.sqrt(added.var(axis=-1).sum(axis=-1) + TINY)
        self.origin = codes.mean(axis=1)
        self.stretch = rising_signs(codes, x) * spread / (codes.std(axis=1) + TINY)

    def encode(self, rows: np.ndarray) -> np.ndarray:
        codes = self.encoder(self.frame.enter(rows))
        return (codes.T - self.origin) * self.stretch

    def decode(self, scores: np.ndarray) -> np.ndarray:
        given = scores.shape[1]
        codes = np.zeros((len(self.origin), len(scores)))  # units left out are zero, as in training
        codes[:given] = (scores / self.stretch[:given] + self.origin[:given]).T
        return self.frame.leave(self.decoder(codes))


class HierarchicalAutoencoder(Autoencoder):
    """A network of k codes whose loss is (E_1 + E_12 + ... + E_1..k) / k.

    E_12 is the error when the decoder is given only the first two codes, and so on. So the network trains on
    k copies of each row, and its bottleneck lets one more code through for each copy.
    """

    bottleneck, mode = "nested", Hierarchy


def agreement(modes: Modes, others: list[Modes], rows: np.ndarray) -> np.ndarray:
    """Each score's lowest absolute correlation with the same score of the other fits.

    Networks that rebuild the rows equally well can share them out among their codes in quite different ways.
    """
    own, *rest = (scale(fit.encode(rows)) for fit in [modes, *others])
    correlations = np.abs(np.mean(own * rest, axis=1)).min(axis=0)
    return np.where(own.any(axis=0), correlations, 1.0)  # a score with nothing left to explain is always zero
