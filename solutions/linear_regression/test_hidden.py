"""The hidden cases, which decide the mark.

Inputs are built so that no seed is kind to a wrong answer or unkind to a right one: X is never
square, means and weights stay away from zero, and every fit is well conditioned. A case whose
answer could be guessed (no steps, a start that is already best) is paired with one that cannot.
"""

import numpy as np
import pytest

from grader import as_array, assert_close

# (rows, features, dtype). Two rows would hide a missing 2/N, and one row a missing 1/N.
ANY_SHAPE = [(7, 1, float), (3, 4, float), (24, 3, float), (9, 2, int)]
FULL_RANK = [(3, 1, float), (8, 2, float), (7, 4, float), (30, 5, float), (12, 2, int)]
# (rows, sign of the slope, dtype)
LINES = [(3, 1, float), (8, -1, float), (25, 1, float), (10, -1, int)]


def away_from_zero(rng, size, low=0.5, high=3.0):
    values = rng.uniform(-1, 1, size)
    return np.copysign(low + (high - low) * np.abs(values), values)


def cast(values, dtype):
    """Integers are spread out first, so that rounding leaves the data's structure as it was."""
    return values if dtype is float else np.rint(10 * values).astype(int)


def with_ones(x):
    return np.column_stack([np.ones(len(x), dtype=x.dtype), x])


def any_problem(rng, rows, features, dtype):
    """Unrelated theta, X and y, for the questions that fit nothing."""
    X = with_ones(cast(away_from_zero(rng, (rows, features)), dtype))
    return away_from_zero(rng, features + 1), X, cast(away_from_zero(rng, rows, 1, 6), dtype)


def fitted_problem(rng, rows, best, dtype=float):
    """X and y that no weights fit exactly, and `best` fits best (for integers, up to scale)."""
    features = len(best) - 1
    # Orthogonal columns with mean 0 and variance 1: one for each feature and one for the noise.
    basis = np.linalg.qr(with_ones(rng.normal(size=(rows, features + 1))))[0] * np.sqrt(rows)
    independent, noise = basis[:, 1:-1], basis[:, -1]
    # A shared part correlates the features, so fitting them one at a time is wrong.
    x = (independent + 0.3 * independent[:, :1]) * rng.uniform(0.8, 1.4, features)
    x = x + away_from_zero(rng, features, 0.4, 0.9)
    y = best[0] + x @ best[1:] + rng.uniform(0.5, 0.9) * noise
    return with_ones(cast(x, dtype)), cast(y, dtype)


def line(rng, rows, sign, dtype):
    """One feature. The intercept outweighs the slope, so the mean of y is never near zero."""
    best = np.array([away_from_zero(rng, 1, 3, 6)[0], sign * rng.uniform(1.2, 2.5)])
    X, y = fitted_problem(rng, rows, best, dtype)
    return X[:, 1].copy(), y


def descent_problem(rng, rows, features, dtype=float):
    """A start far from the answer, the data, and the rate above which descent diverges."""
    best = away_from_zero(rng, features + 1, 1, 3)
    X, y = fitted_problem(rng, rows, best, dtype)
    start = -best * rng.uniform(0.5, 1.5, features + 1)
    return start, X, y, float(rows / np.linalg.eigvalsh(X.T @ X)[-1])


@pytest.mark.question("design_matrix")
@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((7,), float), ((5, 1), float), ((9, 3), float), ((1, 4), float), ((3, 5), int)],
)
def test_design_matrix(student, reference, rng, shape, dtype):
    x = cast(away_from_zero(rng, shape, 1.5, 9), dtype)
    assert_close(student.design_matrix(x), reference.design_matrix(x))


@pytest.mark.question("predict")
@pytest.mark.parametrize(("rows", "features", "dtype"), ANY_SHAPE)
def test_predict(student, reference, rng, rows, features, dtype):
    theta, X, _ = any_problem(rng, rows, features, dtype)
    assert_close(student.predict(theta, X), reference.predict(theta, X))


@pytest.mark.question("mse")
@pytest.mark.parametrize(("rows", "features", "dtype"), ANY_SHAPE)
def test_mse(student, reference, rng, rows, features, dtype):
    theta, X, y = any_problem(rng, rows, features, dtype)
    assert_close(student.mse(theta, X, y), reference.mse(theta, X, y))
    if rows == 7:
        # A small loss, since rounding a large one stays within the tolerance.
        small = theta / 100, X, y / 100
        assert_close(student.mse(*small), reference.mse(*small))


