import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime

from nlpca_lib.network.normal_equations import linearise, solve_output_layer
from nlpca_lib.reduction.nlpca.hierarchy import HierarchicalAutoencoder


@pytest.mark.parametrize(("columns", "rows"), [(3, 20), (5, 20)])
def test_hierarchical_loss_is_the_mean_error_of_each_leading_set_of_codes(columns, rows):
    rng = np.random.default_rng(0)
    network = HierarchicalAutoencoder(columns, 4, "tanh", n_codes=3)
    stack, x = network.random_weights(rng, 1), rng.normal(size=(columns, rows))
    copies = x.repeat(3, axis=1)
    fit = solve_output_layer(network, stack, copies[None], copies[None], 0.01)

    def by_hand(weights):
        (b1, W1), (b2, W2), (b3, W3), (b4, W4) = ((W[:, :1], W[:, 1:]) for W in network.matrices(weights))
        u = W2 @ np.tanh(W1 @ x + b1) + b2
        errors = [np.sum((W4 @ np.tanh(W3[:, :k] @ u[:k] + b3) + b4 - x) ** 2) / rows for k in (1, 2, 3)]
        return 0.5 * (np.mean(errors) + 0.01 * sum(np.sum(W**2) for W in (W1, W2, W3, W4)))

    loss, gradient = network.loss_and_gradient(stack[0], copies, copies, 0.01)
    assert_allclose([loss, fit.loss[0]], by_hand(stack[0]))
    assert_allclose(gradient, approx_fprime(stack[0], by_hand), atol=1e-5)
    assert_allclose(network.errors(stack[0], x) + 0.01 * stack[0] ** 2 @ network.penalised, 2 * loss)
    slope = linearise(network, fit, 0.01)[0][0]
    assert_allclose(gradient, np.pad(slope, (0, len(gradient) - len(slope))), atol=1e-5)
