"""Jᵀr and JᵀJ for Levenberg-Marquardt, with the two short cuts that make its steps few and cheap.

A linear output layer is a least-squares problem, so it is solved exactly at every step and only the earlier
weights are searched (variable projection: Golub and Pereyra, 1973). And the weights before a bottleneck
reach every output through the same few units, so their part of J need not be formed for each output.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from .delta_rule import Layer, Network, backward, jacobian, with_bias_input

RIDGE = 1e-7  # keeps the output layer solvable when two hidden units do the same thing
CHUNK = 4096  # rows whose Jacobian is held at one time

Sums = tuple[np.ndarray, np.ndarray, np.ndarray]  # Jᵀr, JᵀJ and Jᵀ basis, over some of the rows


class Fit(NamedTuple):
    """A stack of networks whose output layers have just been solved."""

    weights: np.ndarray
    layers: list[Layer]  # all but the output layer
    V: np.ndarray  # the output layer's weights, biases aside
    basis: np.ndarray  # orthonormal rows that span whatever the output layer can produce
    residual: np.ndarray
    loss: np.ndarray


def solve_output_layer(
    network: Network, weights: np.ndarray, x: np.ndarray, target: np.ndarray, penalty: float
) -> Fit:
    """Set the output layer's weights, in place, by least squares."""
    layers, last = network.forward(weights, x, slice(-1)), network.slices[-1]
    h = with_bias_input(layers[-1].outputs)
    gram = h @ h.mT
    diagonal = np.einsum("nii->ni", gram)  # a view
    # Large unbounded outputs would swamp the ridge, so the diagonal is also raised in proportion.
    diagonal += 1e-13 * diagonal + h.shape[-1] * (RIDGE + penalty * network.penalised[last][: h.shape[-2]])
    whiten = np.linalg.inv(np.linalg.cholesky(gram))
    basis = whiten @ h
    W = target @ basis.mT @ whiten
    weights[:, last] = W.reshape(len(W), -1)
    residual = W @ h - target
    return Fit(weights, layers, W[..., 1:], basis, residual, network.loss(weights, residual, penalty))


def linearise(network: Network, fit: Fit, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """The slope Jᵀr and the curvature JᵀJ of the loss, in the weights before the output layer."""
    has_bottleneck = len(network.sizes) > 3 and network.sizes[-3] < network.sizes[-1]
    sums = sums_through_bottleneck if has_bottleneck else sums_for_each_output
    rows, copies = fit.residual.shape[-1], network.copies
    size = copies * min(CHUNK, 1 + rows // copies**2)  # copies of a row stay together, and add no memory
    by_chunk = []
    for start in range(0, rows, size):
        chunk = np.s_[..., start : start + size]
        layers = [Layer(W, x[chunk], sigma[chunk], y[chunk], kind) for W, x, sigma, y, kind in fit.layers]
        by_chunk.append(sums(layers, fit.V, fit.residual[chunk], fit.basis[chunk]))
    Jr, JJ, Jb = (reduce(np.add, parts) for parts in zip(*by_chunk, strict=True))
    searched = Jr.shape[-1]
    decay = penalty * network.penalised[:searched]
    # Whatever the output layer can undo costs nothing, so it leaves the curvature.
    return Jr / rows + decay * fit.weights[:, :searched], (JJ - Jb @ Jb.mT) / rows + np.diag(decay)


def sums_for_each_output(layers: list[Layer], V: np.ndarray, residual: np.ndarray, basis: np.ndarray) -> Sums:
    """The plain way: row k of V is what output k sends back, so each row starts one backward pass."""
    J = jacobian(layers, backward(layers, V.swapaxes(0, 1)[..., None].repeat(basis.shape[-1], axis=-1)))
    Jr = np.matvec(J, residual.swapaxes(0, 1)).sum(axis=0)
    return Jr, (J @ J.mT).sum(axis=0), np.concatenate(J @ basis.mT, axis=-1)


def sums_through_bottleneck(
    layers: list[Layer], V: np.ndarray, residual: np.ndarray, basis: np.ndarray
) -> Sums:
    """The same sums, from one backward pass for each unit c of the bottleneck.

    Output o has the Jacobian Σ_c G_co A_c in the encoder's weights, and U_o ⊙ D in the decoding layer's.
    The other axes are n for networks, w for weights and r for rows.
    """
    *encoder, decoding = layers
    n, codes, rows = encoder[-1].outputs.shape
    (slopes,) = backward([decoding], np.ones(decoding.sigma.shape))
    one_at_each_code = np.eye(codes)[:, None, :, None] * np.ones((n, 1, rows))
    A = jacobian(encoder, backward(encoder, one_at_each_code))  # ∂u_c/∂w, as cnwr
    G = (V * decoding.W[:, None, :, 1:].transpose(3, 0, 1, 2)) @ slopes  # ∂output_o/∂u_c, as cnor
    D = jacobian([decoding], [slopes])  # ∂(the output of w's own unit)/∂w, as nwr
    U = V.repeat(1 + codes, axis=-1).mT  # ∂output_o/∂(the output of w's own unit), as nwo

    AA = (A @ np.einsum("cdnr,dnwr->cnwr", np.einsum("cnor,dnor->cdnr", G, G), A).mT).sum(axis=0)
    AD = (A @ (D * (U @ G)).mT).sum(axis=0)
    DD = (D @ D.mT) * (U @ U.mT)
    Ar = np.matvec(A, np.einsum("cnor,nor->cnr", G, residual)).sum(axis=0)
    Dr = np.vecdot(D, U @ residual)
    Ab = (A @ (G[..., None, :] * basis[:, None]).reshape(codes, n, -1, rows).mT).sum(axis=0)
    Db = (U[..., None] * (D @ basis.mT)[:, :, None]).reshape(*Dr.shape, -1)
    JJ = np.concatenate([np.concatenate([AA, AD], axis=2), np.concatenate([AD.mT, DD], axis=2)], axis=1)
    return np.concatenate([Ar, Dr], axis=1), JJ, np.concatenate([Ab, Db], axis=1)