@pytest.mark.question("mse_gradient")
@pytest.mark.parametrize(("rows", "features", "dtype"), ANY_SHAPE)
def test_mse_gradient(student, reference, rng, rows, features, dtype):
    theta, X, y = any_problem(rng, rows, features, dtype)
    assert_close(student.mse_gradient(theta, X, y), reference.mse_gradient(theta, X, y))


@pytest.mark.question("normal_equations")
@pytest.mark.parametrize(("rows", "features", "dtype"), FULL_RANK)
def test_normal_equations(student, reference, rng, rows, features, dtype):
    X, y = fitted_problem(rng, rows, away_from_zero(rng, features + 1), dtype)
    assert_close(student.normal_equations(X, y), reference.normal_equations(X, y))


@pytest.mark.question("gradient_descent")
@pytest.mark.parametrize(
    ("rows", "features", "dtype", "steps"), [(6, 1, float, 3), (15, 3, float, 16), (9, 2, int, 5)]
)
def test_descent(student, reference, rng, rows, features, dtype, steps):
    start, X, y, limit = descent_problem(rng, rows, features, dtype)
    # Slow enough to be far from converged at the end, since convergence hides most mistakes.
    arguments = start, X, y, limit * rng.uniform(0.04, 0.08), steps
    assert_close(student.gradient_descent(*arguments), reference.gradient_descent(*arguments))


@pytest.mark.question("gradient_descent")
def test_descent_for_no_steps_and_for_two(student, reference, rng):
    start, X, y, limit = descent_problem(rng, 7, 2)
    for steps in (0, 2):
        arguments = start, X, y, 0.2 * limit, steps
        assert_close(student.gradient_descent(*arguments), reference.gradient_descent(*arguments))


@pytest.mark.question("gradient_descent")
def test_descent_never_stops_early(student, reference, rng):
    start, X, y, limit = descent_problem(rng, 8, 2)
    # Far out along the steepest direction, so that the loss rises from the very first step.
    steepest = np.linalg.eigh(X.T @ X)[1][:, -1]
    rising = start + np.copysign(30, steepest[0]) * steepest, X, y, 1.6 * limit, 4
    assert_close(student.gradient_descent(*rising), reference.gradient_descent(*rising))

    # Whole numbers and quarters make the loss exactly zero, which trips any tolerance.
    start, X = np.rint(3 * start), np.rint(3 * X + 1) / 4
    settled = start, X, X @ start, 0.1 * limit, 5
    expected = reference.gradient_descent(*settled)
    assert_close(student.gradient_descent(*settled), expected, atol=1e-9)


@pytest.mark.question("covariance")
@pytest.mark.parametrize(("rows", "sign", "dtype"), LINES)
def test_covariance(student, reference, rng, rows, sign, dtype):
    x, y = line(rng, rows, sign, dtype)
    assert_close(student.covariance(x, y), reference.covariance(x, y))


@pytest.mark.question("variance")
@pytest.mark.parametrize(("rows", "sign", "dtype"), LINES)
def test_variance(student, reference, rng, rows, sign, dtype):
    _, values = line(rng, rows, sign, dtype)
    assert_close(student.variance(values), reference.variance(values))
    if rows == 8:
        # A small variance, since rounding a large one stays within the tolerance.
        assert_close(student.variance(values / 30), reference.variance(values / 30))


@pytest.mark.question("simple_regression")
@pytest.mark.parametrize(("rows", "sign", "dtype"), LINES)
def test_simple_regression(student, reference, rng, rows, sign, dtype):
    x, y = line(rng, rows, sign, dtype)
    assert_close(student.simple_regression(x, y), reference.simple_regression(x, y))


@pytest.mark.question("worked_example")
def test_worked_example(student, reference):
    answer, expected = student.worked_example(), dict(reference.worked_example())
    assert isinstance(answer, dict), "The answer is not a dictionary."
    assert expected.keys() <= answer.keys(), "A key is missing from the dictionary."

    # The variance shows which divisor the student chose, and the covariance must then agree.
    by_n_minus_one = {key: expected[key] * 3 / 2 for key in ("cov", "var")}
    if abs(as_array(answer["var"], ()) - by_n_minus_one["var"]) < 0.1:
        expected.update(by_n_minus_one)
    assert_close({key: answer[key] for key in expected}, expected, atol=1e-3)
