"""The matrix_calculus reference, against implementations that share nothing with it."""

import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from support import REPO

reference = SimpleNamespace(
    **runpy.run_path(str(REPO / "solutions/matrix_calculus/matrix_calculus.py"))
)


@pytest.fixture
def normal():
    generator = np.random.default_rng(0)
    return lambda *shape: generator.normal(size=shape)


@pytest.fixture
def problem(normal):
    return normal(4), np.column_stack([np.ones(9), normal(9, 3)]), normal(9)


def assert_derivative(got, function, x):
    assert_allclose(got, approx_fprime(x, function), atol=1e-5)


def assert_pair(pair, function, x):
    assert_allclose(pair[0], function(x))
    assert_derivative(pair[1], function, x)


def test_products_and_norms(normal):
    u, v, w = normal(5), normal(5), normal(3)
    assert_allclose(reference.inner_product(u, v), np.inner(u, v))
    assert_allclose(reference.outer_product(u, w), np.outer(u, w))
    for x in (u, -u):
        norms = [reference.l1_norm(x), reference.l2_norm(x), reference.linf_norm(x)]
        assert_allclose(norms, [np.linalg.norm(x, order) for order in (1, 2, np.inf)])


def test_numerical_jacobian_has_the_exact_error_of_a_central_difference(normal):
    A, x, step = normal(4, 3), normal(3), 0.3
    estimate = reference.numerical_jacobian(lambda p: A @ np.sin(p), x, step)
    assert_allclose(estimate, A * np.cos(x) * np.sin(step) / step)


def test_rules_against_finite_differences(normal):
    w, x, wide, A = normal(4), normal(4), normal(3, 4), normal(4, 4)
    S = A + A.T
    assert_pair(reference.linear_form(w, x), w.dot, x)
    assert_pair(reference.linear_map(wide, x), wide.dot, x)
    assert_pair(reference.squared_norm(x), lambda p: np.linalg.norm(p) ** 2, x)
    assert_pair(reference.quadratic_form(A, x), lambda p: np.sum(A * np.outer(p, p)), x)
    assert_pair(reference.symmetric_form(S, x), lambda p: np.sum(S * np.outer(p, p)), x)


def test_chain_rule(normal):
    A, x = normal(5, 3), normal(3)
    pair = reference.chain_rule(lambda z: (np.sin(z).sum(), np.cos(z)), lambda p: (A @ p, A), x)
    assert_pair(pair, lambda p: np.sin(A @ p).sum(), x)


def test_both_roads_to_the_gradient(problem):
    theta, X, y = problem
    outer, inner, gradient = reference.mse_chain(theta, X, y)
    assert_derivative(outer, lambda p: mean_squared_error(y, p), X @ theta)
    assert_derivative(inner, lambda t: X @ t - y, theta)
    expanded = reference.expanded_loss(theta, X.T @ X, X.T @ y, y @ y, len(y))
    assert_pair(expanded, lambda t: mean_squared_error(y, X @ t), theta)
    assert_allclose(gradient, expanded[1])


def test_weighted_answers_against_scikit_learn(problem, normal):
    (theta, X, y), c = problem, np.exp(normal(9))
    expected = mean_squared_error(y, X @ theta, sample_weight=c) * c.mean()
    assert_allclose(reference.weighted_mse(theta, X, y, c), expected)
    best = LinearRegression(fit_intercept=False).fit(X, y, sample_weight=c).coef_
    assert_allclose(reference.weighted_gram(X, c) @ best, X.T @ (c * y))
