"""The closed_form_limits reference, against scikit-learn, finite differences and experiment."""

import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from support import REPO

FOLDER = REPO / "solutions" / "closed_form_limits"
reference = SimpleNamespace(**runpy.run_path(str(FOLDER / "closed_form_limits.py")))
hidden = SimpleNamespace(**runpy.run_path(str(FOLDER / "test_hidden.py")))
every_kind = pytest.mark.parametrize("sizes", [*hidden.SINGULAR, (1, 1), (2, 1), (9, 3)])


def problem(*sizes):
    return hidden.problem(np.random.default_rng(0), *sizes)


@every_kind
def test_rank_and_minimisers_agree_with_scikit_learn(sizes):
    X, y = problem(*sizes)
    model = LinearRegression(fit_intercept=False).fit(X, y)
    unique = model.rank_ == X.shape[1]
    assert reference.is_invertible(X) == unique
    assert reference.count_minimisers(X[:, 1:], y) == (1 if unique else np.inf)
    assert_allclose(reference.least_norm(X, y), model.coef_, atol=1e-9)
    if not unique:
        other = reference.another_minimiser(model.coef_, X, y)
        assert np.linalg.norm(other - model.coef_) >= 0.1
        assert_allclose(X @ other, model.predict(X), atol=1e-9)


@every_kind
def test_descent_converges_just_below_the_limit_and_not_just_above(sizes):
    X, y = problem(*sizes)
    start, limit = np.zeros(X.shape[1]), reference.rate_limit(X)
    theta, steps = reference.descend_until(start, X, y, 0.99 * limit, 1e-9, 5000)
    assert steps < 5000
    assert_allclose(theta, reference.least_norm(X, y), atol=1e-6)
    theta, _ = reference.descend_until(start, X, y, 1.01 * limit, 1e-9, 1000)
    assert mean_squared_error(y, X @ theta) > 1e6


def test_a_step_follows_finite_differences_and_the_gap_has_its_formula():
    X, y = problem(9, 3)
    a, b = np.array([1.0, -2, 0.5, 3]), np.array([0.0, 1, 2, -1])
    slope = [
        (mean_squared_error(y, X @ (a + h)) - mean_squared_error(y, X @ (a - h))) / 2e-4
        for h in 1e-4 * np.eye(4)
    ]
    assert_allclose(a - reference.descend_until(a, X, y, 1, 0, 1)[0], slope, rtol=1e-6)
    assert_allclose(reference.chord_gap(a, b, 0.3, X, y), 0.21 * mean_squared_error(X @ a, X @ b))


def test_no_hidden_matrix_is_borderline_as_the_handout_promises():
    def checked(function):
        def check(X):
            ratios = np.linalg.svd(X, compute_uv=False) / np.linalg.norm(X, 2)
            assert ((ratios > 1e-3) | (ratios < 1e-13)).all()
            return function(X)

        return check

    spy = SimpleNamespace(
        is_invertible=checked(reference.is_invertible), rate_limit=checked(reference.rate_limit)
    )
    rng = np.random.default_rng(0)
    for test in (hidden.test_is_invertible, hidden.test_rate_limit):
        [cases] = [mark.args[1] for mark in test.pytestmark if mark.name == "parametrize"]
        for case in cases * 25:
            test(spy, reference, rng, *case)


def test_the_quiz_answers_hold_in_experiments():
    X = np.array([[1.0, 2]] * 3)
    assert_allclose(X @ reference.least_norm(X, np.array([1, 3, 8])), 4)
    assert reference.same_x() == "d"

    before, after = (reference.operation_counts(10**7, D) for D in (100, 200))
    assert (round(sum(after[:2]) / sum(before[:2])), round(after[2] / before[2])) == (4, 2)
    assert reference.doubling() == "c"

    X, y = problem(8, 2, "collinear")
    assert_allclose(reference.rate_limit(np.vstack([X, X])), reference.rate_limit(X))
    assert reference.duplicates() == "b"

    rate = reference.rate_limit(X) / 2
    one, other = (reference.descend_until(s, X, y, rate, 1e-9, 9999)[0] for s in np.eye(3)[:2])
    assert_allclose(X @ one, X @ other, atol=1e-6)
    assert np.linalg.norm(one - other) > 0.01
    assert (reference.agreement(), reference.singular_descent()) == ("a", "d")
