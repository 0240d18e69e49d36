import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from nlpca_lib import MLP
from nlpca_lib.network import normal_equations
from nlpca_lib.network.delta_rule import Network
from nlpca_lib.network.levenberg_marquardt import levenberg_marquardt
from nlpca_lib.network.normal_equations import (
    solve_output_layer,
    sums_for_each_output,
    sums_through_bottleneck,
)
from nlpca_lib.network.training import train_delta_rule, train_levenberg_marquardt


def wave(n_rows=40, outputs=1):
    X = np.linspace(-2, 2, n_rows)[:, None]
    return X, np.sin(X + np.arange(outputs))


def test_delta_rule_descends_with_a_decaying_rate():
    X, Y = wave()
    net, by_hand = MLP([1, 3, 1], "tanh", 0), MLP([1, 3, 1], "tanh", 0)
    history = train_delta_rule(net, X, Y, max_iter=5, learning_rate=0.2, decay=0.5)
    for t in range(5):
        assert history[t] == pytest.approx(by_hand.loss(X, Y))
        by_hand.weights = by_hand.weights - 0.2 / (1 + 0.5 * t) * by_hand.gradient(X, Y)
    assert_allclose(net.weights, by_hand.weights)
    assert history[-1] == pytest.approx(net.loss(X, Y))


@pytest.mark.filterwarnings("error", "default::ResourceWarning")
def test_divergence_shows_as_an_infinite_loss():
    assert train_delta_rule(MLP([1, 3, 1], "identity", 0), *wave(), learning_rate=100)[-1] == np.inf


@pytest.mark.parametrize(("n_rows", "outputs"), [(40, 1), (40, 5), (1500, 2)])
def test_levenberg_marquardt_ends_where_scipy_finds_nothing_lower(n_rows, outputs):
    X, Y = wave(n_rows, outputs)
    net = MLP([1, 2, outputs], ["tanh", "identity"], 0)
    history = train_levenberg_marquardt(net, X, Y, penalty=1e-3)

    def cost(weights):
        net.weights = weights
        return net.loss(X, Y) + 0.5e-3 * sum(np.sum(W**2) for W, _ in net.layers)

    assert np.all(np.diff(history) <= 0)
    assert history[-1] == pytest.approx(cost(net.weights))
    assert history[-1] == pytest.approx(minimize(cost, net.weights).fun, rel=1e-4)


@pytest.mark.parametrize(
    ("sizes", "activation"),
    [([1, 4, 1], "tanh"), ([1, 32, 32, 1], ["tanh", "tanh", "identity"])],
    ids=["squashed output", "many weights"],
)
def test_networks_that_do_not_suit_it_are_still_trained(sizes, activation):
    X, Y = wave()
    net = MLP(sizes, activation, 0)
    history = train_levenberg_marquardt(net, X, 0.8 * Y, max_iter=20)
    assert history[-1] == pytest.approx(net.loss(X, 0.8 * Y))
    assert history[-1] < 1e-4


def test_networks_of_a_stack_stop_on_their_own_and_end_as_they_would_alone():
    net, (X, Y) = MLP([1, 2, 1], ["tanh", "identity"]), wave()
    starts = net.network.random_weights(np.random.default_rng(0), 6)
    together, _ = levenberg_marquardt(net.network, starts, X.T, Y.T, 1e-4, 100, 1e-5)
    steps = set()
    for start, end in zip(starts, together, strict=True):
        alone, history = levenberg_marquardt(net.network, start[None], X.T, Y.T, 1e-4, 100, 1e-5)
        steps.add(len(history))
        assert_allclose(alone[0], end, atol=1e-7)
    assert len(steps) > 1


def test_linear_network_on_large_inputs_reaches_least_squares():
    X = 1e5 * np.random.default_rng(0).normal(size=(30, 1))
    net = MLP([1, 3, 1], "identity", 0)
    train_levenberg_marquardt(net, X, 2 * X + 1)
    assert_allclose(net.predict(X), 2 * X + 1, rtol=1e-4)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(-9, 9), st.integers(-9, 9), st.sampled_from([0, 1000]), st.integers(0, 9))
def test_levenberg_marquardt_reaches_the_minimum_in_any_units(x_power, y_power, shift, seed):
    # About one start in a hundred is so nearly linear that it stalls, whatever the units.
    X = np.linspace(-2, 2, 40)[:, None]
    X, Y = 10.0**x_power * (X + shift), 10.0**y_power * (np.tanh(1.23 * X + 0.3) + shift)
    net = MLP([1, 1, 1], ["tanh", "identity"], seed)
    history = train_levenberg_marquardt(net, X, Y)
    assert np.abs(net.predict(X) - Y).max() < 1e-4 * Y.std()
    assert history[-1] < 1e-9 * Y.var()


@pytest.mark.parametrize("scale", [1e-3, 1e-6])
@pytest.mark.parametrize(("sizes", "output"), [([1, 3, 1], "tanh"), ([1, 32, 32, 1], "identity")])
def test_lbfgs_fits_small_targets_too(sizes, output, scale):
    X, Y = wave()
    net = MLP(sizes, ["tanh"] * (len(sizes) - 2) + [output], 0)
    train_levenberg_marquardt(net, X, scale * Y, max_iter=30)
    assert net.loss(X, scale * Y) < 1e-3 * np.var(scale * Y)


def test_training_again_goes_on_from_the_trained_weights():
    X, Y = wave()
    net = MLP([1, 3, 1], ["tanh", "identity"], 0)
    first, second = (train_levenberg_marquardt(net, 50 * X, 7 * Y, max_iter=steps) for steps in (20, 1))
    assert second[-1] <= first[-1] * (1 + 1e-6)


@pytest.mark.parametrize(("codes", "bottleneck"), [(1, "identity"), (3, "identity"), (2, "circle")])
def test_sums_through_a_bottleneck_equal_those_of_the_whole_jacobian(codes, bottleneck):
    rng = np.random.default_rng(0)
    network = Network([5, 4, codes, 3, 5], ["tanh", bottleneck, "sigmoid", "identity"])
    x = rng.normal(size=(2, 5, 20))
    fit = solve_output_layer(network, network.random_weights(rng, 2), x, x, 0.01)
    arguments = fit.layers, fit.V, fit.residual, fit.basis
    for quick, plain in zip(
        sums_through_bottleneck(*arguments), sums_for_each_output(*arguments), strict=True
    ):
        assert_allclose(quick, plain, atol=1e-10)


def test_sums_over_chunks_of_rows_equal_those_over_all(monkeypatch):
    rng = np.random.default_rng(0)
    network = Network([3, 4, 1, 4, 3], ["tanh", "identity"] * 2)
    x = rng.normal(size=(2, 3, 20))
    fit = solve_output_layer(network, network.random_weights(rng, 2), x, x, 0.01)
    whole = normal_equations.linearise(network, fit, 0.01)
    monkeypatch.setattr(normal_equations, "CHUNK", 7)
    for chunked, expected in zip(normal_equations.linearise(network, fit, 0.01), whole, strict=True):
        assert_allclose(chunked, expected, atol=1e-12)


@pytest.mark.parametrize("name", ["max_iter", "penalty", "learning_rate", "decay", "momentum"])
@pytest.mark.parametrize("value", [-1, np.nan, np.inf])
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        train_delta_rule(MLP([1, 1]), *wave(), **{name: value})
